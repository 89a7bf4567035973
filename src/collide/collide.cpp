#include "collide/collide.hpp"

#include <atomic>

#include "collide/verdicts.hpp"
#include "core/paths.hpp"
#include "core/score.hpp"
#include "judge/local_judge.hpp"
#include "judge/repository_environment.hpp"
#include "merges/landable.hpp"
#include "projects/detection.hpp"
#include "projects/open_repository.hpp"
#include "sys/error.hpp"
#include "sys/parallel.hpp"

namespace handoff::collide {
namespace {

using merges::Group;

void require_new_branch(const git::Store& store, const std::string& name) {
  if (!git::can_name_a_branch(name)) throw UsageError("'" + name + "' cannot name a branch");
  for (const auto& branch : store.branches()) {
    if (is_within(branch, name) || is_within(name, branch))
      throw UsageError("the branch " + branch + " exists",
                       "Choose another name: collide never moves a branch.");
  }
}

/// Edits inside a submodule are tested as plain files, and must not land as such.
void require_plain_files(const git::Store& store, const merges::Candidate& candidate) {
  if (candidate.uncommitted.empty()) return;
  for (const auto& was : store.changes(candidate.commit, candidate.head)) {
    if (was.mode == git::submodule_mode) {
      throw UsageError(candidate.name + " has uncommitted changes to the submodule " + was.path,
                       "Commit them there, and run this again.");
    }
  }
}

/// The base decides which runner is meant, unless the first tests are still on their way.
TreeId tree_for_detection(const projects::OpenRepository& project, merges::MergeSet& set,
                          const std::vector<Group>& batches) {
  try {
    projects::complete_settings(project.config(), set.store(), set.tree_of({}));
    return set.tree_of({});
  } catch (const UsageError&) {
    if (batches.empty()) throw;
    return set.tree_of(batches.front());
  }
}

/// A suite in which nothing passes proves nothing, however little of that is new.
void require_proof(const TestReport& report, const Strings& suite) {
  const SuiteScore score = score_suite(report, suite, {});
  if (score.passed > 0) return;
  throw EnvironmentError("no test passes on the merged tree, so nothing is proven" +
                             (score.failing.empty() ? ""
                                                    : ": " + score.failing.front().id + ": " +
                                                          head(score.failing.front().message, 600)),
                         "Get `handoff check` to run the tests first.");
}

}  // namespace

CollideResult collide(const CollideRequest& request) {
  git::require_git();
  const projects::OpenRepository project(request.config, "");
  const git::Store& store = project.repository().store();
  if (!request.new_branch.empty()) require_new_branch(store, request.new_branch);
  const merges::Candidates found = merges::find_candidates(
      project.repository(), request.branches, request.base, project.config().tests.keep);
  std::vector<merges::MergeSet::Member> members;
  for (const auto& candidate : found.candidates) {
    if (!request.new_branch.empty()) require_plain_files(store, candidate);
    members.push_back({candidate.name, candidate.commit});
  }
  merges::MergeSet set(store, found.base, std::move(members));

  const std::vector<Group> singles = merges::merging_singles(set);
  std::vector<Group> pairs = request.pairs ? merges::merging_pairs(set) : std::vector<Group>{};
  std::erase_if(pairs, [&](const Group& pair) { return !set.merges(pair); });
  const std::vector<Group> batches = merges::cover_with_batches(set);
  std::vector<Group> planned = batches;
  if (request.each || request.pairs) planned.insert(planned.end(), singles.begin(), singles.end());
  if (request.pairs) planned.insert(planned.end(), pairs.begin(), pairs.end());

  const TreeId sample = tree_for_detection(project, set, batches);
  const Config config =
      project.config_for({sample, batches.empty() ? sample : set.tree_of(batches.front())});
  judge::LocalJudge judge(
      judge::repository_environment(project.repository(), config, sample, request.options),
      request.options);
  const TestSettings& settings = judge.environment().settings;
  request.progress("trees tested", 0, planned.size());
  merges::Bisector bisector(set, judge, settings.suite, config.graph);
  // The suites run side by side, and the judge remembers them. All that follows is serial.
  std::atomic<std::size_t> done = 0;
  sys::parallel_for(request.options.cache ? planned.size() : 0, judge.environment().jobs,
                    [&](std::size_t index) {
                      judge.ask({set.tree_of(planned[index]), {settings.suite}});
                      request.progress("trees tested", ++done, planned.size());
                    });
  for (std::size_t index = 0; index < planned.size(); ++index) {
    request.progress("trees whose failures are explained", index, planned.size());
    bisector.examine(planned[index]);
  }
  const Group landable = merges::find_landable(set, bisector, batches);
  if (!landable.empty()) require_proof(bisector.answer_for(landable).suite, settings.suite);

  CollideResult result = give_verdicts(found, set, bisector, landable, settings);
  if (request.pairs) {
    merges::Mined all{.candidates = set.size() * (set.size() - 1) / 2};
    for (const auto& pair : pairs)
      all.pairs.push_back(
          {set.names(pair), {set.tree_of({pair[0]}), set.tree_of({pair[1]})}, set.tree_of(pair)});
    result.study = study_pairs(judge, all, request.progress);
  }
  result.notes = found.notes;
  append(result.notes, judge.notes());
  for (const auto& driver : project.repository().merge_drivers())
    result.notes.push_back("Merges may use your driver, " + driver +
                           ". Its output is what was tested.");
  if (!request.new_branch.empty() && !landable.empty()) {
    project.repository().set_branch(request.new_branch, set.merged(landable).commit, {});
    result.written_branch = request.new_branch;
  }
  result.test_runs = judge.test_runs();
  result.suite_runs = judge.runs_of({settings.suite});
  return result;
}

}  // namespace handoff::collide
