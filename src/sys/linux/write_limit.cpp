#include "sys/write_limit.hpp"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace handoff::sys {
namespace {

// Debian 12's headers end at version 2.
constexpr std::uint64_t truncate_right = std::uint64_t{1} << 14U;
constexpr std::uint64_t rights_to_files = LANDLOCK_ACCESS_FS_WRITE_FILE | truncate_right;
constexpr std::uint64_t rights_to_folders =
    LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_CHAR |
    LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SOCK |
    LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_MAKE_SYM |
    LANDLOCK_ACCESS_FS_REFER;

long landlock_version() {
  return syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

}  // namespace

// Version 1 refuses every move from one folder to another, which would fail sound tests.
bool can_limit_writes() { return landlock_version() >= 2; }

bool limit_writes(const std::vector<Path>& writable) noexcept {
  const std::uint64_t handled =
      (rights_to_files | rights_to_folders) & ~(landlock_version() < 3 ? truncate_right : 0);
  const landlock_ruleset_attr attributes{.handled_access_fs = handled};
  const Descriptor rules(
      static_cast<int>(syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0)));
  if (!rules) return false;
  for (const auto& path : writable) {
    const Descriptor place(open(path.c_str(), O_PATH | O_CLOEXEC));
    struct stat status{};
    if (!place || fstat(place.get(), &status) != 0) continue;
    const landlock_path_beneath_attr rule{
        .allowed_access = S_ISDIR(status.st_mode) ? handled : handled & rights_to_files,
        .parent_fd = place.get()};
    if (syscall(SYS_landlock_add_rule, rules.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0)
      return false;
  }
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(SYS_landlock_restrict_self, rules.get(), 0) == 0;
}

}  // namespace handoff::sys
