#include "land/repair.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/paths.hpp"
#include "judge/repository_environment.hpp"
#include "land/committer.hpp"
#include "land/repair_agent.hpp"
#include "land/repair_check.hpp"
#include "land/target.hpp"
#include "merges/earlier_landings.hpp"
#include "packages/relock.hpp"

namespace handoff::land {
namespace {

using merges::Standing;

/// The lock files in conflict that can be made anew without losing what the branch asked for.
Strings lock_files_of(const git::Store& store, const Sides& sides) {
  const Strings changed = git::paths_of(store.changes(sides.fork, sides.branch));
  Strings locks = sides.conflicts;
  std::erase_if(locks, [&](const std::string& lock) {
    const auto is_its_manifest = [&](const std::string& path) {
      return is_within(path, parent_of(lock)) &&
             has(Strings{"pyproject.toml", "Cargo.toml", "package.json"}, file_name_of(path));
    };
    return !packages::can_relock(lock) || !store.read(sides.target, lock) ||
           !store.read(sides.branch, lock) ||
           (!packages::merges_both_sides(lock) && std::ranges::none_of(changed, is_its_manifest));
  });
  return locks;
}

/// The repair of one branch.
class Job {
 public:
  Job(const Session& session, const Entry& entry, CommitId base, Sides sides, Strings locks)
      : session_(&session),
        store_(session.repository->store()),
        entry_(&entry),
        base_(std::move(base)),
        sides_(std::move(sides)),
        locks_(std::move(locks)),
        options_(session.fleet_options()),
        baseline_(open_baseline()),
        judge_(judge::repository_environment(*session.repository, baseline_.config, sides_.target,
                                             options_.judge, {sides_.branch}),
               options_.judge),
        check_(judge_, store_, baseline_,
               {.accepted = session.terms.accept, .jobs = judge_.environment().jobs}, sides_) {}

  Repair run(const agents::AgentSpec* spec, const std::string& notice) {
    if (!check_.branch_passes_alone())
      return {.failure = "No repair was tried, since the branch is refused by itself too."};
    TreeId tree = with_files_of(store_, sides_.marked, sides_.target, locks_);
    std::string objection;
    if (!locks_.empty() && locks_ == sides_.conflicts) {
      if (auto repair = finish(tree, "Its lock files are made anew.", objection)) return *repair;
    }
    if (spec == nullptr) return {.failure = "Its lock files were not repaired. " + trim(objection)};

    RepairAgent agent(*spec, judge_.environment(), baseline_.config, entry_->candidate.name,
                      fields(notice));
    const int attempts = session_->request->repairs;
    for (int number = 0; number < attempts; ++number) {
      options_.progress("attempts to repair " + entry_->candidate.name,
                        static_cast<std::size_t>(number), static_cast<std::size_t>(attempts));
      const RepairAgent::Attempt attempt = agent.work(tree, objection);
      tree = attempt.tree;
      objection = attempt.failure;
      if (!objection.empty()) continue;
      if (auto repair = finish(tree, "An agent wrote this change.", objection)) return *repair;
    }
    return {.failure = fmt::format("No repair was accepted in {}. {}",
                                   counted(static_cast<std::size_t>(attempts), "attempt"),
                                   trim(objection))};
  }

 private:
  regression::Baseline open_baseline() {
    options_.work.trees = {sides_.as_target};
    regression::Baseline baseline = regression::open_baseline(*session_->repository, sides_.target,
                                                              options_.work, options_.config);
    Budget& budget = baseline.config.budget;
    budget.seconds = session_->request->deadline.value_or(budget.seconds);
    return baseline;
  }

  [[nodiscard]] agents::Fields fields(const std::string& notice) const {
    Strings marked = sides_.conflicts;
    std::erase_if(marked, [&](const std::string& path) { return has(locks_, path); });
    std::string conflicts;
    if (!marked.empty())
      conflicts =
          "The merge has been made. These files are in conflict: " + join(marked, ", ") + ". ";
    if (!locks_.empty())
      conflicts += "Leave " + join(locks_, " and ") + ", which will be made anew.";
    return {{"branch", entry_->candidate.name},
            {"target", session_->terms.target},
            {"notice", trim(notice.substr(0, notice.rfind(merges::next_steps_heading)))},
            {"conflicts", conflicts},
            {"command", judge::command_for_all(judge_.environment(), sides_.as_target)}};
  }

  [[nodiscard]] TreeId relocked(TreeId tree) const {
    for (const auto& lock : locks_) {
      const TreeId& start = packages::merges_both_sides(lock) ? sides_.marked : sides_.target;
      tree = packages::relock(store_, with_files_of(store_, tree, start, {lock}), sides_.target,
                              lock, judge_.environment().sandbox);
    }
    return tree;
  }

  /// Nothing, with an objection, if this is no repair.
  std::optional<Repair> finish(const TreeId& files, const std::string& how,
                               std::string& objection) {
    TreeId tree;
    try {
      tree = relocked(files);
    } catch (const EnvironmentError& error) {
      objection = error.what();
      return std::nullopt;
    }
    objection = check_.objection_to(tree);
    if (!objection.empty()) return std::nullopt;
    try {
      return Repair{committed(tree, how)};
    } catch (const HookRefusal& refusal) {
      objection = refusal.what();
      return std::nullopt;
    }
  }

  /// First the branch, with any files in conflict as the target has them, and then the repair.
  [[nodiscard]] Entry committed(const TreeId& tree, const std::string& how) const {
    const Terms& terms = session_->terms;
    Committer committer(*session_->repository, terms.target, judge_.environment().views.back());
    const CommitId merged = committer.land(*entry_, sides_.as_target, base_, terms.squash, false);
    const std::string conflicts = sides_.conflicts.empty() ? ""
                                                           : "\nThey were in conflict in " +
                                                                 join(sides_.conflicts, ", ") + ".";
    Entry repaired = *entry_;
    repaired.fast_forward = true;
    repaired.work = entry_->candidate.head;
    // Hooks that check messages mostly want the conventional form.
    repaired.candidate.commit = repaired.candidate.head = committer.commit(
        tree, {merged},
        fmt::format(
            "fix: repair the merge of {} into {}\n\n{} The tests of both sides pass on it.{}",
            entry_->candidate.name, terms.target, how, conflicts),
        entry_->author);
    session_->repository->keep(repaired.candidate.commit);
    return repaired;
  }

  const Session* session_;
  git::Store store_;
  const Entry* entry_;
  CommitId base_;
  Sides sides_;
  Strings locks_;
  merges::FleetOptions options_;
  regression::Baseline baseline_;
  judge::LocalJudge judge_;
  RepairCheck check_;
};

}  // namespace

Repairer::Repairer(const Session& session) : session_(&session) {
  const AgentChoice& choice = session.request->agent;
  if (!choice.name.empty() || !choice.command.empty() || !choice.model.empty() ||
      !choice.base_url.empty())
    agent_.emplace(choice, Config{}, agents::Access{}, agents::AgentSpec::Login::users);
}

Repair Repairer::repair(const Entry& entry, const Waiting& waiting) const {
  const bool may_help = waiting.verdict == Standing::conflict ||
                        (agent_ && (waiting.verdict == Standing::collides ||
                                    waiting.verdict == Standing::fails_alone));
  if (!may_help || !entry.candidate.conflicts.empty()) return {};
  const git::Store& store = session_->repository->store();
  merges::Candidates alone{
      .base = Target(*session_->repository, session_->terms.target).base(session_->terms.push),
      .candidates = {entry.candidate}};
  const CommitId onto = merges::recall_landings(store, alone);
  Sides sides(store, onto, alone.candidates.front().commit);
  Strings locks = lock_files_of(store, sides);
  if (sides.fork == sides.target || (!agent_ && (locks.empty() || locks != sides.conflicts)))
    return {};
  return Job(*session_, entry, alone.base, std::move(sides), std::move(locks))
      .run(agent_ ? &*agent_ : nullptr, waiting.notice);
}

}  // namespace handoff::land
