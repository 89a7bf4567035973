#include "sys/linux/path_recorder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

namespace handoff::sys {
namespace {

constexpr int most_links = 40;

const char* from_root(const std::string& path) { return path.size() > 1 ? path.c_str() + 1 : "."; }

std::string take_name(std::string& rest) {
  const std::size_t end = rest.find('/');
  std::string name = rest.substr(0, end);
  rest.erase(0, std::min(rest.find_first_not_of('/', std::min(end, rest.size())), rest.size()));
  return name;
}

/// Whether a path in /proc leads out of it again, as `self/cwd/x` does.
bool leaves_proc(const std::string& rest) {
  const std::size_t descriptor = rest.find("/fd/");
  return rest.find("/cwd/") != std::string::npos || rest.find("/root/") != std::string::npos ||
         (descriptor != std::string::npos && rest.find('/', descriptor + 4) != std::string::npos);
}

}  // namespace

std::string link_target(int folder, const std::string& path) {
  std::array<char, PATH_MAX> text;  // NOLINT(*-member-init): readlinkat fills it
  const ssize_t size = readlinkat(folder, path.c_str(), text.data(), text.size());
  return {text.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

PathRecorder::Found PathRecorder::record(pid_t pid, const std::string& scope, Access::Kind kind,
                                         const std::string& path, bool follows_link) {
  if (!logged_.insert(static_cast<char>(kind) + scope + '\0' + path).second) return {};
  if (!root_) {
    const std::string root = "/proc/" + std::to_string(pid) + "/root";
    root_ = Descriptor(open(root.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (!root_) log_->note_gap();
  }
  Found found = walk(scope, path, follows_link);
  if (found.path.empty()) return found;
  const bool is_folder = S_ISDIR(found.mode);
  if (kind == Access::Kind::move && !is_folder) kind = Access::Kind::read;
  if (is_folder && (kind == Access::Kind::read || kind == Access::Kind::look))
    kind = Access::Kind::probe;
  // `mkdir -p` changes no folder that is there, and one that is removed was empty.
  if (is_folder && kind == Access::Kind::write) kind = Access::Kind::probe;
  log_->add({kind, found.mode != 0, scope, found.path});
  return found;
}

PathRecorder::Found PathRecorder::walk(const std::string& scope, std::string rest,
                                       bool follows_link) {
  std::string path;
  for (int links = 0; !rest.empty();) {
    const std::string name = take_name(rest);
    if (name == "..") path.erase(std::min(path.rfind('/'), path.size()));
    if (name.empty() || name == "." || name == "..") continue;
    const std::size_t parent_size = path.size();
    path.append("/").append(name);
    if (path == "/proc" && leaves_proc(rest)) log_->note_gap();
    if (path == "/proc" || path == "/dev" || path == "/sys") return {};
    if (!rest.empty() && folders_.contains(path)) continue;

    struct stat status{};
    if (fstatat(root_.get(), from_root(path), &status, AT_SYMLINK_NOFOLLOW) != 0)
      status.st_mode = 0;
    if (S_ISLNK(status.st_mode) && (follows_link || !rest.empty()) && ++links < most_links) {
      log_->add({Access::Kind::read, true, scope, path});
      const std::string target = link_target(root_.get(), from_root(path));
      path.erase(target.starts_with('/') ? 0 : parent_size);
      rest.insert(0, rest.empty() ? target : target + "/");
    } else if (rest.empty()) {
      return {path, status.st_mode};
    } else if (S_ISDIR(status.st_mode)) {
      folders_.insert(path);
    } else {
      log_->add({Access::Kind::probe, status.st_mode != 0, scope, path});
      return {};
    }
  }
  return {path.empty() ? "/" : path, S_IFDIR};
}

std::string PathRecorder::first_bytes(const Found& file) const {
  constexpr std::size_t as_the_kernel_reads = 256;
  const Descriptor opened(openat(root_.get(), from_root(file.path), O_RDONLY | O_CLOEXEC));
  std::string bytes(as_the_kernel_reads, '\0');
  const ssize_t size = opened ? read(opened.get(), bytes.data(), bytes.size()) : 0;
  bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  return bytes;
}

void PathRecorder::forget() {
  logged_.clear();
  folders_.clear();
}

}  // namespace handoff::sys
