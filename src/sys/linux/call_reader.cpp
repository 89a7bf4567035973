#include "sys/linux/call_reader.hpp"

#include <fcntl.h>
#include <linux/io_uring.h>
#include <netinet/in.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/xattr.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>

namespace handoff::sys {
namespace {

using Use = WatchedCall::Use;

std::string in_proc(pid_t pid, const std::string& entry) {
  return "/proc/" + std::to_string(pid) + "/" + entry;
}

template <typename T>
T value_from(const std::string& bytes) {
  T value{};
  std::memcpy(&value, bytes.data(), std::min(bytes.size(), sizeof value));
  return value;
}

bool gives_privileges(const PathRecorder::Found& program) {
  return (program.mode & (S_ISUID | S_ISGID)) != 0 ||
         getxattr(program.path.c_str(), "security.capability", nullptr, 0) > 0;
}

bool is_internet(std::uint64_t family) { return family == AF_INET || family == AF_INET6; }

}  // namespace

void CallReader::read(pid_t pid, ProcessState& process) {
  __ptrace_syscall_info info{};
  if (ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof info, &info) < 0) {
    if (errno != ESRCH) log_->note_gap();  // one that was killed meanwhile reads nothing
    return;
  }
  if (info.seccomp.ret_data >= watched_calls().size()) return log_->note_gap();
  Stop call{pid, &process, watched_calls()[info.seccomp.ret_data], {}};
  std::ranges::copy(info.seccomp.args, call.arguments.begin());
  if (process.launches_left > 0 && call.form.use == Use::run) --process.launches_left;
  if (process.launches_left > 0) return;
  switch (call.form.use) {
    case Use::connect:
    case Use::bind:
      return read_address(call);
    case Use::datagram:
      if (is_internet(call.argument(0)))
        log_->add({Access::Kind::connect, true, process.scope, ""});
      return;
    case Use::ring:
      return read_ring(call);
    case Use::unknown:
      return log_->note_gap();
    case Use::debug:
      return log_->note_hindrance();
    default:
      return read_paths(call);
  }
}

void CallReader::read_paths(const Stop& call) {
  const std::optional<std::string> path = path_of(call);
  if (!path) return;
  if (path->starts_with(scope_mark)) {
    call.process->scope = path->substr(scope_mark.size());
    return;
  }
  if (*path == restart_mark) return paths_.forget();
  const Use use = call.form.use;
  if (use == Use::open || use == Use::open_how) return read_open(call, *path);
  if (use == Use::run) return read_run(call, *path, 0);
  if (use == Use::probe) record(call, Access::Kind::probe, *path);
  if (use == Use::look) record(call, Access::Kind::look, *path);
  if (use == Use::list) record(call, Access::Kind::list, *path);
  if (use == Use::write || use == Use::symlink) record(call, Access::Kind::write, *path, false);
  bool redirects = use == Use::symlink;
  if (use == Use::link || use == Use::rename) {
    const mode_t moved = record(call, Access::Kind::move, *path, false).mode;
    redirects = S_ISDIR(moved) || S_ISLNK(moved);
    if (use == Use::rename) record(call, Access::Kind::write, *path, false);
    if (const auto other = path_of(call, call.form.folder == WatchedCall::none ? 1 : 2))
      record(call, Access::Kind::write, *other, false);
  }
  if (redirects) paths_.forget();
}

void CallReader::read_open(const Stop& call, const std::string& path) {
  std::uint64_t flags = call.argument(call.form.path + 1);
  if (call.form.use == Use::open_how)
    flags = value_from<std::uint64_t>(bytes_at(call.pid, flags, sizeof flags));
  if ((flags & (O_TRUNC | O_EXCL)) == 0) record(call, Access::Kind::read, path);
  if ((flags & (O_ACCMODE | O_CREAT | O_TRUNC | O_EXCL)) != 0)
    record(call, Access::Kind::write, path);
}

/// The kernel reads a script's interpreter with no call of its own.
void CallReader::read_run(const Stop& call, const std::string& path, int depth) {
  constexpr int most_interpreters = 4;
  const PathRecorder::Found program = record(call, Access::Kind::read, path);
  if (!S_ISREG(program.mode)) return;
  if (!is_confined_ && gives_privileges(program)) log_->note_hindrance();
  const std::string start = paths_.first_bytes(program);
  const std::size_t name = start.find_first_not_of(" \t", 2);
  if (!start.starts_with("#!") || name == std::string::npos || depth == most_interpreters) return;
  const std::string interpreter = start.substr(name, start.find_first_of(" \t\n", name) - name);
  if (const auto found = absolute(call.pid, AT_FDCWD, interpreter))
    read_run(call, *found, depth + 1);
}

void CallReader::read_address(const Stop& call) {
  const std::string bytes = bytes_at(call.pid, call.argument(1),
                                     std::min<std::size_t>(call.argument(2), sizeof(sockaddr_un)));
  const auto address = value_from<sockaddr_in>(bytes);  // IPv6 has its port in the same place
  const bool binds = call.form.use == Use::bind;
  if (is_internet(address.sin_family)) {
    if (!binds || address.sin_port != 0)
      log_->add({Access::Kind::connect, true, call.process->scope, ""});
    return;
  }
  constexpr std::size_t start = offsetof(sockaddr_un, sun_path);
  if (address.sin_family != AF_UNIX || bytes.size() <= start) return;
  const std::string name = bytes.substr(start, bytes.find('\0', start) - start);
  if (name.empty())
    return log_->add({Access::Kind::connect, true, call.process->scope, ""});  // abstract
  if (const auto path = absolute(call.pid, AT_FDCWD, name))
    record(call, binds ? Access::Kind::write : Access::Kind::connect, *path);
}

/// Node always makes a ring for its event loop. It works on files only through one that is polled.
void CallReader::read_ring(const Stop& call) const {
  const auto asked =
      value_from<io_uring_params>(bytes_at(call.pid, call.argument(1), sizeof(io_uring_params)));
  if ((asked.flags & IORING_SETUP_SQPOLL) != 0 ||
      !link_target(AT_FDCWD, in_proc(call.pid, "exe")).ends_with("/node"))
    log_->note_gap();
}

std::optional<std::string> CallReader::path_of(const Stop& call, int shift) const {
  constexpr std::size_t usual_size = 256;
  const WatchedCall& form = call.form;
  std::string path;
  if (form.path != WatchedCall::none) {
    const std::uint64_t address = call.argument(form.path + shift);
    path = bytes_at(call.pid, address, usual_size);
    if (path.size() == usual_size && path.find('\0') == std::string::npos)
      path = bytes_at(call.pid, address, PATH_MAX);
    path.erase(std::min(path.find('\0'), path.size()));
    if (path.empty()) return std::nullopt;
  }
  const int folder = form.folder == WatchedCall::none
                         ? AT_FDCWD
                         : static_cast<int>(call.argument(form.folder + shift));
  return absolute(call.pid, folder, std::move(path));
}

std::optional<std::string> CallReader::absolute(pid_t pid, int folder, std::string path) const {
  if (path.starts_with('/')) return path;
  const std::string start = link_target(
      AT_FDCWD, in_proc(pid, folder == AT_FDCWD ? "cwd" : "fd/" + std::to_string(folder)));
  if (start.empty() && errno != ENOENT) log_->note_gap();
  return start.starts_with('/') ? std::optional(start + "/" + path) : std::nullopt;
}

std::string CallReader::bytes_at(pid_t pid, std::uint64_t address, std::size_t size) const {
  std::string bytes(size, '\0');
  const iovec ours{bytes.data(), size};
  // NOLINTNEXTLINE(*-reinterpret-cast, performance-no-int-to-ptr): it is another process's
  const iovec theirs{reinterpret_cast<void*>(address), size};
  const ssize_t got = process_vm_readv(pid, &ours, 1, &theirs, 1, 0);
  if (got < 0 && errno != EFAULT && errno != ESRCH) log_->note_gap();
  bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
  return bytes;
}

PathRecorder::Found CallReader::record(const Stop& call, Access::Kind kind, const std::string& path,
                                       bool follows_link) {
  return paths_.record(call.pid, call.process->scope, kind, path, follows_link);
}

}  // namespace handoff::sys
