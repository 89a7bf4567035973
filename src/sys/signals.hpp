#pragma once

namespace handoff::sys {

/// Makes SIGINT, SIGTERM and SIGHUP requests to stop, which every wait honours by throwing
/// Interrupted. A second signal ends the process at once.
void catch_signals();
/// The signal that was caught, or 0.
int caught_signal();
void throw_if_interrupted();

}  // namespace handoff::sys
