#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/settings.hpp"
#include "sys/files.hpp"

/// What a user can add without a rebuild, in ~/.config/handoff: agents, prompts and prices.
namespace handoff::config {

Path user_folder();

Strings preset_names();
/// `name` is a file's path, or a preset of the user's, or one of ours.
std::optional<AgentPreset> find_preset(const std::string& name);

std::map<std::string, Price> user_prices();

/// A text file as people save it.
std::string read_text(const Path& file);

}  // namespace handoff::config
