#include "sys/scratch.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <mutex>

#include "sys/environment.hpp"
#include "sys/error.hpp"
#include "sys/privacy.hpp"

namespace handoff::sys {
namespace {

void remove_quietly(const Path& folder) noexcept {
  try {
    remove_tree(folder);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a later sweep tries again
  }
}

void sweep_abandoned(const Path& parent) {
  for (const auto& entry : fs::directory_iterator(parent)) {
    const Path lock = entry.path() / "lock";
    if (is_file(lock) && FileLock::try_to_take(lock)) remove_quietly(entry.path());
  }
}

}  // namespace

Path cache_folder() {
  Path folder = variable("HANDOFF_CACHE_DIR");
  if (folder.empty()) {
    const Path xdg = variable("XDG_CACHE_HOME");
    const Path home = variable("HOME");
    if (xdg.is_absolute()) {
      folder = xdg / "handoff";
    } else if (home.is_absolute()) {
      folder = home / ".cache/handoff";
    } else {
      throw EnvironmentError("HOME is not set, so there is no cache folder",
                             "Set HOME or HANDOFF_CACHE_DIR.");
    }
  }
  constexpr auto marker = ".handoff-cache";
  std::error_code failure;
  fs::create_directories(folder, failure);
  // Another user's folder cannot be made private. And what lies in the cache gets deleted, so a
  // folder that holds other things cannot be it.
  if (struct stat status{}; stat(folder.c_str(), &status) == 0 && status.st_uid != geteuid()) {
    folder /= "handoff-cache-" + std::to_string(geteuid());
  } else if (!fs::is_empty(folder, failure) && !path_exists(folder / marker)) {
    folder /= "handoff-cache";
  }
  fs::create_directories(folder, failure);
  if (failure || access(folder.c_str(), W_OK) != 0) {
    throw EnvironmentError("cannot write to the cache folder " + folder.string(),
                           "Set HANDOFF_CACHE_DIR to a folder that you can write to.");
  }
  make_private_folder(folder);
  if (!path_exists(folder / marker)) std::ofstream(folder / marker).close();
  // CI often keeps caches inside the checkout, where they would become a part of the judged tree.
  if (!path_exists(folder / ".gitignore")) write_file(folder / ".gitignore", "*\n");
  return fs::canonical(folder);
}

ScratchFolder::ScratchFolder() {
  const Path parent = cache_folder() / "scratch";
  // Held so that no sweep meets a folder between its making and its locking.
  const FileLock guard = FileLock::wait_for(parent / "lock");
  static std::once_flag swept;
  std::call_once(swept, sweep_abandoned, parent);

  std::string name = (parent / "XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw_errno("cannot make a folder in " + parent.string());
  lock_ = FileLock::wait_for(Path(name) / "lock");
  path_ = Path(name) / "files";
  fs::create_directory(path_);
}

std::optional<FileLock> ScratchFolder::keep_others_out() {
  const Path parent = cache_folder() / "scratch";
  FileLock guard = FileLock::wait_for(parent / "lock");
  sweep_abandoned(parent);
  for (const auto& entry : fs::directory_iterator(parent)) {
    if (is_file(entry.path() / "lock")) return std::nullopt;
  }
  return guard;
}

ScratchFolder::~ScratchFolder() {
  remove_quietly(path_);
  remove_quietly(path_.parent_path());
}

}  // namespace handoff::sys
