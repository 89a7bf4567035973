#pragma once

#include "sys/sandbox.hpp"

/// What takes the place of isolation where the machine has none. A guarded sandbox mounts nothing.
/// Its `writable` mounts list where commands may write, which the kernel enforces if it can; see
/// write_limit.hpp. Its `disposable` ones tell which copy stands in for which folder.
namespace handoff::sys {

/// It may write to devices, and to the machine's temporary folders as far as they hold nothing that
/// is `precious`.
Sandbox guarded_sandbox(Environment env, const std::vector<Path>& precious);
bool is_guarded(const Sandbox& sandbox);
/// Nothing if its writes are not limited.
std::optional<std::vector<Path>> writable_places(const Sandbox& sandbox);

/// With links resolved, as far as it exists.
Path real_path(const Path& path);
/// Whether this process could change `path`, or make it.
bool can_write(Path path);

}  // namespace handoff::sys
