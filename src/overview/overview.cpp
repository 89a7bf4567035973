#include "overview/overview.hpp"

#include <algorithm>

#include "config/config.hpp"
#include "hook/command.hpp"
#include "hook/edits.hpp"
#include "hook/hosts.hpp"
#include "hook/pre_commit.hpp"
#include "land/target.hpp"
#include "merges/candidates.hpp"
#include "merges/trunk.hpp"
#include "projects/configured.hpp"
#include "projects/open_repository.hpp"
#include "snapshot/working_tree.hpp"
#include "sys/error.hpp"
#include "sys/parallel.hpp"

namespace handoff::overview {
namespace {

/// `files` is the worktree's tree, as the commands that test it would read it.
Work work_in(const git::Repository& checkout, const git::Worktree& worktree, const TreeId& files,
             const std::optional<CommitId>& target) {
  const git::Store& store = checkout.store();
  Work work{.branch = worktree.branch, .folder = worktree.path, .is_linked = !worktree.is_main};
  if (worktree.head.empty()) {
    work.uncommitted = store.listing(files)->size();
    return work;
  }
  work.uncommitted = store.changes(worktree.head, files).size();
  work.has_conflicts = !merges::unresolved_conflicts(checkout).empty();
  if (target && *target != worktree.head)
    work.commits = std::stoul(store.line({"rev-list", "--count", worktree.head, "--not", *target}));
  return work;
}

std::vector<Work> work_elsewhere(const git::Repository& repository,
                                 std::vector<git::Worktree> worktrees,
                                 const std::optional<CommitId>& target) {
  std::erase_if(worktrees, [&](const git::Worktree& each) {
    return each.is_main || !each.has_files || each.path == repository.root();
  });
  std::ranges::sort(worktrees, {}, &git::Worktree::path);
  std::vector<Work> found(worktrees.size());
  sys::parallel_for(worktrees.size(), sys::usable_cores(), [&](std::size_t at) {
    const sys::ScratchFolder scratch;
    const git::Repository checkout(worktrees[at].path, scratch.path());
    found[at] = work_in(checkout, worktrees[at], snapshot::working_tree(checkout, {}), target);
  });
  return found;
}

Strings branches_ahead(const git::Store& store, const CommitId& target,
                       const std::vector<git::Worktree>& worktrees, const std::string& trunk) {
  Strings shown{trunk};
  for (const auto& each : worktrees) {
    if (each.has_files) shown.push_back(each.branch);
  }
  return except(
      split(store.output({"for-each-ref", "--format=%(refname:lstrip=2)", "--sort=-committerdate",
                          "--no-merged=" + target.str(), "refs/heads"}),
            '\n'),
      shown);
}

void find_hooks(const Path& root, Overview& seen) {
  const auto is_here = [&](const std::string& path) { return sys::path_exists(root / path); };
  for (const auto& host : hook::hosts()) {
    if (hook::mentions_hook(hook::glance_at(root / host.settings.file))) {
      seen.hooked_hosts.push_back(host.name);
    } else if (std::ranges::any_of(host.traces, is_here)) {
      seen.unhooked_hosts.push_back(host.name);
    }
  }
  if (hook::mentions_hook(hook::glance_at(hook::pre_commit_file(root))))
    seen.hooked_hosts.emplace_back("git");
}

/// The journal is replaced whole, so it can be read without a turn in the queue.
void find_landing(const git::Repository& repository, const CommitId& tip, Overview& seen) {
  const land::Journal journal(land::state_folder(repository));
  seen.is_landing = journal.pending().has_value();
  const std::vector<land::Landing> landings = journal.last_call(seen.target);
  if (landings.empty() || (landings.back().after != tip && !landings.back().is_pushed)) return;
  for (const auto& landing : landings) {
    for (const auto& branch : landing.branches) seen.last_landing.push_back(branch.name);
  }
  seen.last_landing = distinct(seen.last_landing);
}

void find_projects(const TreeId& files, const git::Store& store, Overview& seen) {
  const Config config = projects::OpenRepository({}).config();
  const projects::Finder finder(store, config, files);
  seen.setup = finder.setup_of(files);
  projects::require_known_names(seen.setup, finder, {});
  seen.handoffs = config.graph.handoffs.size();
  for (const auto& service : config.services) seen.services.push_back(service.name);
}

/// False if it failed, which is then one of the problems.
bool try_to(Overview& seen, const std::function<void()>& look) {
  try {
    look();
    return true;
  } catch (const Error& error) {
    seen.problems.push_back({error.what(), error.remedy()});
    return false;
  }
}

bool is_outside_any_repository() {
  const sys::Exit exit = git::try_git({"rev-parse", "--git-dir"});
  return !exit.ok() && contains(exit.err, "not a git repository");
}

/// It is bare, or the current folder is in `.git`.
Overview without_checkout(const std::vector<git::Worktree>& worktrees) {
  Overview seen{.place = Overview::Place::no_checkout, .here = {.folder = fs::current_path()}};
  for (const auto& each : worktrees) {
    if (each.has_files) seen.worktrees.push_back({.branch = each.branch, .folder = each.path});
  }
  return seen;
}

}  // namespace

Overview look_around() {
  git::require_git();
  if (is_outside_any_repository())
    return {.place = Overview::Place::no_repository, .here = {.folder = fs::current_path()}};
  const sys::ScratchFolder scratch;
  const git::Repository repository(".", scratch.path());
  const git::Store& store = repository.store();
  const std::vector<git::Worktree> worktrees = repository.worktrees();
  if (repository.root().empty()) return without_checkout(worktrees);

  Overview seen;
  const std::string base = merges::default_base(repository, {});
  const std::optional<CommitId> tip = base.empty() ? std::nullopt : store.find_commit(base);
  if (tip) {
    seen.target = base;
    seen.trunk = merges::trunk_of(repository);
    seen.branches = branches_ahead(store, *tip, worktrees, seen.trunk);
    try_to(seen, [&] { find_landing(repository, *tip, seen); });
  }
  // With a git folder that lies apart, the list does not give the main worktree's real path.
  const auto listed = std::ranges::find(worktrees, repository.root(), &git::Worktree::path);
  const TreeId files = snapshot::working_tree(repository, {});
  seen.here =
      work_in(repository, listed == worktrees.end() ? worktrees.at(0) : *listed, files, tip);
  seen.here.folder = repository.root();
  seen.config_file = config::find_in(repository.root());
  seen.is_config_broken = !try_to(seen, [&] { find_projects(files, store, seen); });
  try_to(seen, [&] { seen.worktrees = work_elsewhere(repository, worktrees, tip); });
  try_to(seen, [&] { find_hooks(repository.root(), seen); });
  return seen;
}

}  // namespace handoff::overview
