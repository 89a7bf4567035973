#pragma once

#include <string>

#include "core/text.hpp"
#include "sys/files.hpp"

namespace handoff::hook {

struct Installation {
  Path file;
  std::string command;
  bool changed = false;
  std::string advice;  ///< what the user still has to do
};

/// Adds `handoff hook run` with `flags` to the settings of claude, codex or git in the current
/// repository, in place of any earlier one. All else in them stays.
Installation install_hook(const std::string& host, const Strings& flags, const Path& config);
Installation remove_hook(const std::string& host);

}  // namespace handoff::hook
