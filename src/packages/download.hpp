#pragma once

#include "packages/installed.hpp"
#include "packages/lock.hpp"
#include "sys/scratch.hpp"

namespace handoff::packages {

/// What to install for, and where.
struct Order {
  Lock lock;
  const projects::TreeReader* tree = nullptr;
  Strings known;  ///< for Python: the requirements that `lender` has been installed for
  Path lender;    ///< the user's own packages: a checkout for node, an interpreter for Python
  Path folder;    ///< in the cache, and empty
};

/// A copy of a tree in which a package manager can work, and can write nothing that lasts but the
/// order's folder. The settings that would make it run the tree's own code are the base's.
class Workplace {
 public:
  /// `sandbox` is the one that tests get.
  Workplace(const git::Store& store, const TreeId& tree, const TreeId& base, const Order& order,
            sys::Sandbox sandbox);

  /// The lock's root in the copy.
  [[nodiscard]] Path root() const { return files() / order_->lock.root; }
  [[nodiscard]] Path files() const { return order_->folder / "tree"; }
  [[nodiscard]] const sys::Environment& env() const { return sandbox_.env; }
  [[nodiscard]] bool can_be_offline() const { return sandbox_.isolation != sys::Isolation::off; }

  [[nodiscard]] sys::Exit offline(const std::string& script,
                                  const sys::Environment& env = {}) const;
  [[nodiscard]] sys::Exit try_online(const std::string& script,
                                     const sys::Environment& env = {}) const;
  /// Throws EnvironmentError if it fails.
  void online(const std::string& script, const sys::Environment& env = {}) const;

 private:
  [[nodiscard]] sys::Exit run(const std::string& script, const sys::Environment& env,
                              bool network) const;

  const Order* order_;
  sys::Sandbox sandbox_;
  std::optional<sys::ScratchFolder> home_;
};

/// Makes `home` one for cargo, with the user's settings and none of their downloads.
void make_cargo_home(const Path& home, const sys::Environment& env);

/// npm runs the `prepare` script of a linked folder even when it is told to run none.
void remove_scripts(const Order& order, const Path& files);

/// Each fills the order's folder, and then says how tests are to use it, now or in a later command.
void install_node_packages(const Order& order, const Workplace& place);
Installed node_packages_in(const Lock& lock, const Path& checkout);
void install_python_packages(const Order& order, const Workplace& place);
Installed python_packages_in(const Lock& lock, const Path& virtualenv);
Strings new_python_members(const Order& order);
void download_modules(const Order& order, const Workplace& place);
Installed modules_in(const Lock& lock, const Path& folder);

/// Whether a checkout has each package that the tree's manifests name, and where they differ from
/// the base's, in a version that fits.
bool has_node_packages(const Lock& lock, const Read& tree, const Read& base, const Path& checkout);
bool has_python_packages(const Strings& requirements, const Path& virtualenv);

}  // namespace handoff::packages
