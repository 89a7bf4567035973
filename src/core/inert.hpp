#pragma once

#include <string>
#include <string_view>

/// Keeping text from acting as a command to whatever displays it.
namespace handoff {

/// Writes as `\u202e` each character beyond ASCII that controls a terminal, reorders text or hides
/// in it. A byte that is not UTF-8 becomes U+FFFD.
std::string escape_invisible(std::string_view text);

/// Breaks with a backslash what GitHub, Azure, TeamCity or GitLab would obey in a job's log.
std::string inert_in_logs(std::string_view text);

/// Does both for JSON text, with escapes that leave its value as it is.
std::string inert_json(std::string_view json);

}  // namespace handoff
