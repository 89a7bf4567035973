#include "runners/command_options.hpp"
#include "runners/event_stream.hpp"
#include "runners/rspec_plugin.hpp"
#include "sys/programs.hpp"

namespace handoff::runners {
namespace {

/// A selection adds no files, which would take the place of the command's own: the plugin loads
/// those, and leaves out the examples that are not selected.
TestReport run_rspec(RunContext& context, const Selection& selection) {
  if (!selection.everything() && outermost_locations(context, selection).empty()) return {};
  sys::write_file(context.io.host / "handoff_rspec.rb", rspec_plugin);
  const Launch launch{
      .script = without_options(context.settings.command, {"--fail-fast"}),
      .args = {"--require", context.io.inside / "handoff_rspec.rb", "--no-fail-fast"}};
  return run_with_plugin(context, selection, launch, [] {
    return "Install the project's gems, as with `bundle install`, or set `command` under [tests].";
  });
}

Strings rspec_arguments(const std::string& id) {
  if (name_of(id).empty()) return {id};
  const std::string name = without_case(id);
  return {location_of(id), "--example", name.substr(name.rfind("::") + 2)};
}

Toolchain rspec_toolchain(const TestSettings& settings, const sys::Environment& env) {
  Toolchain found{sys::installation_of(program_of(settings.command), env)};
  const std::string gems = trim(
      sys::run({.argv = {"ruby", "-e", "puts Gem.path.join(':')"}, .folder = "/", .env = env}).out);
  for (const auto& folder : split(gems, ':')) found.folders.emplace_back(folder);
  if (!gems.empty()) found.env["GEM_PATH"] = gems;
  return found;
}

}  // namespace

Runner rspec_runner() {
  return {.name = "rspec",
          .test_files = {"**/*_spec.rb"},
          .settings_files = {".rspec", ".simplecov", "spec/spec_helper.rb", "spec/rails_helper.rb"},
          .detect =
              [](const TreeFiles& project) {
                return project.has_file(".rspec") || project.has_file("spec/spec_helper.rb") ||
                       contains(project.read("Gemfile"), "rspec");
              },
          .default_command = [](const TreeFiles& project) -> std::string {
            return project.has_file("Gemfile") ? "bundle exec rspec" : "rspec";
          },
          .run = run_rspec,
          .arguments_for = rspec_arguments,
          .installer = [](const sys::Environment&) -> std::string { return "bundle install"; },
          .toolchain = rspec_toolchain};
}

}  // namespace handoff::runners
