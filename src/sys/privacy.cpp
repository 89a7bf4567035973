#include "sys/privacy.hpp"

namespace handoff::sys {

void make_private_folder(const Path& folder) {
  constexpr fs::perms theirs = fs::perms::group_all | fs::perms::others_all;
  fs::create_directories(folder);
  std::error_code has_no_modes;  // as on a disk that Windows shares
  if ((fs::status(folder).permissions() & theirs) != fs::perms::none)
    fs::permissions(folder, theirs, fs::perm_options::remove, has_no_modes);
}

}  // namespace handoff::sys
