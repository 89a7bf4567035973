#include "sys/environment.hpp"

#include <unistd.h>

#include <charconv>
#include <sstream>
#include <string_view>

#include "sys/error.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): only some systems declare it

namespace handoff::sys {
namespace {

/// `uvx` puts the environment that it made for us first on PATH. Its Python has none of the user's
/// packages, and must not be taken for theirs.
bool is_only_our_environment(const Path& programs) {
  const Path prefix = programs.parent_path();
  if (!path_exists(programs / "handoff-gate") || !path_exists(prefix / "pyvenv.cfg")) return false;
  for (const auto& version : entries_of(prefix / "lib")) {
    for (const auto& entry : entries_of(version / "site-packages")) {
      const std::string name = entry.filename();
      if (name.ends_with("-info") && !name.starts_with("handoff_gate-")) return false;
    }
  }
  return true;
}

}  // namespace

const Environment& inherited_environment() {
  static const Environment inherited = [] {
    Environment all;
    for (char** entry = environ; *entry != nullptr; ++entry) {
      const std::string_view text = *entry;
      const std::size_t equals = text.find('=');
      if (equals != std::string_view::npos)
        all.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
    // From `git rev-parse --local-env-vars`, and those that receive-pack's hooks add.
    for (const char* name :
         {"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_CONFIG", "GIT_OBJECT_DIRECTORY", "GIT_DIR",
          "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_GRAFT_FILE", "GIT_INDEX_FILE",
          "GIT_NO_REPLACE_OBJECTS", "GIT_REPLACE_REF_BASE", "GIT_PREFIX", "GIT_SHALLOW_FILE",
          "GIT_INTERNAL_SUPER_PREFIX", "GIT_COMMON_DIR", "GIT_NAMESPACE", "GIT_QUARANTINE_PATH"}) {
      all.erase(name);
    }
    const std::string path = variable("PATH", all);
    if (const auto end = path.find(':');
        end != std::string::npos && is_only_our_environment(path.substr(0, end)))
      all["PATH"] = path.substr(end + 1);
    return all;
  }();
  return inherited;
}

std::string variable(const std::string& name, const Environment& from) {
  const auto found = from.find(name);
  return found == from.end() ? "" : found->second;
}

std::optional<std::uint32_t> number_variable(const std::string& name) {
  const std::string given = variable(name);
  if (given.empty()) return std::nullopt;
  std::uint32_t number = 0;
  const char* end = given.data() + given.size();
  const auto parsed = std::from_chars(given.data(), end, number);
  if (parsed.ec != std::errc() || parsed.ptr != end)
    throw UsageError(name + " cannot be '" + given + "'", "Give a whole number, with no unit.");
  return number;
}

void prepend_path(Environment& environment, const std::string& name, const std::string& entry) {
  std::string& value = environment[name];
  value = value.empty() ? entry : entry + ":" + value;
}

void override_with(Environment& environment, const Environment& changes) {
  for (const auto& [name, value] : changes) environment[name] = value;
}

std::optional<Path> which(const std::string& program, const Environment& from) {
  const auto runnable = [](const Path& path) {
    return is_file(path) && access(path.c_str(), X_OK) == 0;
  };
  if (program.find('/') != std::string::npos) {
    return runnable(program) ? std::optional<Path>(program) : std::nullopt;
  }
  std::istringstream folders(from.contains("PATH") ? from.at("PATH") : "/usr/bin:/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (folder.starts_with('/') && runnable(Path(folder) / program)) return Path(folder) / program;
  }
  return std::nullopt;
}

}  // namespace handoff::sys
