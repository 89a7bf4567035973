#pragma once

#include <optional>
#include <string>

#include "core/outcome.hpp"
#include "runners/run_context.hpp"

namespace handoff::runners {

/// The fault of a process that ran its tests to the end and then exited with an error. A failure
/// that it has reported accounts for any exit code, but not for death by a signal.
inline std::optional<Fault> unexplained_exit(const std::string& location, const sys::Exit& exit,
                                             bool reported_failure) {
  constexpr int signalled = 128;
  constexpr int last_signal = 64;
  const bool was_killed = exit.code > signalled && exit.code <= signalled + last_signal;
  if (exit.ending != sys::Ending::exited || exit.code == 0 || (reported_failure && !was_killed))
    return std::nullopt;
  return Fault{outside_tests(location, "exit status"), Outcome::failed,
               "The command exited with " + std::to_string(exit.code) +
                   ", and no test accounts for that.\n" + last_words(exit)};
}

}  // namespace handoff::runners
