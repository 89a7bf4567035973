#include "merges/footprint.hpp"

#include <algorithm>

#include "core/paths.hpp"

namespace handoff::merges {
namespace {

bool overlap(const std::set<std::string>& one, const std::set<std::string>& other) {
  if (one.size() > other.size()) return overlap(other, one);
  return std::ranges::any_of(one, [&](const std::string& each) { return other.contains(each); });
}

bool has_folder(const std::vector<git::Entry>& files, const std::string& folder) {
  const auto first = std::ranges::lower_bound(files, folder + "/", {}, &git::Entry::path);
  return first != files.end() && is_within(first->path, folder);
}

}  // namespace

Footprint::Footprint(const git::Store& store, const CommitId& base, const CommitId& commit,
                     const TreeId& merged) {
  const Strings own = split(store.output({"rev-list", commit, "^" + base.str()}), '\n');
  commits_.insert(own.begin(), own.end());
  const Strings forks = split(store.output({"merge-base", "--all", base, commit}), '\n');
  is_plain_ = forks.size() == 1;
  const CommitId fork(forks.at(0));

  // Both: the base may have renamed one of its files since, or made the same edit.
  std::vector<git::Entry> changes = store.changes(store.tree_of(base), merged);
  for (auto& change : fork == base ? std::vector<git::Entry>{} : store.changes(fork, commit))
    changes.push_back(std::move(change));
  git::Listing left;
  for (const auto& change : changes) {
    files_.insert(change.path);
    is_plain_ = is_plain_ && !git::is_attributes_file(change.path);
    if (change.deleted() && !left) left = store.listing(commit);
    for (std::string folder = parent_of(change.path); folder != "."; folder = parent_of(folder)) {
      folders_.insert(folder);
      if (change.deleted() && !has_folder(*left, folder)) vacated_.insert(folder);
    }
  }
  // With another's new files, what the base has deleted since may look like a rename.
  for (const auto& drift : store.changes(fork, base)) {
    const std::string top = drift.path.substr(0, drift.path.find('/'));
    if (drift.deleted() && (files_.contains(top) || folders_.contains(top))) is_plain_ = false;
  }
}

bool Footprint::reaches_into(const Footprint& other) const {
  return overlap(files_, other.folders_) || overlap(vacated_, other.folders_);
}

bool Footprint::touches(const Footprint& other) const {
  return !is_plain_ || !other.is_plain_ || overlap(commits_, other.commits_) ||
         overlap(files_, other.files_) || reaches_into(other) || other.reaches_into(*this);
}

}  // namespace handoff::merges
