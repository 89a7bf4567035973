#include "runners/cargo_targets.hpp"

#include "runners/cargo_command.hpp"
#include "sys/json.hpp"

namespace handoff::runners {

std::vector<CargoTarget> targets_in(const Json& metadata, const RunContext& context) {
  const CargoCommand command(context.settings.command);
  std::vector<CargoTarget> targets;
  for (const auto& package : member(metadata, "packages")) {
    if (!command.takes_package(text_of(package, "name"))) continue;
    const std::string in_package =
        "--package=" + text_of(package, "name") + "@" + text_of(package, "version");
    for (const auto& target : member(package, "targets")) {
      const std::string kind = target.at("kind").at(0);
      const std::string name = text_of(target, "name");
      const std::string source = context.relative(text_of(target, "src_path"));
      const bool is_named = has(Strings{"bin", "test", "example", "bench"}, kind);
      const bool has_tests = member(target, "test") == true;
      if ((has_tests || kind == "example") && command.takes_target(is_named ? kind : "lib", name)) {
        targets.push_back({{in_package, is_named ? "--" + kind + "=" + name : "--lib"},
                           source,
                           false,
                           !is_named || file_name_of(source) == "main.rs",
                           has_tests});
      }
      if (member(target, "doctest") == true && command.takes_target("doc", name))
        targets.push_back({{in_package, "--doc"}, source, true, true});
    }
  }
  return targets;
}

std::string id_of(const RunContext& context, const CargoTarget& target, std::string name) {
  if (target.is_doc) {
    const std::size_t dash = name.find(" - ");
    const std::size_t line = name.rfind("(line ");
    if (dash == std::string::npos || line == std::string::npos || line < dash)
      return target.source + "::doc::" + name;
    const std::string item = trim(name.substr(dash + 2, line - dash - 2));
    return context.relative(name.substr(0, dash)) + "::doc" + (item.empty() ? "" : "::" + item) +
           "[" + name.substr(line + 1, name.find(')', line) - line - 1) + "]";
  }
  std::string file = target.source;
  std::string folder = parent_of(file);
  for (auto colons = name.find("::"); target.has_modules_beside && colons != std::string::npos;
       colons = name.find("::")) {
    folder = join_path(folder, name.substr(0, colons));
    const std::string module =
        context.has_path(folder + ".rs") ? folder + ".rs" : folder + "/mod.rs";
    if (!context.has_path(module)) break;
    file = module;
    name.erase(0, colons + 2);
  }
  return file + "::" + name;
}

}  // namespace handoff::runners
