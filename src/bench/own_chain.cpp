#include "bench/own_chain.hpp"

#include <algorithm>

#include "bench/project_examiner.hpp"
#include "bench/result_branch.hpp"
#include "bench/sitting.hpp"
#include "bench/stepper.hpp"
#include "config/request_list.hpp"
#include "config/user_files.hpp"
#include "judge/repository_site.hpp"
#include "sys/error.hpp"
#include "sys/hash.hpp"
#include "sys/scratch.hpp"

namespace handoff::bench {
namespace {

/// Outside the repository, so that an agent's tools find no second project above their workspace.
Path default_folder(const Path& list, bool resume) {
  const sys::ScratchFolder scratch;
  const Path root = git::Repository(".", scratch.path()).root();
  const Path xdg = sys::variable("XDG_STATE_HOME");
  const Path state = xdg.is_absolute() ? xdg : Path(sys::variable("HOME")) / ".local/state";
  const std::string stem =
      state / "handoff/chains" /
      (root.filename().string() + "-" +
       sys::short_hash(root.string() + "\n" + fs::weakly_canonical(list).string()).substr(0, 8));
  if (!resume) return sys::unused_path(stem);
  if (!sys::path_exists(stem)) {
    throw UsageError("no chain of " + list.string() + " has been started here",
                     "Leave out --resume, or name the chain's folder with --out.");
  }
  Path latest = stem;
  for (int number = 2; sys::path_exists(stem + "-" + std::to_string(number)); ++number)
    latest = stem + "-" + std::to_string(number);
  return latest;
}

/// The accepted requests stay as they were, ticked since or not. The others may have been edited.
std::vector<Request> requests_after(const History& earlier, std::vector<Request> listed) {
  if (!earlier.setup || !earlier.setup->chain) return listed;
  std::vector<Request> all = earlier.setup->chain->requests;
  all.resize(std::min(all.size(), earlier.integrations.size()));
  for (const auto& accepted : all) {
    const auto same = std::ranges::find(listed, accepted.instruction, &Request::instruction);
    const bool is_edited =
        same == listed.end() && std::ranges::count(listed, accepted.id, &Request::id) > 0;
    if (is_edited) {
      throw UsageError("request " + accepted.id + " has changed since it was accepted",
                       "Restore it, or tick it: - [x]. Later requests may be edited.");
    }
    if (same != listed.end()) listed.erase(same);
  }
  for (auto& request : listed) {
    Strings ids;
    for (const auto& each : all) ids.push_back(each.id);
    request.id = unused_name(request.id, ids);
    all.push_back(request);
  }
  return all;
}

/// Where the branch starts again if it does not exist. Empty for a new chain.
std::string resumed_from(const History& earlier) {
  if (!earlier.setup) return "";
  return earlier.integrations.empty() ? "HEAD" : earlier.integrations.back().head;
}

class OwnChain {
 public:
  explicit OwnChain(OwnChainRequest request)
      : request_(std::move(request)),
        list_(config::parse_request_list(config::read_text(request_.list), request_.list)),
        worker_(request_.run.agent, request_.run.config, request_.run.retries,
                Casting::Login::users),
        prompts_({config::user_folder() / "prompts", request_.run.prompts}),
        folder_{fs::weakly_canonical(fs::absolute(
            request_.run.out.empty() ? default_folder(request_.list, request_.run.resume)
                                     : request_.run.out))} {}

  OwnChainResult execute() {
    const FolderClaim claim(folder_, request_.run.resume);
    go_on(claim.history());
    ChainResult result = score_chain(claim.history());
    if (result.valid) sys::remove_tree(folder_.unfinished());
    return {std::move(result), folder_.root};
  }

 private:
  void go_on(const History& earlier) {
    const RunRequest& run = request_.run;
    ChainSetup& chain = request_.chain;
    chain.requests = requests_after(earlier, list_.requests);
    if (earlier.setup) chain.branch = branch_of(*earlier.setup);
    const git::Repository repository(".", folder_.store());
    ResultBranch branch(repository, chain.branch, request_.list.stem(), resumed_from(earlier));
    chain.branch = branch.name();
    const std::string tree = repository.store().tree_of(branch.tip());
    judge::SiteJudge judge(judge::repository_site(repository, run.config, tree, run.options),
                           run.options);
    const ProjectExaminer examiner(judge, run.config.graph, request_.accept);
    const auto agent = worker_.make({repository.store()}, run.config, prompts_);
    Strings notes = examiner.look_at_start(tree);
    if (!earlier.setup) append(notes, uncommitted_work(repository, tree));

    record::Journal journal(folder_.journal(), run.listener);
    journal.append(RunStarted{.version = HANDOFF_VERSION,
                              .task = request_.list.filename(),
                              .protocol = chain_protocol,
                              .agent = worker_.label(),
                              .model = run.agent.model,
                              .scripted = worker_.is_scripted(),
                              .graph = run.config.graph,
                              .suite = run.config.tests.suite,
                              .budget = run.config.budget,
                              .chain = chain});
    journal.append(Baseline{.base = branch.tip(),
                            .sandbox = "off",
                            .command = judge.site().settings.command,
                            .notes = notes,
                            .test_runs = judge.test_runs()});
    Crew crew({agent.get(), nullptr, repository.store(), users_surroundings(judge.site()),
               judge.site().views.back(), run.config.budget, &journal, folder_});
    Stepper stepper({&crew,
                     &journal,
                     &prompts_,
                     repository.store(),
                     chain,
                     run.config.budget,
                     "own-request",
                     {{"context", list_.context}, {"command", judge.site().settings.command}},
                     examiner});
    journal.append(ending_of([&] { return play(earlier, stepper, branch, journal); }, judge));
  }

  [[nodiscard]] std::string branch_of(const RunStarted& setup) const {
    const std::string was = setup.chain.value_or(ChainSetup{}).branch;
    if (was.empty()) throw UsageError(folder_.root.string() + " holds a benchmark's run");
    if (!request_.chain.branch.empty() && request_.chain.branch != was)
      throw UsageError("this chain's branch is " + was, "Leave out --branch.");
    return was;
  }

  [[nodiscard]] Strings uncommitted_work(const git::Repository& repository,
                                         const std::string& tree) const {
    Strings paths = git::paths_of(repository.store().changes(
        tree, judge::working_tree(repository, request_.run.config.tests.keep)));
    std::erase(paths,
               fs::weakly_canonical(request_.list).lexically_relative(repository.root()).string());
    std::erase(paths, "handoff.toml");
    if (paths.empty()) return {};
    return {"The chain starts from HEAD, without the uncommitted changes to " +
            head(join(paths, ", "), 200) + "."};
  }

  /// The user's variables and login, with the project's virtual environment and settings.
  static sys::Sandbox users_surroundings(const judge::Site& site) {
    sys::Environment env = sys::inherited_environment();
    for (const char* name : {"PATH", "VIRTUAL_ENV"}) {
      if (site.sandbox.env.contains(name)) env[name] = site.sandbox.env.at(name);
    }
    sys::override_with(env, site.settings.env);
    return {.env = env};
  }

  /// Rounds that were given up, or that answer another text or tree, are not taken up again.
  [[nodiscard]] int first_round(const History& earlier, const ResultBranch& branch,
                                std::size_t step) const {
    const Request& request = request_.chain.requests[step];
    int first = 1;
    int latest = 0;
    for (const auto& [turn] : earlier.starts) {
      if (turn.unit != request.id) continue;
      latest = std::max(latest, turn.round);
      if (turn.phase == phase::work) first = turn.round;
    }
    if (latest == 0 || !earlier.setup || !earlier.setup->chain) return 1;
    const ChainSetup& was = *earlier.setup->chain;
    const bool same_text =
        step < was.requests.size() && was.requests[step].instruction == request.instruction;
    const bool given_up = std::ranges::any_of(earlier.steps, [&](const StepJudged& each) {
      return each.turn.unit == request.id && each.turn.round >= first && each.is_last &&
             !each.passed();
    });
    if (!same_text || given_up) return latest + 1;
    const std::string name = turn_id(role::request, request.id, first, phase::work).name;
    const auto is_it = [&](const auto& event) { return event.turn.name == name; };
    const auto artifact = std::ranges::find_if(earlier.artifacts, is_it);
    if (artifact == earlier.artifacts.end())
      return std::ranges::any_of(earlier.calls, is_it) ? latest + 1 : first;
    const bool is_committed = !earlier.steps.empty() && earlier.steps.back().passed() &&
                              earlier.steps.back().turn.unit == request.id &&
                              branch.has_tree_of(earlier.steps.back().commit);
    return is_committed || branch.has_tree_of(artifact->start) ? first : latest + 1;
  }

  RunEnded play(const History& earlier, Stepper& stepper, ResultBranch& branch,
                record::Journal& journal) const {
    const std::vector<Request>& requests = request_.chain.requests;
    for (std::size_t step = earlier.integrations.size(); step < requests.size(); ++step) {
      const std::string origin = branch.footing();
      const StepJudged last = stepper.take(step, origin, first_round(earlier, branch, step));
      if (!last.passed()) {
        sys::write_file(folder_.patch(last.turn.name), branch.patch_to(last.tree));
        break;
      }
      journal.append(Integration{.turn = last.turn,
                                 .status = status::accepted,
                                 .head = branch.commit(last.tree, requests[step].instruction)});
    }
    return {.valid = true};
  }

  OwnChainRequest request_;
  config::RequestList list_;
  Casting worker_;
  Prompts prompts_;
  record::RunFolder folder_;
};

}  // namespace

OwnChainResult run_own_chain(OwnChainRequest request) {
  const ChainSetup& chain = request.chain;
  const AgentChoice& reviewer = request.run.manager;
  if (chain.isolated || chain.false_alarms > 0 || !reviewer.name.empty() ||
      !reviewer.command.empty()) {
    throw UsageError("--isolated, --false-alarms and --reviewer need a benchmark's hidden tests",
                     "Leave them out, or name a task's folder.");
  }
  const Strings ids = request.run.config.graph.handoff_ids();
  for (const auto& id : request.accept) {
    if (!has(ids, id)) throw UsageError("unknown handoff '" + id + "'", suggest(id, ids));
  }
  return OwnChain(std::move(request)).execute();
}

}  // namespace handoff::bench
