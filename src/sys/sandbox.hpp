#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sys/process.hpp"

namespace handoff::sys {

enum class Isolation : std::uint8_t { off, bubblewrap, container };

std::string_view to_string(Isolation isolation);

struct Mount {
  enum class Kind : std::uint8_t {
    read_only,
    writable,
    disposable,  ///< can be written, but the writes are dropped; read-only without overlayfs
    empty,       ///< a new, private folder
    layered,     ///< can be written, and the writes are kept in `changes`; see can_layer
    link,        ///< a symbolic link to `source`
  };
  Kind kind = Kind::read_only;
  Path source;
  Path target;
  Path changes;
};

/// What a command can see and reach. A value: copy it and add the mounts of one command.
struct Sandbox {
  Isolation isolation = Isolation::off;
  std::vector<Mount> mounts;  ///< a later one lies over an earlier one; see also write_guard.hpp
  std::vector<Path> hidden;   ///< stay covered, whatever is revealed around them
  Environment env;
  bool network = false;
  /// The private network to join, in place of a new one for each command.
  std::vector<int> namespaces;
  std::optional<unsigned> user;  ///< the id that commands seem to have, in place of ours
  std::string engine;            ///< podman or docker, for a container
  std::string image;

  [[nodiscard]] bool has_private_network() const { return isolation != Isolation::off && !network; }

  /// Whether commands can have an observation.
  [[nodiscard]] bool can_be_observed() const;

  /// Whether this machine's own files are shown where they are, so that no folder can be added.
  [[nodiscard]] bool shows_the_host() const {
    return !mounts.empty() && mounts.front().target == "/";
  }

  /// Shows `source` at `target`, and returns where commands will find it: without isolation, that
  /// is `source` itself.
  Path share(const Path& source, const Path& target, Mount::Kind kind = Mount::Kind::writable);

  /// Runs a command inside. Its folder is a path inside, and its `env` is its whole environment.
  /// A sandbox that cannot be set up is an EnvironmentError, never the command's failure.
  [[nodiscard]] Exit run(Command command, const Watch& watch = {}) const;
  /// What `run` starts, for a command that is started in another way.
  [[nodiscard]] Command confined(Command command) const;
};

/// Why bubblewrap cannot run here, or "" if it can.
const std::string& bubblewrap_problem();
std::string bubblewrap_remedy();
/// Whether `folder` can be mounted as disposable rather than read-only.
bool can_overlay(const Path& folder);
/// Whether this layered mount works. It makes the folders that it needs.
bool can_layer(const Mount& mount);

}  // namespace handoff::sys
