#include <fmt/format.h>

#include <algorithm>

#include "land/turn.hpp"
#include "merges/earlier_landings.hpp"
#include "projects/open_repository.hpp"
#include "sys/error.hpp"

namespace handoff::land {
namespace {

/// The landings of one call, as one.
Landing as_one(const std::vector<Landing>& landings) {
  Landing whole = landings.front();
  whole.after = landings.back().after;
  whole.undoes = landings.size();
  for (const auto& later : std::span(landings).subspan(1))
    std::ranges::copy(later.branches, std::back_inserter(whole.branches));
  return whole;
}

Strings names_in(const Landing& landing) {
  Strings names;
  for (const auto& branch : landing.branches) names.push_back(branch.name);
  return distinct(names);
}

/// The user may have pushed it by hand.
bool is_published(const Target& target, const git::Store& store, const Landing& landing) {
  const auto remote = Remote::of(target.git(), landing.target);
  const auto theirs = remote ? store.find_commit("refs/remotes/" + remote->label()) : std::nullopt;
  return landing.is_pushed || (theirs && store.is_ancestor(landing.after, *theirs));
}

/// A branch that was deleted once it had landed would now be nowhere.
Strings keep_branches(const git::Repository& repository, const Landing& landing) {
  const git::Store& store = repository.store();
  Strings notes;
  for (const auto& [name, commit, repaired] : landing.branches) {
    const bool is_squashed_and_gone = !store.find_commit(commit);
    const CommitId tip = is_squashed_and_gone ? landing.after : commit;
    Strings holders =
        split(store.output({"for-each-ref", "--format=%(refname)", "--contains", tip}), '\n');
    std::erase(holders, "refs/heads/" + landing.target);
    if (!holders.empty()) continue;
    const std::string kept =
        unused_name(git::can_name_a_branch(name) ? name : "undone", store.branches());
    repository.set_branch(kept, tip, {});
    notes.push_back("No branch had the work of " + name + " any more, so it is now on " + kept +
                    ".");
  }
  return notes;
}

LandResult move_back(const Session& session, Journal& journal, const Landing& landing) {
  const Target target(*session.repository, landing.target);
  const auto refuse = [&] {
    return EnvironmentError(
        fmt::format(
            "{} has moved since its last landing, {}, so to undo that would lose later work",
            landing.target, landing.after.abbreviated(12)),
        fmt::format("On {}, run: git revert --no-edit -m 1 --first-parent {}..{}", landing.target,
                    landing.before.abbreviated(12), landing.after.abbreviated(12)));
  };
  if (target.tip() != landing.after) throw refuse();
  target.require_clear(landing.after, landing.before);
  LandResult result{.target = landing.target, .before = landing.after, .after = landing.before};
  result.fleet.notes = keep_branches(*session.repository, landing);
  const Landing back{.target = landing.target,
                     .before = landing.after,
                     .after = landing.before,
                     .undoes = landing.undoes};
  if (target.move(journal, back, back.before).kind != Target::Outcome::Kind::moved) throw refuse();
  return result;
}

/// The revert lands as a branch would, so it is tested with whatever has come since.
LandResult revert(Session session, Journal& journal, const Landing& landing) {
  const git::Store& store = session.repository->store();
  std::string message = "Revert the landing of " + join(names_in(landing), ", ") + "\n\n";
  for (const auto& branch : landing.branches)
    message += merges::reverted_trailer(landing.onto, branch.commit) + "\n";
  const CommitId commit = store.commit(store.tree_of(landing.onto), {landing.after}, message);
  session.terms.squash = true;
  session.terms.push = session.terms.push || landing.is_pushed;
  session.terms.accept = {"."};  // the landing's own tests go with it
  const Submission own{session.terms,
                       {{{"the revert", commit, commit, commit}, session.author, false, message}}};
  LandResult result = land_batch(
                          session, journal, landing.undoes,
                          [&] { return std::vector<Ticket::Call>{{"", own}}; }, [] { return true; })
                          .answer_to(own);
  if (result.problem.empty() && result.landed.empty()) {
    throw EnvironmentError(
        result.waiting.empty()
            ? "the last landing has been reverted already"
            : "the last landing cannot be reverted without harm to later work.\n" +
                  result.waiting.front().notice);
  }
  result.landed.clear();
  result.waiting.clear();
  result.fleet = {.notes = result.fleet.notes,
                  .test_runs = result.fleet.test_runs,
                  .suite_runs = result.fleet.suite_runs};
  return result;
}

}  // namespace

LandResult undo(const LandRequest& request) {
  git::require_git();
  const projects::OpenRepository project(request.config);
  const git::Repository& repository = project.repository();
  const Session session = open_session(repository, request);
  Ticket ticket(state_folder(repository), {session.terms});
  (void)ticket.wait(request.progress);
  Journal journal(state_folder(repository));
  const std::optional<Landing> cut_short = journal.pending();
  const std::vector<Landing> earlier = journal.last_call(session.terms.target);
  const Strings notes = recover(session, journal);

  const Target target(repository, session.terms.target);
  const std::vector<Landing> landings = journal.last_call(session.terms.target);
  // To go on from a call that was killed would take back one landing too many.
  if (cut_short && cut_short->target == session.terms.target) {
    const bool is_done = !landings.empty() && landings.back().after == cut_short->after;
    const bool is_undone =
        earlier.empty() || landings.empty() || earlier.back().after != landings.back().after;
    if (cut_short->undoes > 0 ? is_undone : !is_done)
      return {.target = session.terms.target,
              .before = target.tip(),
              .after = target.tip(),
              .fleet = {.notes = notes}};
  }
  if (landings.empty())
    throw UsageError("there is no landing on " + session.terms.target + " to undo");
  const Landing landing = as_one(landings);
  LandResult result = is_published(target, repository.store(), landing)
                          ? revert(session, journal, landing)
                          : move_back(session, journal, landing);
  if (result.problem.empty()) result.undone = names_in(landing);
  append(result.fleet.notes, notes);
  return result;
}

}  // namespace handoff::land
