#include "agents/installation.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "sys/error.hpp"
#include "sys/programs.hpp"

namespace handoff::agents {
namespace {

bool is_interpreter(const std::string& program) {
  const std::string name = file_name_of(program);
  return name.starts_with("python") ||
         has(Strings{"sh", "bash", "dash", "node", "perl", "ruby", "."}, name);
}

}  // namespace

std::vector<Path> installation_of(const AgentPreset& preset) {
  if (!preset.program.empty() && !sys::which(preset.program)) {
    throw EnvironmentError(
        "the agent's program, " + preset.program + ", is not on PATH",
        preset.install.empty() ? "Install it." : "Install it: " + preset.install);
  }
  const std::string program = preset.program.empty() ? program_of(preset.command) : preset.program;
  std::vector<Path> paths = sys::installation_of(program, sys::inherited_environment());
  if (is_interpreter(program)) {
    const Strings words = shell_words(preset.command);
    auto script = std::ranges::find(words, program);
    script = std::find_if(script == words.end() ? script : script + 1, words.end(),
                          [](const auto& word) { return !word.starts_with('-'); });
    if (script != words.end() && script->starts_with('/') && sys::is_file(*script))
      paths.emplace_back(*script);
  }
  paths.insert(paths.end(), preset.expose.begin(), preset.expose.end());
  return paths;
}

}  // namespace handoff::agents
