#include <algorithm>
#include <map>

#include "core/paths.hpp"
#include "runners/cargo_command.hpp"
#include "runners/cargo_targets.hpp"
#include "runners/runner.hpp"
#include "runners/watchdog.hpp"
#include "sys/json.hpp"

namespace handoff::runners {
namespace {

constexpr auto install_hint = "install Rust from https://rustup.rs";

Launch cargo_launch(const RunContext& context, std::string script, Strings args) {
  Launch launch{.script = std::move(script),
                .args = std::move(args),
                .env = {{"CARGO_TARGET_DIR", context.build.inside},
                        {"CARGO_BUILD_BUILD_DIR", context.build.inside},
                        {"CARGO_TERM_COLOR", "never"}}};
  if (context.sandbox.has_private_network()) launch.env["CARGO_NET_OFFLINE"] = "true";
  return launch;
}

std::vector<CargoTarget> find_targets(RunContext& context) {
  Launch launch = cargo_launch(context, "cargo metadata --no-deps --format-version=1", {});
  launch.runs_tests = false;
  const sys::Exit exit = context.run(launch);
  const Json metadata = parse_object(exit.out);
  if (!exit.ok() || metadata.is_null())
    context.unavailable(exit, std::string("Correct Cargo.toml, or ") + install_hint + ".");

  return targets_in(metadata, context);
}

/// Builds one target, and runs its selected tests.
class TargetRun {
 public:
  TargetRun(RunContext& context, CargoTarget target, TestReport& report)
      : context_(&context), target_(std::move(target)), report_(&report) {}

  void run(const Selection& selection) {
    if ((!target_.is_doc && !build()) || !target_.has_tests) return;
    Launch list = launch({"--", "--list"});
    list.runs_tests = false;
    const sys::Exit listed = context_->run(list);
    if (target_.is_doc && !listed.ok()) return fail_to_load(listed);
    if (!contains(listed.out, " benchmark") && !contains(listed.out, ": test\n"))
      return run_without_harness();
    for (const auto& line : split(listed.out, '\n')) {
      if (!line.ends_with(": test")) continue;
      const std::string name = line.substr(0, line.rfind(':'));
      const std::string id = id_of(*context_, target_, name);
      if (selection.includes(id)) pending_[id] = name;
    }
    while (!pending_.empty()) run_pending();
  }

 private:
  [[nodiscard]] Launch launch(const Strings& args) const {
    const CargoCommand command(context_->settings.command);
    Launch made = cargo_launch(*context_, command.script(), target_.args);
    append(made.args, args);
    if (has(args, "--")) append(made.args, command.harness_args());
    return made;
  }

  bool build() {
    Launch compile = launch({"--no-run", "--quiet"});
    compile.runs_tests = false;
    const sys::Exit exit = context_->run(compile);
    if (!exit.ok() && !contains(exit.err, "requires the features")) fail_to_load(exit);
    return exit.ok();
  }

  void fail_to_load(const sys::Exit& exit) {
    if (exit.ending == sys::Ending::exited &&
        (contains(exit.err, "offline") || contains(exit.err, "linker `") ||
         contains(exit.err, "\nUsage: cargo"))) {
      context_->unavailable(exit, "Run `cargo fetch`, and check that `cargo test` builds.");
    }
    const std::size_t first_error = ("\n" + exit.err).find("\nerror");
    report_->add_fault(
        {target_.source,
         exit.ending == sys::Ending::exited ? Outcome::unloadable : Outcome::timed_out,
         first_error == std::string::npos ? last_words(exit) : exit.err.substr(first_error),
         target_.scope()});
  }

  /// With `harness = false` the target is one test, and its exit code is all that there is.
  void run_without_harness() {
    if (target_.is_doc) return;
    Launch whole = launch({});
    whole.timeout = context_->settings.timeout;
    const sys::Exit exit = context_->run(whole);
    const Outcome failure =
        exit.ending == sys::Ending::exited ? Outcome::failed : Outcome::timed_out;
    report_->add({target_.source + "::main", exit.ok() ? Outcome::passed : failure,
                  exit.ok() ? "" : last_words(exit)});
  }

  [[nodiscard]] Launch pending_launch() const {
    // libtest writes JSON only where RUSTC_BOOTSTRAP is set. Wrappers set it for the harness
    // alone, since the compiler and build scripts would act on it too.
    Launch tests = launch({R"(--config=target.'cfg(all())'.runner=["env","RUSTC_BOOTSTRAP=1"])",
                           "--", "-Zunstable-options", "--format=json", "--test-threads=1"});
    if (target_.is_doc) {
      sys::write_file(context_->io.host / "rustdoc",
                      "#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustdoc \"$@\"\n", true);
      tests.env["RUSTDOC"] = context_->io.inside / "rustdoc";
      // rustdoc splits its filters at spaces, so it can only skip by the item's name.
      for (const auto& name : hung_)
        tests.args.push_back("--skip=" + split(name + " x x", ' ').at(2));
      return tests;
    }
    tests.args.emplace_back("--exact");
    for (const auto& [id, name] : pending_) tests.args.push_back(name);
    return tests;
  }

  void read_event(std::string_view line, Watchdog& watchdog) {
    const Json event = parse_object(line.substr(std::min(line.find(R"({ "type": )"), line.size())));
    if (text_of(event, "type") != "test") return;
    const std::string name = text_of(event, "name");
    const std::string kind = text_of(event, "event");
    if (kind == "started") watchdog.start(name);
    if (kind == "started" || kind == "timeout") return;
    watchdog.stop(name);
    const std::map<std::string, Outcome> outcomes{{"ok", Outcome::passed},
                                                  {"ignored", Outcome::skipped}};
    settle(name, outcomes.contains(kind) ? outcomes.at(kind) : Outcome::failed,
           text_of(event, "stdout") + text_of(event, "message"));
  }

  void settle(const std::string& name, Outcome outcome, const std::string& message) {
    const std::string id = id_of(*context_, target_, name);
    if (pending_.erase(id) > 0) report_->add({id, outcome, message});
  }

  void run_pending() {
    const std::size_t before = pending_.size() - hung_.size();
    Watchdog watchdog(context_->settings.timeout);
    Launch tests = pending_launch();
    tests.on_line = [&](std::string_view line) { read_event(line, watchdog); };
    tests.should_stop = [&] { return watchdog.expired(); };
    sys::Exit exit = context_->run(tests);
    exit.out.clear();

    const bool hung = exit.ending != sys::Ending::exited;
    for (const auto& name : watchdog.running()) {
      settle(name, hung ? Outcome::timed_out : Outcome::failed,
             hung ? timeout_message(context_->settings.timeout) : crash_message(exit));
      if (target_.is_doc && !has(hung_, name)) hung_.push_back(name);
    }
    if (pending_.size() - hung_.size() != before && exit.ending != sys::Ending::timed_out) return;
    for (const auto& [id, name] : std::exchange(pending_, {})) {
      report_->add({id, hung ? Outcome::timed_out : Outcome::missing,
                    "It was listed, but never ran.\n" + last_words(exit)});
    }
  }

  RunContext* context_;
  CargoTarget target_;
  TestReport* report_;
  std::map<std::string, std::string> pending_;  ///< libtest's name, by our id
  Strings hung_;
};

bool is_wanted(const CargoTarget& target, const Selection& selection) {
  return selection.everything() ||
         std::ranges::any_of(selection.selectors, [&](const std::string& selector) {
           const std::string name = name_of(selector);
           const bool names_doc =
               name == "doc" || name.starts_with("doc::") || name.starts_with("doc[");
           return Selection{{selector}}.reaches(target.scope()) &&
                  (!target.is_doc || name.empty() || names_doc);
         });
}

TestReport run(RunContext& context, const Selection& selection) {
  sys::recreate_folder(context.build.host / "tmp");  // CARGO_TARGET_TMPDIR
  TestReport report;
  for (const auto& target : find_targets(context)) {
    if (is_wanted(target, selection)) TargetRun(context, target, report).run(selection);
  }
  return report;
}

Toolchain toolchain(const TestSettings& /*settings*/, const sys::Environment& env) {
  const Path sysroot =
      trim(sys::run({.argv = {"rustc", "--print", "sysroot"}, .folder = "/", .env = env}).out);
  if (sysroot.empty()) return {};
  const Path home =
      env.contains("CARGO_HOME") ? env.at("CARGO_HOME") : sys::variable("HOME") + "/.cargo";
  // Not all of Cargo's home: it also holds credentials.
  return {.folders = {sysroot, home / "registry", home / "git", home / "config.toml"},
          .env = {{"PATH", sysroot / "bin"}, {"CARGO_HOME", home}}};
}

/// Downloaded crates are not among them: Cargo.lock pins those.
Inputs inputs(const RunContext& context) {
  if (points_outside(context, {"Cargo.toml", "config.toml"})) return std::nullopt;
  Strings paths = above_the_tree(
      context, {"Cargo.toml", ".cargo/config.toml", "rust-toolchain", "rust-toolchain.toml"});
  const Path cargo = home_of(context, "CARGO_HOME", ".cargo");
  const Path rustup = home_of(context, "RUSTUP_HOME", ".rustup");
  paths.insert(paths.end(),
               {cargo / "config.toml", rustup / "settings.toml", rustup / "update-hashes"});
  const bool is_pinned = context.has_path("Cargo.lock") || has(context.supplied, "Cargo.lock");
  if (!is_pinned) paths.push_back(cargo / "registry/cache");
  return paths;
}

}  // namespace

Runner cargo_runner() {
  return {.name = "cargo",
          .language = Language::rust,
          .has_tests_in_source = true,
          .install_hint = install_hint,
          .probe = "cargo --version",
          .test_files = {"**/tests/**/*.rs"},
          .settings_files = {"**/.cargo"},
          .build_files = {"**/Cargo.toml"},
          .compiles = true,
          .detect = [](const TreeFiles& project) { return project.has_file("Cargo.toml"); },
          .default_command = [](const TreeFiles&) -> std::string { return "cargo test"; },
          .run = run,
          .toolchain = toolchain,
          .inputs = inputs};
}

}  // namespace handoff::runners
