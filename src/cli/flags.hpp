#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/text.hpp"

namespace CLI {
class App;
}

namespace handoff::cli {

/// Declares a command's arguments. It exists so that only one file includes CLI11, which is heavy.
/// A name without dashes is positional.
class Flags {
 public:
  explicit Flags(CLI::App& app) : app_(&app) {}

  void text(const std::string& name, std::string& value, const std::string& form,
            const std::string& help);
  void required(const std::string& name, std::string& value, const std::string& form,
                const std::string& help);
  void choice(const std::string& name, std::string& value, const Strings& choices,
              const std::string& help);
  /// Takes every word up to the next flag.
  void words(const std::string& name, Strings& values, const std::string& form,
             const std::string& help);
  /// Takes one word each time that it is given.
  void repeatable(const std::string& name, Strings& values, const std::string& form,
                  const std::string& help);
  void toggle(const std::string& name, bool& value, const std::string& help);
  void number(const std::string& name, std::optional<double>& value, double least, double most,
              const std::string& help);
  void count(const std::string& name, std::optional<int>& value, int least,
             const std::string& help);

 private:
  CLI::App* app_;
};

enum ExitCode : std::uint8_t { holds = 0, does_not_hold = 1, bad_usage = 2, no_verdict = 3 };

/// What every command takes.
struct Common {
  std::string folder;
  std::string config;
  std::string command;
  std::string format;                                     ///< empty if none was asked for
  std::vector<std::pair<std::string, std::string>> also;  ///< formats, and a file for each
  std::string sandbox = "auto";
  std::optional<int> jobs;
  bool no_cache = false;
};

using Action = std::function<ExitCode(const Common&)>;

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  Action (*declare)(Flags&);  ///< declares its flags, and returns what runs once they are read
  bool runs_tests = true;
  Strings more_formats;  ///< besides text and json
};

/// Commands that the same people need.
struct CommandGroup {
  std::string title;
  std::vector<Command> commands;
};

/// Reads the command line and runs the command that it names.
int dispatch(const std::vector<CommandGroup>& groups, int argc, char** argv);

}  // namespace handoff::cli
