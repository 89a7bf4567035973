#include "author/new_task.hpp"

#include <algorithm>

#include "author/draft.hpp"
#include "core/paths.hpp"
#include "core/score.hpp"
#include "discover/proof.hpp"
#include "judge/repository_environment.hpp"
#include "snapshot/working_tree.hpp"
#include "sys/error.hpp"
#include "sys/hash.hpp"

namespace handoff::author {
namespace {

constexpr auto stub_instruction =
    "Functions in the units' files have lost their bodies, and now fail with \"Not implemented\".\n"
    "Write them again, going by their signatures, their documentation and the tests.\n";

/// Selectors for the tests that pass, where some do not: the widest that take in no failure.
Strings selectors_of_passing(const TestReport& report, const Strings& suite) {
  Strings kept;
  for (const auto& id : passing_tests(report, suite)) {
    for (const auto& selector : {location_of(id), without_case(id), id}) {
      if (std::ranges::any_of(report.select(selector), &TestResult::breaks_suite)) continue;
      if (kept.empty() || !selects(kept.back(), selector, report.separators()))
        kept.push_back(selector);
      break;
    }
  }
  return distinct(kept);
}

std::size_t shared_length(const std::string& one, const std::string& other) {
  return static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
}

/// A file with no functions, such as a changelog, goes to the unit that lies nearest.
std::vector<Unit> units_of_change(const codegraph::Codebase& codebase, const Strings& changed,
                                  std::size_t most) {
  codegraph::SourceFiles sources;
  for (const auto& path : changed) {
    if (const auto* file = codebase.find(path)) sources.push_back(file);
  }
  std::vector<Unit> units;
  for (const auto& part : discover::split_by_layout(sources, most)) {
    Unit& unit = units.emplace_back(Unit{.name = part.name});
    for (const auto* file : part.files) unit.paths.push_back(file->path());
  }
  if (units.empty()) return {{.name = "change", .paths = changed}};
  const Strings placed = Graph{.units = units}.staffed_paths();
  for (const auto& path : changed) {
    if (has(placed, path) || path == "handoff.toml") continue;
    std::ranges::max_element(units, {}, [&](const Unit& unit) {
      return shared_length(path, unit.paths.front());
    })->paths.push_back(path);
  }
  return units;
}

class Maker {
 public:
  explicit Maker(const NewTaskRequest& request)
      : request_(request), budget_(request.budget), opened_(request.config) {}

  NewTask make() {
    const bool from_commit = !request_.commit.empty();
    draft();
    const discover::Subject subject(opened_, config_, request_.options);
    Graph& graph = config_.graph;
    if (from_commit) {
      const auto changes = subject.codebase().store().changes(subject.base_tree(), subject.tree());
      graph = {.units = units_of_change(subject.codebase(), git::paths_of(changes),
                                        request_.most_units)};
    } else if (graph.staffed_units().empty()) {
      const auto proposed =
          discover::propose_units(subject.codebase(), graph.units, request_.most_units);
      graph.units.insert(graph.units.end(), proposed.begin(), proposed.end());
    }

    request_.progress("runs of the suite", 0, 1);
    discover::Survey survey = discover::begin_survey(subject, budget_);
    discover::require_passing_test(survey);
    const discover::Control whole = discover::run_control(subject, {config_.tests.suite});
    leave_out_failures(whole.report);
    discover::Ablator ablator(subject, survey.trace);
    keep_proven_handoffs(subject, ablator);
    const TreeId base = from_commit ? subject.base_tree() : stub_units(subject, ablator, whole);
    if (from_commit) look_at_parent(subject, whole);
    // A test that passes on the base would close its handoff before any work is done.
    task_.discovery = discover::discover(subject, ablator, survey, graph, budget_,
                                         request_.progress, passing_on_base_);
    for (const auto& found : task_.discovery.handoffs) graph.handoffs.push_back(found.handoff);

    request_.progress("checks of the task", 0, 1);
    task_.soundness = discover::check_task(subject, base, graph, config_.tests.suite);
    append(task_.soundness.problems, problems_);
    std::erase_if(graph.handoffs, [&](const Handoff& handoff) {
      if (!has(task_.soundness.closed_at_base, handoff.id)) return false;
      notes_.push_back("The handoff " + handoff.id + " is left out. It is closed on the base.");
      return true;
    });
    append(notes_, task_.discovery.notes);
    append(notes_, subject.judge().notes());
    task_.discovery.notes = notes_;
    return finish();
  }

 private:
  [[nodiscard]] const git::Store& store() const { return opened_.repository().store(); }
  [[nodiscard]] std::string patch_name() const {
    return request_.commit.empty() ? "stubs.patch" : "tests.patch";
  }

  void draft() {
    require_new_folder(request_.out);
    const std::string wanted = request_.commit.empty() ? "HEAD" : request_.commit;
    config_ = draft_task(opened_, opened_.config().task ? CommitId() : store().commit_of(wanted),
                         request_.out);
    TaskSettings task = config_.task.value_or(TaskSettings{});
    if (request_.commit.empty()) {
      task.instruction = stub_instruction;
      note_uncommitted_work(store().commit_of(task.reference));
    } else {
      take_commit(task);
    }
    config_.task = std::move(task);
  }

  void note_uncommitted_work(const CommitId& commit) {
    const TreeId tree = snapshot::working_tree(opened_.repository(), config_.tests.keep);
    Strings paths = git::paths_of(store().changes(store().tree_of(commit), tree));
    std::erase_if(paths, [](const auto& path) { return !syntax::is_source(path); });
    if (!paths.empty()) {
      notes_.push_back("The task is made from HEAD, without the uncommitted changes to " +
                       head(join(paths, ", "), 200) + ".");
    }
  }

  /// The base is the commit's parent, with the commit's tests.
  void take_commit(TaskSettings& task) {
    const CommitId commit = store().commit_of(task.reference);
    if (!store().parent_of(commit) && !store().is_shallow())
      throw UsageError(request_.commit + " has no parent to be the base",
                       "Leave out the commit, to stub the code.");
    const CommitId parent = store().commit_of(commit.str() + "^");
    task.base = parent;
    task.instruction = store().line({"log", "-1", "--no-show-signature", "--format=%B", commit});
    std::vector<git::Entry> tests = store().changes(parent, commit);
    const std::size_t others = std::erase_if(tests, [&](const auto& change) {
      return !is_test_side(change.path, config_.tests.runner);
    });
    if (others == 0) {
      throw UsageError(request_.commit + " changes nothing but tests, so there is nothing to solve",
                       "Choose a commit that changes code and brings its tests.");
    }
    if (tests.empty()) return;
    patch_ = store().exact_patch(parent, store().edit(store().tree_of(parent), tests));
    task.patches = {{.path = scratch_.path() / patch_name()}};
    sys::write_file(task.patches.front().path, patch_);
  }

  /// Success has to be within reach.
  void leave_out_failures(const TestReport& report) {
    const SuiteScore score = score_suite(report, config_.tests.suite, {});
    if (score.holds() || score.passed == 0) return;
    config_.tests.suite = selectors_of_passing(report, config_.tests.suite);
    notes_.emplace_back("The task's `suite` leaves out what does not pass on the reference.");
  }

  void keep_proven_handoffs(const discover::Subject& subject, discover::Ablator& ablator) {
    Graph& graph = config_.graph;
    if (graph.handoffs.empty()) return;
    const std::vector<discover::Proof> proofs =
        prove(subject, ablator, graph, rehearse(subject, graph), request_.progress);
    graph.handoffs.clear();
    for (const auto& proof : proofs) {
      if (proof.verdict == discover::Verdict::proven) {
        graph.handoffs.push_back(proof.handoff);
      } else {
        notes_.push_back("The handoff " + proof.handoff.id + " is left out. " + proof.reason);
      }
    }
  }

  void look_at_parent(const discover::Subject& subject, const discover::Control& whole) {
    const TestReport report = subject.judge().ask({subject.base_tree(), whole.selection});
    const Strings passing = passing_tests(report, {});
    passing_on_base_ = {passing.begin(), passing.end()};
    for (const auto& test : not_passing(report, passing_tests(whole.report, config_.tests.suite))) {
      if (test.outcome != Outcome::missing ||
          !has(config_.graph.staffed_paths(), location_of(test.id)))
        continue;
      problems_.push_back("The commit's test " + test.id +
                          " lies in a source file, so the base cannot have it.");
      return;
    }
  }

  TreeId stub_units(const discover::Subject& subject, discover::Ablator& ablator,
                    const discover::Control& whole) {
    const discover::Ablated base =
        ablator.ablate(config_.graph.staffed_paths(), whole, syntax::StubStyle::erased);
    if (base.stubs == 0) {
      throw UsageError("there is no function to stub",
                       "Declare the code as [units.NAME] with paths, in handoff.toml.");
    }
    if (!base.problem.empty())
      (base.failing.empty() ? problems_ : notes_)
          .push_back("On the base, a test does not run: " + head(base.problem, 600));
    passing_on_base_ = base.passing;
    task_.stubs = base.stubs;
    task_.spared = base.spared;
    TreeId tree = subject.codebase().store().edit(subject.tree(), base.changes);
    patch_ = subject.codebase().store().exact_patch(subject.tree(), tree);
    return tree;
  }

  NewTask finish() {
    std::map<std::string, std::string> files;
    if (!patch_.empty() && config_.task) {
      files[patch_name()] = patch_;
      config_.task->patches = {{patch_name(), sys::sha256(patch_)}};
    }
    if (task_.soundness.holds())
      write_task(request_.out, config_, "# Made by `handoff task new`.\n", files);
    task_.folder = request_.out;
    task_.config = config_;
    return task_;
  }

  NewTaskRequest request_;
  discover::TimeBudget budget_;
  discover::Opened opened_;
  sys::ScratchFolder scratch_;
  Config config_;
  std::string patch_;
  std::set<std::string> passing_on_base_;
  Strings problems_;
  Strings notes_;
  NewTask task_;
};

}  // namespace

NewTask make_task(const NewTaskRequest& request) { return Maker(request).make(); }

}  // namespace handoff::author
