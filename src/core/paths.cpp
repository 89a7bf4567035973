#include "core/paths.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "core/text.hpp"

namespace handoff {
namespace {

/// A quick test that most paths fail, for patterns that are tried on every file of a tree.
bool has_the_plain_parts(std::string_view pattern, std::string_view path) {
  while (!pattern.empty()) {
    const std::size_t end = std::min(pattern.find_first_of("*?/[\\"), pattern.size());
    if (!contains(path, pattern.substr(0, end))) return false;
    if (end == pattern.size() || pattern[end] == '[' || pattern[end] == '\\') break;
    pattern.remove_prefix(end + 1);
  }
  return true;
}

}  // namespace

std::string normalize_path(std::string_view path) {
  const std::string slashed = replace_all(std::string(path), "\\", "/");
  Strings kept;
  for (auto& part : split(slashed, '/')) {
    if (part == ".." && !kept.empty() && kept.back() != "..") {
      kept.pop_back();
    } else if (part != ".") {
      kept.push_back(std::move(part));
    }
  }
  if (slashed.starts_with('/')) return "/" + join(kept, "/");
  return kept.empty() ? "." : join(kept, "/");
}

bool leaves_tree(std::string_view normalized_path) {
  return normalized_path.starts_with('/') || is_within(normalized_path, "..");
}

std::string parent_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "." : std::string(path.substr(0, slash));
}

std::string file_name_of(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

std::string join_path(std::string_view folder, std::string_view path) {
  return folder == "." ? std::string(path) : std::string(folder) + "/" + std::string(path);
}

bool is_within(std::string_view path, std::string_view folder) {
  return folder == "." ||
         (path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/'));
}

bool is_url(std::string_view location) {
  const std::size_t colon = location.find(':');  // also host:path, as scp writes it
  return colon != std::string::npos && colon > 1 && colon < location.find('/');
}

bool covers(std::string_view pattern, std::string_view path) {
  // Literally first: a folder may really be called "[id]".
  if (is_within(path, pattern)) return true;
  if (pattern.find_first_of("*?[") == std::string_view::npos) return false;
  if (!has_the_plain_parts(pattern, path)) return false;

  const Strings parts = split(path, '/');
  std::vector<bool> reached(parts.size() + 1);  // whether the pattern so far matches n parts
  reached[0] = true;
  for (const auto& glob : split(pattern, '/')) {
    std::vector<bool> next(reached.size());
    for (std::size_t count = 0; count < reached.size(); ++count) {
      if (glob == "**") {
        next[count] = reached[count] || (count > 0 && next[count - 1]);
      } else if (count > 0 && reached[count - 1]) {
        const std::string& part = parts[count - 1];
        next[count] = glob == part || fnmatch(glob.c_str(), part.c_str(), 0) == 0;
      }
    }
    reached = std::move(next);
  }
  return std::find(reached.begin(), reached.end(), true) != reached.end();
}

bool any_covers(std::span<const std::string> patterns, std::string_view path) {
  return std::ranges::any_of(patterns, [&](const auto& pattern) { return covers(pattern, path); });
}

}  // namespace handoff
