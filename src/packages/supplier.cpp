#include "packages/supplier.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "sys/hash.hpp"

namespace handoff::packages {
namespace {

const Strings& virtualenv_names() {
  static const Strings names{".venv", "venv", "env"};
  return names;
}

bool is_default_virtualenv(const snapshot::Dependency& each) {
  return has(virtualenv_names(), file_name_of(each.path)) && snapshot::is_virtualenv(each.source);
}

Path checkout_of(const snapshot::Dependency& dependency) {
  const std::string& source = dependency.source.native();
  return source.substr(0, source.size() - dependency.path.size() - 1);
}

/// The requirements that `other` has too, or those that it has not.
Strings compared(Strings requirements, const Strings& other, bool shared) {
  std::erase_if(requirements, [&](const std::string& each) { return has(other, each) != shared; });
  return requirements;
}

/// Changes when a package is installed for this interpreter, since its layers link to those.
std::string state_of_packages(const Path& python) {
  std::string state;
  for (const auto& version : sys::entries_of(python.parent_path().parent_path() / "lib")) {
    std::error_code absent;
    const auto changed = fs::last_write_time(version / "site-packages", absent);
    state += std::to_string(static_cast<std::int64_t>(changed.time_since_epoch().count()));
  }
  return state;
}

/// An install can be large, and each change to a lock file makes another.
void sweep_old_installs(const Path& folder) {
  constexpr std::size_t most_kept = 16;
  std::vector<std::pair<fs::file_time_type, Path>> installs;
  for (const auto& mark : sys::entries_of(folder)) {
    std::error_code gone;
    if (mark.extension() == ".used") installs.emplace_back(fs::last_write_time(mark, gone), mark);
  }
  std::ranges::sort(installs, std::greater());
  for (std::size_t at = most_kept; at < installs.size(); ++at) {
    const auto& [used, mark] = installs[at];
    const Path install = Path(mark).replace_extension();
    if (fs::file_time_type::clock::now() - used < std::chrono::days(1)) continue;
    if (const auto lock = sys::FileLock::try_to_take(install.string() + ".lock")) {
      sys::remove_tree(mark);
      sys::remove_tree(install);
    }
  }
}

}  // namespace

Supplier::Supplier(Machine machine, std::shared_ptr<const projects::Finder> finder)
    : machine_(std::move(machine)), finder_(std::move(finder)) {}

std::vector<Installed> Supplier::users_own() const {
  std::vector<Installed> own;
  for (const auto& each : machine_.view.dependencies) {
    // The root's is in the sandbox's variables, unless another is active.
    if (parent_of(each.path) != "." && is_default_virtualenv(each))
      own.push_back({parent_of(each.path), {{"VIRTUAL_ENV", each.source}}});
  }
  return own;
}

std::string Supplier::identity() const {
  const projects::TreeReader files = finder_->read(machine_.base);
  std::string texts;
  for (const auto& lock : locks_in(files)) {
    for (const auto& file : lock.files) texts += files.read(file) + '\0';
  }
  return sys::short_hash(texts);
}

const snapshot::Dependency* Supplier::lent_for(const Lock& lock) const {
  const snapshot::Dependency* nearest = nullptr;
  for (const auto& each : machine_.view.dependencies) {
    const bool is_of_its_kind = lock.ecosystem == Ecosystem::node
                                    ? file_name_of(each.path) == "node_modules"
                                    : is_default_virtualenv(each);
    const bool is_in_use = parent_of(each.path) != "." || lock.ecosystem == Ecosystem::node ||
                           each.source == sys::variable("VIRTUAL_ENV", machine_.sandbox.env);
    if (is_of_its_kind && is_in_use && is_within(lock.root, parent_of(each.path)) &&
        (nearest == nullptr || is_within(parent_of(each.path), parent_of(nearest->path))))
      nearest = &each;
  }
  return nearest;
}

std::optional<Installed> Supplier::of_worktree(const Lock& lock, const Path& worktree,
                                               const Read& tree, const Read& base) const {
  const auto matches = [&] {
    return demands_of(lock, reader_of(worktree)) == demands_of(lock, tree);
  };
  if (lock.ecosystem == Ecosystem::node) {
    if (!sys::is_folder(worktree / lock.root / "node_modules") || !matches() ||
        !has_node_packages(lock, tree, base, worktree))
      return std::nullopt;
    return node_packages_in(lock, worktree);
  }
  // Its editable install leads to that worktree, unless the tree is shown there or it is copied.
  const bool can_cover = machine_.sandbox.shows_the_host();
  for (const auto& name :
       can_cover || worktree == machine_.view.path ? virtualenv_names() : Strings{}) {
    const std::string path = join_path(lock.root, name);
    if (!snapshot::is_virtualenv(worktree / path) || !matches() ||
        !has_python_packages(
            compared(requirements_of(lock, tree), requirements_of(lock, base), false),
            worktree / path))
      continue;
    Installed installed = python_packages_in(lock, worktree / path);
    installed.worktree = worktree;
    return installed;
  }
  return std::nullopt;
}

std::optional<Installed> Supplier::choose(const Lock& lock, const TreeId& id,
                                          const projects::TreeReader& files) const {
  const projects::TreeReader base_files = finder_->read(machine_.base);
  const Read tree = reader_of(files);
  const Read base = reader_of(base_files);
  const bool is_shared = lock.ecosystem == Ecosystem::go || lock.ecosystem == Ecosystem::cargo;
  const snapshot::Dependency* lent = is_shared ? nullptr : lent_for(lock);
  const Path checkout = lent == nullptr ? machine_.view.path : checkout_of(*lent);
  const Read disk = reader_of(checkout);
  const auto is_unchanged = [&](const std::string& file) {
    return tree(file) == base(file) && tree(file) == disk(file);
  };
  if (std::ranges::all_of(lock.files, is_unchanged)) return std::nullopt;
  const std::string demands = demands_of(lock, tree);
  const bool is_as_on_disk = demands == demands_of(lock, disk);
  if ((is_as_on_disk && demands == demands_of(lock, base)) || !is_well_formed(lock, tree))
    return std::nullopt;
  if (lock.ecosystem == Ecosystem::node &&
      (demands.empty() || (is_as_on_disk && has_node_packages(lock, tree, base, checkout))))
    return std::nullopt;
  for (const auto& worktree : is_shared ? Strings{} : machine_.worktrees) {
    if (auto installed = of_worktree(lock, worktree, tree, base)) return installed;
  }

  Order order{.lock = lock, .tree = &files, .lender = checkout};
  if (lock.ecosystem == Ecosystem::python) {
    order.known = compared(requirements_of(lock, base), requirements_of(lock, disk), true);
    const auto python = lent == nullptr ? sys::which("python3", machine_.sandbox.env)
                                        : std::optional(lent->source / "bin/python");
    if (!python || order.known == requirements_of(lock, tree)) return std::nullopt;
    order.lender = *python;
  }
  return install(std::move(order), id, demands);
}

Installed Supplier::install(Order order, const TreeId& tree, const std::string& demands) const {
  const Lock& lock = order.lock;
  const bool is_python = lock.ecosystem == Ecosystem::python;
  Strings identity{lock.files.front(), demands, join(order.known, "\n")};
  if (is_python) append(identity, Strings{order.lender, state_of_packages(order.lender)});
  const Path installs = sys::cache_folder() / "environments";
  const Path& folder = order.folder = installs / sys::short_hash(git::null_terminated(identity));
  const Path mark = folder.string() + ".used";
  const auto held = sys::FileLock::wait_for(folder.string() + ".lock");
  if (!sys::is_file(mark) || !sys::is_folder(folder)) {
    sweep_old_installs(installs);
    sys::remove_tree(mark);
    sys::recreate_folder(folder);
    sys::Sandbox sandbox = machine_.sandbox;
    if (const Path lent = order.lender.parent_path().parent_path();
        is_python && snapshot::is_virtualenv(lent))
      sandbox.share(lent, lent, sys::Mount::Kind::read_only);
    const Workplace place(machine_.store, tree, machine_.base, order, std::move(sandbox));
    if (lock.ecosystem == Ecosystem::node) {
      install_node_packages(order, place);
    } else {
      is_python ? install_python_packages(order, place) : download_modules(order, place);
    }
    sys::remove_tree(folder / "cache");
  }
  sys::write_file(mark, "");
  if (lock.ecosystem == Ecosystem::node) return node_packages_in(lock, folder / "tree");
  if (!is_python) return modules_in(lock, folder);
  Installed installed = python_packages_in(lock, folder / "venv");
  installed.shown = {folder};
  installed.sources = new_python_members(order);
  return installed;
}

std::vector<Installed> Supplier::packages_for(const TreeId& tree, const Strings& roots) const {
  std::vector<Installed> all = users_own();
  const projects::TreeReader files = finder_->read(tree);
  for (const auto& lock : locks_in(files)) {
    const auto is_served = [&](const std::string& root) { return is_within(root, lock.root); };
    if (std::ranges::none_of(roots, is_served)) continue;
    if (auto installed = choose(lock, tree, files)) all.push_back(std::move(*installed));
  }
  std::ranges::stable_sort(
      all, {}, [](const Installed& each) { return each.root == "." ? 0 : each.root.size(); });
  return all;
}

}  // namespace handoff::packages
