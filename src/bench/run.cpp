#include "bench/run.hpp"

#include "bench/baseline.hpp"
#include "bench/bundle.hpp"
#include "bench/protocols.hpp"
#include "bench/stage.hpp"
#include "config/config.hpp"
#include "config/user_files.hpp"
#include "core/paths.hpp"
#include "judge/task_site.hpp"
#include "sys/error.hpp"
#include "sys/hash.hpp"
#include "sys/scratch.hpp"

namespace handoff::bench {
namespace {

AgentChoice manager_choice(const RunRequest& request) {
  AgentChoice choice = request.manager;
  if (choice.name.empty() && choice.command.empty()) {
    choice.name = request.agent.name;
    choice.command = request.agent.command;
  }
  if (choice.model.empty()) choice.model = request.agent.model;
  if (choice.base_url.empty()) choice.base_url = request.agent.base_url;
  return choice;
}

TaskSettings runnable_task(const Config& config, const Protocol& protocol) {
  if (!config.task)
    throw UsageError(
        "the configuration has no [task]",
        "Add one with repo, base and instruction. To judge a repository, use `handoff check`.");
  if (protocol.has_specialists && config.graph.staffed_units().empty()) {
    throw UsageError(protocol.name + " needs units for its specialists",
                     "Add [units.NAME] with paths, or use --protocol single.");
  }
  judge::verify_patches(*config.task);
  return *config.task;
}

/// Of all that a score depends on, less the paths at which this machine keeps it.
std::string fingerprint(Config config, const judge::TaskSource& source, const Prompts& prompts) {
  config.task = TaskSettings{.instruction = config.task.value_or(TaskSettings{}).instruction};
  config.tests.expose.clear();
  std::string text = config::to_toml(config) + source.base + source.reference_tree;
  for (const auto& [name, prompt] : prompts.templates()) text += prompt;
  return sys::short_hash(text);
}

void require_same_run(const RunStarted& was, const RunStarted& is) {
  const auto require = [](const std::string& what, const std::string& before,
                          const std::string& now) {
    if (before != now)
      throw UsageError("this run's " + what + " is '" + before + "', not '" + now + "'",
                       "Resume it as it was started, or choose a new --out.");
  };
  require("protocol", was.protocol, is.protocol);
  require("--notice", was.notice ? "on" : "off", is.notice ? "on" : "off");
  require("agent", was.agent, is.agent);
  require("model", was.model, is.model);
  require("manager", was.manager_agent, is.manager_agent);
  require("manager's model", was.manager_model, is.manager_model);
  if (was.fingerprint != is.fingerprint)
    throw UsageError("the task or the prompts have changed since this run began",
                     "Restore them, or choose a new --out.");
}

/// Takes the run's folder for this process, and gives it back as it was if nothing gets recorded.
class FolderClaim {
 public:
  FolderClaim(record::RunFolder folder, bool resume)
      : folder_(std::move(folder)), existed_(sys::path_exists(folder_.root)) {
    const bool is_run = sys::is_file(folder_.journal()) || sys::is_folder(folder_.unfinished());
    if (existed_ && !(is_run && resume) &&
        !(sys::is_folder(folder_.root) && fs::is_empty(folder_.root))) {
      throw UsageError(folder_.root.string() + (is_run ? " already holds a run" : " is not empty"),
                       is_run ? "Add --resume to go on with it, or choose another --out."
                              : "Choose another --out.");
    }
    lock_ = sys::FileLock::try_to_take(folder_.unfinished() / "lock");
    if (!lock_) throw UsageError("another process is running " + folder_.root.string());
  }
  FolderClaim(const FolderClaim&) = delete;
  FolderClaim& operator=(const FolderClaim&) = delete;
  ~FolderClaim() {
    std::error_code ignored;
    if (!sys::is_file(folder_.journal()))
      fs::remove_all(existed_ ? folder_.unfinished() : folder_.root, ignored);
  }

 private:
  record::RunFolder folder_;
  bool existed_;
  std::optional<sys::FileLock> lock_;
};

/// One run, from its request to the end of its journal.
class Run {
 public:
  explicit Run(RunRequest request)
      : request_(std::move(request)),
        protocol_(protocol_named(request_.protocol)),
        task_(runnable_task(request_.config, protocol_)),
        worker_(request_.agent, request_.config, request_.retries),
        manager_(protocol_.has_manager ? manager_choice(request_) : request_.agent, request_.config,
                 request_.retries),
        prompts_({config::user_folder() / "prompts", request_.prompts}),
        folder_{fs::weakly_canonical(fs::absolute(request_.out))} {}

  RunResult execute() {
    const FolderClaim claim(folder_, request_.resume);
    const History earlier =
        sys::is_file(folder_.journal()) ? record::read_history(folder_.journal()) : History{};
    if (!earlier.ending || !earlier.ending->valid) {
      go_on(earlier);
    } else if (earlier.setup) {
      require_same_run(*earlier.setup, describe(earlier.setup->fingerprint));
    }
    RunResult result = score_run(record::read_history(folder_.journal()));
    if (result.valid) sys::remove_tree(folder_.unfinished());
    return result;
  }

 private:
  [[nodiscard]] RunStarted describe(std::string task_fingerprint) const {
    const bool managed = protocol_.has_manager;
    return {HANDOFF_VERSION,
            task_.name,
            protocol_.name,
            worker_.label(),
            worker_.model(),
            managed ? manager_.label() : "",
            managed ? manager_.model() : "",
            request_.scripted || (worker_.is_scripted() && manager_.is_scripted()),
            request_.notice,
            std::move(task_fingerprint),
            request_.config.graph,
            request_.config.tests.suite,
            request_.config.budget};
  }

  [[nodiscard]] judge::Site site_for(const judge::TaskSource& source, const Path& scratch) const {
    std::vector<Path> hidden{sys::cache_folder(), folder_.root, request_.task_folder,
                             config::user_folder()};
    if (!is_url(task_.repo)) hidden.emplace_back(task_.repo);
    judge::Site site =
        judge::task_site(source.store, request_.config, source.store.tree_of(source.base), hidden,
                         scratch, request_.options);
    if (worker_.uses_gateway() || manager_.uses_gateway()) {
      for (const auto& name : agents::key_variables()) site.sandbox.env.erase(name);
    }
    return site;
  }

  void go_on(const History& earlier) {
    const sys::ScratchFolder scratch;
    const judge::TaskSource source = judge::fetch_task(task_, folder_.store());
    const RunStarted setup = describe(fingerprint(request_.config, source, prompts_));
    judge::SiteJudge judge(site_for(source, scratch.path()), request_.options);
    if (earlier.setup) {
      require_same_run(*earlier.setup, setup);
      request_.config.budget = earlier.setup->budget;
    }
    if (earlier.baseline &&
        earlier.baseline->sandbox != to_string(judge.site().sandbox.isolation)) {
      throw UsageError("this run's sandbox is '" + earlier.baseline->sandbox + "'",
                       "Resume it as it was started, or choose a new --out.");
    }

    record::Journal journal(folder_.journal(), request_.listener);
    if (!earlier.setup) journal.append(setup);
    RunEnded ending;
    try {
      ending = play(source, judge, journal, earlier.baseline.has_value());
    } catch (const EnvironmentError& error) {
      ending = {.reason = trim(std::string(error.what()) + "\n" + error.remedy())};
    }
    ending.notes = judge.notes();
    write_bundle(source.store, source.base,
                 journal.read([](const History& history) { return history; }), folder_.bundle());
    journal.append(ending);
  }

  RunEnded play(const judge::TaskSource& source, judge::SiteJudge& judge, record::Journal& journal,
                bool has_baseline) const {
    const judge::Site& site = judge.site();
    Config config = request_.config;
    config.tests = site.settings;
    const judge::Protection protection(source.store, source.store.tree_of(source.base),
                                       config.tests, config.graph, judge::Protection::Reach::suite);
    const auto worker = worker_.make(source, config, prompts_);
    const auto manager = manager_.make(source, config, prompts_);
    if (!has_baseline) journal.append(take_baseline(judge, protection, source, config.graph));

    const Briefing briefing(prompts_, config);
    Trunk trunk({source.store, source.base, config.graph, config.tests.suite, &judge, protection,
                 &journal});
    Crew crew({worker.get(), manager.get(), source.store, site.sandbox, site.views.back(),
               config.budget, &journal, folder_});
    Stage stage(crew, trunk, briefing, config, journal, request_.notice);
    protocol_.play(stage);
    trunk.finish();
    const int runs_before = judge.test_runs();
    auto interference = protocol_.is_async ? trunk.interference() : std::nullopt;
    return {.valid = true,
            .interference = std::move(interference),
            .test_runs = judge.test_runs() - runs_before};
  }

  RunRequest request_;
  Protocol protocol_;
  TaskSettings task_;
  Casting worker_;
  Casting manager_;
  Prompts prompts_;
  record::RunFolder folder_;
};

}  // namespace

RunResult run_task(RunRequest request) {
  git::require_git();
  if (request.notice && protocol_named(request.protocol).name != "async-private") {
    throw UsageError("--notice goes with async-private",
                     "The other protocols have their own ways of telling a consumer.");
  }
  return Run(std::move(request)).execute();
}

}  // namespace handoff::bench
