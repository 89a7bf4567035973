#pragma once

#include "git/store.hpp"

/// Turning a folder's files into a tree, without touching any repository that it holds.
namespace handoff::git {

/// Ignore patterns for what tools leave behind, which is nobody's work.
const Strings& debris_patterns();

/// The files that `context.index` does not track and that nothing ignores. Repositories nested
/// in the folder are left out. It is quicker if `places` are known to hold them all.
Strings untracked_files(const Store& store, const Context& context, const Strings& places = {});

/// Brings the index up to date with its files.
void update_tracked(const Store& store, const Context& context);
void add_files(const Store& store, Context context, const Strings& new_files);
/// Adds `new_files` to the index, and returns its tree.
TreeId capture(const Store& store, const Context& context, const Strings& new_files);

/// Gives each an `empty_folder_mark`.
void mark_empty_folders(const Path& folder);
/// Puts into the index, as they are, the files that are not in the encoding that their attributes
/// name. Git would refuse them. Returns their paths, of which `new_files` may be some.
Strings add_unconvertible(const Store& store, const Context& context, const Strings& new_files);

/// Git cannot add a pipe, a file that it may not read, or the files of a nested repository.
void make_capturable(const Path& folder);
/// `captured` is what git made of `folder`, where `start` had been checked out. Attributes may have
/// changed line ends on the way. In the result, a file that nobody touched is as in `start`, and
/// any other is checked out again as it is on disk.
TreeId as_on_disk(const Store& store, const TreeId& captured, const ObjectId& start,
                  const Path& folder);

struct IndexContent {
  std::vector<Entry> files;
  /// Git does not look at these on disk: they have `assume-unchanged`, or else `skip-worktree`.
  Strings assumed;
  Strings skipped;
};

IndexContent read_index(const Store& store, const Context& context);

}  // namespace handoff::git
