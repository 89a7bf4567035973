#include "gate/checkpoints.hpp"

#include "judge/repository_site.hpp"
#include "sys/error.hpp"

namespace handoff::gate {
namespace {

std::vector<Checkpoint> commits(const git::Store& store, const Strings& which) {
  Strings args{"rev-list", "--no-commit-header", "--encoding=UTF-8", "--format=%T %H %h %s"};
  append(args, which);
  std::vector<Checkpoint> found;
  for (const auto& line : split(store.output(args), '\n')) {
    const std::size_t digits = line.find(' ');
    found.push_back({line.substr(0, digits), line.substr(digits + 1, digits),
                     trim(line.substr(2 * digits + 2))});
  }
  return found;
}

Course range(const git::Store& store, const std::string& text) {
  const std::size_t dots = text.find("..");
  if (contains(text, "..."))
    throw UsageError("'" + text + "' is not a line of commits", "Write A..B, with two dots.");
  const auto end = [&](const std::string& name) {
    return store.commit_of(name.empty() ? "HEAD" : name);
  };
  const std::string from = end(text.substr(0, dots));
  const std::string to = end(text.substr(dots + 2));
  store.require_common_history(from, to);
  Course course{commits(store, {"--first-parent", "--reverse", from + ".." + to})};
  if (course.checkpoints.empty())
    throw UsageError("there are no commits in " + text, "Put the older revision first.");
  if (const auto parent = store.find_commit(course.checkpoints.front().commit + "^"))
    course.origin = store.tree_of(*parent);
  return course;
}

Course merges(const git::Store& store, const std::string& start, const Strings& branches) {
  std::string head = store.commit_of(start);
  Course course{.origin = store.tree_of(head)};
  for (const auto& branch : branches) {
    const std::string theirs = store.commit_of(branch);
    git::Merge merge = store.merge(head, theirs);
    if (merge.tree.empty()) {
      course.conflicts.push_back({branch, std::move(merge.conflicts)});
      continue;
    }
    head = store.commit(merge.tree, {head, theirs}, "Merge " + branch);
    course.checkpoints.push_back({.tree = merge.tree, .label = "merge " + branch});
  }
  if (course.checkpoints.empty()) course.checkpoints = commits(store, {"--max-count=1", head});
  return course;
}

}  // namespace

Course plan_course(const git::Repository& repository, const CheckRequest& request,
                   const Strings& keep) {
  const git::Store& store = repository.store();
  const bool is_range = contains(request.revision, "..");
  if (is_range && !request.merge.empty())
    throw UsageError("--merge starts from one revision, not from a range");
  if (is_range) return range(store, request.revision);
  if (!request.merge.empty())
    return merges(store, request.revision.empty() ? "HEAD" : request.revision, request.merge);
  if (!request.revision.empty())
    return {commits(store, {"--max-count=1", store.commit_of(request.revision)})};
  return {{{.tree = judge::working_tree(repository, keep), .label = "working tree"}}};
}

}  // namespace handoff::gate
