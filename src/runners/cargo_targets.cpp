#include "runners/cargo_targets.hpp"

#include "runners/cargo_command.hpp"
#include "sys/json.hpp"

namespace handoff::runners {

namespace {

std::string kind_of(const Json& description) {
  const std::string kind = join(texts_of(description, "kind"), ",");
  return has(Strings{"bin", "test", "example", "bench", "custom-build"}, kind) ? kind : "lib";
}

}  // namespace

CargoTarget target_from(const Json& description, const RunContext& context) {
  const std::string kind = kind_of(description);
  const std::string source =
      context.relative(Path(text_of(description, "src_path")).lexically_normal());
  return {.flag = kind == "lib" ? "--lib" : "--" + kind + "=" + text_of(description, "name"),
          .source = source,
          .has_modules_beside = kind == "lib" || file_name_of(source) == "main.rs"};
}

std::vector<CargoTarget> targets_in(const Json& metadata, const RunContext& context) {
  const CargoCommand command(context.settings.command);
  const Strings defaults = texts_of(metadata, "workspace_default_members");
  std::vector<CargoTarget> targets;
  for (const auto& package : member(metadata, "packages")) {
    const bool is_default = defaults.empty() || has(defaults, text_of(package, "id"));
    if (!command.takes_package(text_of(package, "name"), is_default)) continue;
    for (const auto& description : member(package, "targets")) {
      const std::string kind = kind_of(description);
      const std::string name = text_of(description, "name");
      CargoTarget target = target_from(description, context);
      target.package = text_of(package, "name") + "@" + text_of(package, "version");
      target.has_tests = command.takes_target(kind, name, member(description, "test") == true);
      if (target.has_tests || (kind == "example" && command.target_flags().empty()))
        targets.push_back(target);
      if (member(description, "doctest") == true && command.takes_target("doc", name, false))
        targets.push_back({"--doc", target.source, true, true, true, target.package});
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
