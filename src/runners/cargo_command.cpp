#include "runners/cargo_command.hpp"

#include <map>

#include "core/paths.hpp"

namespace handoff::runners {

CargoCommand::CargoCommand(const std::string& command) {
  static const std::map<std::string, Strings> whole_kinds{
      {"--lib", {"lib"}},
      {"--doc", {"doc"}},
      {"--bins", {"bin"}},
      {"--examples", {"example"}},
      {"--benches", {"bench"}},
      {"--tests", {"lib", "bin", "test"}},
      {"--all-targets", {"lib", "bin", "test", "example", "bench"}},
      {"--workspace", {}},
      {"--all", {}},
      {"-q", {}},
      {"--quiet", {}}};
  const std::size_t dashes = std::min(command.find(" -- "), command.size());
  harness_args_ = shell_words(command.substr(std::min(dashes + 4, command.size())));
  // Cut at spaces and not as the shell would, so that what is kept is still the user's shell text.
  const Strings words = split(command.substr(0, dashes), ' ');
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::size_t equals = words[at].find('=');
    const std::string flag = words[at].substr(0, equals);
    const auto value = [&] {
      if (equals != std::string::npos) return join(shell_words(words[at].substr(equals + 1)), "");
      return at + 1 < words.size() ? join(shell_words(words[++at]), "") : "";
    };
    if (whole_kinds.contains(flag)) {
      append(targets_, whole_kinds.at(flag));
    } else if (flag == "-p" || flag == "--package") {
      packages_.push_back(value());
    } else if (flag.starts_with("-p") && !kept_.empty()) {
      packages_.push_back(flag.substr(2));
    } else if (flag == "--exclude") {
      excluded_.push_back(value());
    } else if (has(Strings{"--bin", "--test", "--example", "--bench"}, flag)) {
      targets_.push_back(flag.substr(2) + "/" + value());
    } else {
      kept_.push_back(words[at]);
    }
  }
}

bool CargoCommand::takes_package(const std::string& name) const {
  return (packages_.empty() || any_covers(packages_, name)) && !any_covers(excluded_, name);
}

bool CargoCommand::takes_target(const std::string& kind, const std::string& name) const {
  return targets_.empty() || any_covers(targets_, kind + "/" + name);
}

}  // namespace handoff::runners
