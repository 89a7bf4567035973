#pragma once

#include <span>
#include <string>
#include <string_view>

/// Paths inside a git tree: relative, with forward slashes. "." is the whole tree.
namespace handoff {

/// Git holds no empty folder, so a task's get a file of this name.
inline constexpr auto empty_folder_mark = ".handoff-empty";

/// Drops "./", doubled and trailing slashes, and turns backslashes into slashes.
std::string normalize_path(std::string_view path);
bool leaves_tree(std::string_view normalized_path);
std::string parent_of(std::string_view path);
std::string file_name_of(std::string_view path);
std::string join_path(std::string_view folder, std::string_view path);
bool is_within(std::string_view path, std::string_view folder);
/// Whether git would take `location` as a URL rather than a path.
bool is_url(std::string_view location);

/// Whether `pattern`, a file, folder or glob, names `path` or a folder above it.
/// `*` and `?` stay within one component; `**` spans any number of them.
bool covers(std::string_view pattern, std::string_view path);
bool any_covers(std::span<const std::string> patterns, std::string_view path);

}  // namespace handoff
