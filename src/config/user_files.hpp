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

/// The text of a file as people save it, in UTF-8 with LF. Throws UsageError if it is too large.
std::string as_saved(std::string_view bytes, const std::string& origin);
std::string read_text(const Path& file);

}  // namespace handoff::config
