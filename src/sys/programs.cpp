#include "sys/programs.hpp"

#include <fstream>

namespace handoff::sys {
namespace {

/// The program that a script's first line names, or "".
std::string interpreter_of(const Path& file) {
  std::ifstream script(file);
  if (script.get() != '#' || script.get() != '!') return "";
  std::string word;
  script >> word;
  while (Path(word).filename() == "env" || word.starts_with('-')) {
    if (!(script >> word)) return "";
  }
  return word;
}

/// The folder that holds a file's libraries too, or else the file.
Path package_of(const Path& file) {
  Path walked;
  for (const auto& part : file) {
    walked /= part;
    if (part == "node_modules") return walked;
  }
  // A home folder has bin and lib as well, and is nobody's installation.
  const Path prefix = file.parent_path().parent_path();
  const Path home = variable("HOME");
  const bool is_prefix = file.parent_path().filename() == "bin" && is_folder(prefix / "lib") &&
                         !is_inside(home, prefix) && prefix != home / ".local" &&
                         !path_exists(prefix / ".git");
  return is_prefix ? prefix : file;
}

}  // namespace

std::vector<Path> installation_of(const std::string& program, const Environment& env) {
  std::vector<Path> paths;
  constexpr int longest_chain = 4;
  std::optional<Path> file = which(program, env);
  for (int step = 0; step < longest_chain && file && file->is_absolute(); ++step) {
    paths.insert(paths.end(), {package_of(*file), package_of(fs::canonical(*file)), *file});
    file = which(interpreter_of(*file), env);
  }
  return paths;
}

}  // namespace handoff::sys
