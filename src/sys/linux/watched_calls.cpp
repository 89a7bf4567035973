#include "sys/linux/watched_calls.hpp"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstddef>
#include <vector>

namespace handoff::sys {
namespace {

using Use = WatchedCall::Use;
constexpr int no = WatchedCall::none;

#ifdef __x86_64__
constexpr std::uint32_t own_architecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t own_architecture = AUDIT_ARCH_AARCH64;
#else
constexpr std::uint32_t own_architecture = 0;
#endif

constexpr long fchmodat2_number = 452;  // newer than some headers
constexpr std::uint32_t socket_type_bits = 0xF;

constexpr auto calls = std::to_array<WatchedCall>({
    {SYS_openat, Use::open, 1, 0},
    // With AT_EMPTY_PATH these are fstat, of a file that was seen when it was opened.
    {SYS_newfstatat, Use::look, 1, 0, 3, AT_EMPTY_PATH, 0},
    {SYS_statx, Use::look, 1, 0, 2, AT_EMPTY_PATH, 0},
    {SYS_getdents64, Use::list, no, 0},
    {SYS_openat2, Use::open_how, 1, 0},
    {SYS_faccessat, Use::probe, 1, 0},
    {SYS_faccessat2, Use::probe, 1, 0},
    {SYS_readlinkat, Use::probe, 1, 0},
    {SYS_chdir, Use::probe, 0},
    {SYS_statfs, Use::probe, 0},
    {SYS_utimensat, Use::probe, 1, 0},
    {SYS_inotify_add_watch, Use::probe, 1},
    {SYS_getxattr, Use::look, 0},
    {SYS_lgetxattr, Use::look, 0},
    {SYS_execve, Use::run, 0},
    {SYS_execveat, Use::run, 1, 0},
    {SYS_mkdirat, Use::write, 1, 0},
    {SYS_mknodat, Use::write, 1, 0},
    {SYS_unlinkat, Use::write, 1, 0},
    {SYS_fchmodat, Use::write, 1, 0},
    {fchmodat2_number, Use::write, 1, 0},
    {SYS_truncate, Use::write, 0},
    {SYS_symlinkat, Use::symlink, 2, 1},
    {SYS_linkat, Use::link, 1, 0},
    {SYS_renameat, Use::rename, 1, 0},
    {SYS_renameat2, Use::rename, 1, 0},
    {SYS_connect, Use::connect, 1},
    {SYS_bind, Use::bind, 1},
    {SYS_socket, Use::datagram, no, no, 1, socket_type_bits, SOCK_DGRAM},
    {SYS_socket, Use::datagram, no, no, 1, socket_type_bits, SOCK_RAW},
    {SYS_io_uring_setup, Use::ring},
    {SYS_chroot, Use::unknown},
    {SYS_pivot_root, Use::unknown},
    {SYS_mount, Use::unknown},
    {SYS_move_mount, Use::unknown},
    {SYS_setns, Use::unknown},
    {SYS_open_by_handle_at, Use::unknown},
    {SYS_ptrace, Use::debug},
    // LeakSanitizer's helper, which would be left with the filter and no tracer.
    {SYS_clone, Use::debug, no, no, 0, CLONE_UNTRACED, CLONE_UNTRACED},
#ifdef __x86_64__
    {SYS_open, Use::open, 0},
    {SYS_creat, Use::write, 0},
    {SYS_stat, Use::look, 0},
    {SYS_lstat, Use::look, 0},
    {SYS_getdents, Use::list, no, 0},
    {SYS_access, Use::probe, 0},
    {SYS_readlink, Use::probe, 0},
    {SYS_mkdir, Use::write, 0},
    {SYS_mknod, Use::write, 0},
    {SYS_rmdir, Use::write, 0},
    {SYS_unlink, Use::write, 0},
    {SYS_chmod, Use::write, 0},
    {SYS_symlink, Use::symlink, 1},
    {SYS_link, Use::link, 0},
    {SYS_rename, Use::rename, 0},
#endif
});

sock_filter load_word(std::size_t offset) {
  return {BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<std::uint32_t>(offset)};
}

sock_filter unless_equal_skip(long value, std::uint8_t count) {
  return {BPF_JMP | BPF_JEQ | BPF_K, 0, count, static_cast<std::uint32_t>(value)};
}

sock_filter stop_with(std::size_t index) {
  return {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_TRACE | static_cast<std::uint32_t>(index)};
}

std::vector<sock_filter> filter_program() {
  const sock_filter load_number = load_word(offsetof(seccomp_data, nr));
  std::vector<sock_filter> program{load_word(offsetof(seccomp_data, arch)),
                                   {BPF_JMP | BPF_JEQ | BPF_K, 1, 0, own_architecture},
                                   stop_with(calls.size()),
                                   load_number};
  for (std::size_t index = 0; index < calls.size(); ++index) {
    const WatchedCall& call = calls.at(index);
    if (call.flags == no) {
      program.insert(program.end(), {unless_equal_skip(call.number, 1), stop_with(index)});
      continue;
    }
    const std::size_t argument = offsetof(seccomp_data, args) +
                                 (static_cast<std::size_t>(call.flags) * sizeof(std::uint64_t));
    program.insert(program.end(), {unless_equal_skip(call.number, 5),
                                   load_word(argument),
                                   {BPF_ALU | BPF_AND | BPF_K, 0, 0, call.mask},
                                   unless_equal_skip(call.value, 1),
                                   stop_with(index),
                                   load_number});
  }
  program.push_back({BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW});
  return program;
}

}  // namespace

std::span<const WatchedCall> watched_calls() { return calls; }

bool stop_at_watched_calls() {
  std::vector<sock_filter> program = filter_program();
  const sock_fprog filter{static_cast<unsigned short>(program.size()), program.data()};
  // It guards nothing, so it need not slow the processor down as a sandbox's filter does.
  return own_architecture != 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter) ==
             0;
}

}  // namespace handoff::sys
