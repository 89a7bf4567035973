#pragma once

#include <string>
#include <vector>

#include "git/repository.hpp"

namespace handoff::merges {

/// Work that wants to land, pinned at the moment that it was read.
struct Candidate {
  std::string name;
  std::string argument;  ///< names it again on a command line
  CommitId commit;       ///< with its uncommitted files, if it has any
  CommitId head;         ///< its last real commit; empty for a patch
  Path worktree;
  bool detached = false;
  Strings uncommitted;
  Strings conflicts;  ///< files that a merge has left unresolved in its worktree, so that it cannot
                      ///< land
};

struct Candidates {
  std::string base_name;
  CommitId base;
  std::vector<Candidate> candidates;
  Strings notes;  ///< what was left out, and why
};

/// The files that a merge, rebase or cherry-pick has left in conflict in a worktree.
Strings unresolved_conflicts(const git::Repository& repository);

/// Whether files that nobody has added to git count as work.
enum class Untracked : std::uint8_t { included, left_out };

/// Each argument is a revision, a worktree's folder or a patch file. With none, every linked
/// worktree is taken. The base is by default what the main worktree has checked out.
Candidates find_candidates(const git::Repository& repository, const Strings& arguments,
                           const std::string& base, Untracked untracked);

}  // namespace handoff::merges
