#include "merges/commit_range.hpp"

#include "sys/error.hpp"

namespace handoff::merges {
namespace {

std::vector<Checkpoint> commits(const git::Store& store, const Strings& which) {
  Strings args{"rev-list", "--no-commit-header", "--encoding=UTF-8", "--format=%T %H %h %s"};
  append(args, which);
  std::vector<Checkpoint> found;
  for (const auto& line : split(store.output(args), '\n')) {
    const std::size_t digits = line.find(' ');
    found.push_back({TreeId(line.substr(0, digits)), CommitId(line.substr(digits + 1, digits)),
                     trim(line.substr(2 * digits + 2))});
  }
  return found;
}

}  // namespace

Checkpoint checkpoint_at(const git::Store& store, const CommitId& commit) {
  return commits(store, {"--max-count=1", commit}).at(0);
}

CommitRange commit_range(const git::Store& store, const std::string& text) {
  const std::size_t dots = text.find("..");
  if (contains(text, "..."))
    throw UsageError("'" + text + "' is not a line of commits", "Write A..B, with two dots.");
  const auto end = [&](const std::string& name) {
    return store.commit_of(name.empty() ? "HEAD" : name);
  };
  const CommitId from = end(text.substr(0, dots));
  const CommitId to = end(text.substr(dots + 2));
  store.require_common_history(from, to);
  CommitRange range{commits(store, {"--first-parent", "--reverse", from.str() + ".." + to.str()})};
  if (range.checkpoints.empty())
    throw UsageError("there are no commits in " + text, "Put the older revision first.");
  if (const auto parent = store.parent_of(range.checkpoints.front().commit))
    range.origin = store.tree_of(*parent);
  return range;
}

}  // namespace handoff::merges
