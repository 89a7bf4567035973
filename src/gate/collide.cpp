#include "gate/collide.hpp"

#include <atomic>

#include "changes/landing.hpp"
#include "core/paths.hpp"
#include "core/score.hpp"
#include "gate/verdicts.hpp"
#include "judge/project.hpp"
#include "judge/repository_site.hpp"
#include "judge/site_judge.hpp"
#include "sys/error.hpp"
#include "sys/parallel.hpp"

namespace handoff::gate {
namespace {

using changes::Group;

void require_new_branch(const git::Store& store, const std::string& name) {
  if (!git::can_name_a_branch(name)) throw UsageError("'" + name + "' cannot name a branch");
  for (const auto& branch : store.branches()) {
    if (is_within(branch, name) || is_within(name, branch))
      throw UsageError("the branch " + branch + " exists",
                       "Choose another name: collide never moves a branch.");
  }
}

/// Edits inside a submodule are tested as plain files, and must not land as such.
void require_plain_files(const git::Store& store, const Candidate& candidate) {
  if (candidate.uncommitted.empty()) return;
  for (const auto& was : store.changes(candidate.commit, candidate.head)) {
    if (was.mode == git::submodule_mode) {
      throw UsageError(candidate.name + " has uncommitted changes to the submodule " + was.path,
                       "Commit them there, and run this again.");
    }
  }
}

/// The base decides which runner is meant, unless the first tests are still on their way.
std::string tree_for_detection(const judge::Project& project, changes::Fleet& fleet,
                               const std::vector<Group>& batches) {
  try {
    judge::complete_settings(project.config(), fleet.store(), fleet.tree_of({}));
    return fleet.tree_of({});
  } catch (const UsageError&) {
    if (batches.empty()) throw;
    return fleet.tree_of(batches.front());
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
  const judge::Project project(request.config, "");
  const git::Store& store = project.repository().store();
  if (!request.new_branch.empty()) require_new_branch(store, request.new_branch);
  const Roll roll =
      call_roll(project.repository(), request.branches, request.base, project.config().tests.keep);
  std::vector<changes::Fleet::Member> members;
  for (const auto& candidate : roll.candidates) {
    if (!request.new_branch.empty()) require_plain_files(store, candidate);
    members.push_back({candidate.name, candidate.commit});
  }
  changes::Fleet fleet(store, roll.base, std::move(members));

  const std::vector<Group> singles = changes::merging_singles(fleet);
  std::vector<Group> pairs = request.pairs ? changes::merging_pairs(fleet) : std::vector<Group>{};
  std::erase_if(pairs, [&](const Group& pair) { return !fleet.merges(pair); });
  const std::vector<Group> batches = changes::cover_with_batches(fleet);
  std::vector<Group> planned = batches;
  if (request.each || request.pairs) planned.insert(planned.end(), singles.begin(), singles.end());
  if (request.pairs) planned.insert(planned.end(), pairs.begin(), pairs.end());

  const std::string sample = tree_for_detection(project, fleet, batches);
  const Config config =
      project.config_for({sample, batches.empty() ? sample : fleet.tree_of(batches.front())});
  judge::SiteJudge judge(
      judge::repository_site(project.repository(), config, sample, request.options),
      request.options);
  const TestSettings& settings = judge.site().settings;
  request.progress("trees tested", 0, planned.size());
  changes::Inquiry inquiry(fleet, judge, settings.suite, config.graph);
  // The suites run side by side, and the judge remembers them. All that follows is serial.
  std::atomic<std::size_t> done = 0;
  sys::parallel_for(request.options.cache ? planned.size() : 0, judge.site().jobs,
                    [&](std::size_t index) {
                      judge.ask({fleet.tree_of(planned[index]), {settings.suite}});
                      request.progress("trees tested", ++done, planned.size());
                    });
  for (std::size_t index = 0; index < planned.size(); ++index) {
    request.progress("trees whose failures are explained", index, planned.size());
    inquiry.examine(planned[index]);
  }
  const Group landable = changes::find_landable(fleet, inquiry, batches);
  if (!landable.empty()) require_proof(inquiry.answer_for(landable).suite, settings.suite);

  CollideResult result = give_verdicts(roll, fleet, inquiry, landable, settings);
  if (request.pairs) {
    changes::Mined all{.candidates = fleet.size() * (fleet.size() - 1) / 2};
    for (const auto& pair : pairs)
      all.pairs.push_back({fleet.names(pair),
                           {fleet.tree_of({pair[0]}), fleet.tree_of({pair[1]})},
                           fleet.tree_of(pair)});
    result.study = study_pairs(judge, all, request.progress);
  }
  result.notes = roll.notes;
  append(result.notes, judge.notes());
  for (const auto& driver : project.repository().merge_drivers())
    result.notes.push_back("Merges may use your driver, " + driver +
                           ". Its output is what was tested.");
  if (!request.new_branch.empty() && !landable.empty()) {
    project.repository().set_branch(request.new_branch, fleet.merged(landable).commit, "");
    result.written_branch = request.new_branch;
  }
  result.test_runs = judge.test_runs();
  result.suite_runs = judge.runs_of({settings.suite});
  return result;
}

}  // namespace handoff::gate
