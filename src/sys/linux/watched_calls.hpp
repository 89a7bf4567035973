#pragma once

#include <cstdint>
#include <span>

/// The system calls at which an observed process stops. All others run at full speed.
namespace handoff::sys {

struct WatchedCall {
  enum class Use : std::uint8_t {
    probe,
    look,
    open,      ///< its flags follow the path
    open_how,  ///< a structure that begins with the flags does
    run,
    list,
    write,
    symlink,
    link,      ///< the second path follows the first, in the same form
    rename,    ///< likewise
    connect,   ///< `path` is the address
    bind,      ///< likewise
    datagram,  ///< a socket that can send without connecting
    ring,      ///< io_uring, which works on files without system calls
    unknown,   ///< paths mean something else after it, or it needs none
    debug,     ///< it fails under a tracer
  };
  static constexpr int none = -1;

  long number = 0;
  Use use = Use::unknown;
  int path = none;    ///< which argument it is
  int folder = none;  ///< the descriptor at which the path starts
  /// It is watched only where the bits `mask` of this argument are `value`.
  int flags = none;
  std::uint32_t mask = 0;
  std::uint32_t value = 0;
};

/// A stop comes with the index of its call here. One beyond them is a call of another architecture.
std::span<const WatchedCall> watched_calls();
/// For this process and all its descendants, which need a tracer from then on. False if it cannot.
bool stop_at_watched_calls();

}  // namespace handoff::sys
