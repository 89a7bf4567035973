#include "tasks/versions.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "runners/runner.hpp"
#include "sys/json.hpp"

namespace handoff::tasks {
namespace {

// The folders' names tell as much as importlib.metadata, which takes far longer to import.
constexpr auto python_listing = R"(import os, sys
print("python", sys.version.split()[0])
for folder in filter(os.path.isdir, sys.path[1:]):
    for name in sorted(os.listdir(folder)):
        if name.endswith(("dist-info", "egg-info")):
            print(*name.rsplit(".", 1)[0].split("-")[:2]))";

Strings output_lines(const judge::TestEnvironment& environment, const Strings& argv) {
  const sys::Exit exit =
      environment.sandbox.run({.argv = argv, .folder = "/", .env = environment.sandbox.env},
                              {.timeout = std::chrono::minutes(1), .keep_bytes = 1U << 20U});
  return exit.ok() ? split(printable(exit.out), '\n') : Strings{};
}

void add_node_packages(const Path& folder, Strings& versions) {
  std::vector<Path> entries = sys::entries_of(folder);
  std::ranges::sort(entries);
  for (const auto& entry : entries) {
    if (entry.filename().string().starts_with('@')) add_node_packages(entry, versions);
    const Json manifest = parse_object(sys::read_untrusted(entry / "package.json").value_or(""));
    if (!manifest.is_null())
      versions.push_back(text_of(manifest, "name") + " " + text_of(manifest, "version"));
  }
}

}  // namespace

Strings versions_in(const judge::TestEnvironment& environment) {
  const runners::Runner& runner = runners::runner_of(environment.settings);
  const std::string program = program_of(environment.settings.command);
  const bool is_python = runner.language == Language::python;
  Strings versions;
  // A command that we do not know may do anything when it is given --version.
  const std::string probe = runner.language == Language::javascript && runner.probe.empty()
                                ? "node --version"
                                : runner.probe;
  if (!is_python && !probe.empty()) {
    if (const Strings lines = output_lines(environment, {"/bin/sh", "-c", probe}); !lines.empty())
      versions.push_back(lines.front().starts_with('v') ? program_of(probe) + " " + lines.front()
                                                        : lines.front());
  }
  if (is_python || environment.sandbox.env.contains("HANDOFF_ENV")) {
    append(versions,
           output_lines(
               environment,
               {"/usr/bin/env", file_name_of(program).starts_with("python") ? program : "python3",
                "-c", python_listing}));
  }
  for (const auto& [source, path] : environment.views.back().dependencies) {
    if (path == "node_modules") add_node_packages(source, versions);
  }
  return distinct(versions);
}

}  // namespace handoff::tasks
