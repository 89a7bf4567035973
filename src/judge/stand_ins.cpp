#include "judge/stand_ins.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/paths.hpp"
#include "judge/advice.hpp"
#include "snapshot/private_home.hpp"
#include "sys/hash.hpp"
#include "sys/scratch.hpp"
#include "sys/write_guard.hpp"
#include "sys/write_limit.hpp"

namespace handoff::judge {
namespace {

Path place_for_copy(const Path& source, const runners::RunContext& context) {
  return context.io.host / ".copies" / sys::short_hash(source.string()) / source.filename();
}

/// Those of the tree, and those among the ignored files that were copied into it.
std::vector<Path> links_in_tree(const git::Listing& files, const Layout& layout) {
  const Path& top = layout.context.tree.host;
  std::vector<Path> links;
  for (const auto& file : *files) {
    if (file.mode == git::link_mode) links.push_back(top / file.path);
  }
  for (const auto& path : layout.ignored.copied) {
    if (fs::is_symlink(top / path)) {
      links.push_back(top / path);
    } else if (sys::is_folder(top / path)) {
      for (const auto& entry : fs::recursive_directory_iterator(top / path)) {
        if (entry.is_symlink()) links.push_back(entry);
      }
    }
  }
  return links;
}

/// The active Python environment, and what was installed for this tree.
std::vector<Path> packages_in_use(const sys::Environment& env,
                                  const std::vector<packages::Installed>& installed) {
  std::vector<Path> folders;
  const auto add_virtualenv = [&](const sys::Environment& variables) {
    const Path folder = sys::variable("VIRTUAL_ENV", variables);
    if (folder.is_absolute() && snapshot::is_virtualenv(folder))
      folders.push_back(folder.has_filename() ? folder : folder.parent_path());
  };
  add_virtualenv(env);
  for (const auto& each : installed) {
    folders.insert(folders.end(), each.shown.begin(), each.shown.end());
    add_virtualenv(each.env);
  }
  return folders;
}

}  // namespace

StandIns::StandIns(const TestEnvironment& environment, const git::Listing& files, Layout& layout,
                   const std::vector<packages::Installed>& installed) {
  runners::RunContext& context = layout.context;
  if (!sys::is_guarded(context.sandbox)) return;
  // CI often keeps the cache inside the checkout.
  relocation_.add(sys::cache_folder(), sys::cache_folder());
  for (const auto& view : environment.views) relocation_.add(view.path, context.tree.host);
  for (const auto& each : installed) {
    relocation_.add(each.worktree, context.tree.host);
    // Their workspace links lead into the checkout in which they were installed.
    for (const auto& [source, path] : each.folders) {
      if (const std::string& text = source.native(); text.ends_with("/" + path))
        relocation_.add(text.substr(0, text.size() - path.size()), context.tree.host);
    }
  }
  for (const auto& each : environment.views.back().ignored) {
    if (has(layout.ignored.withheld, each.path)) relocation_.add(each.source, each.source);
  }
  copy_packages(environment, layout, installed);
  withheld_ = snapshot::give_private_home(context.io.host, context.sandbox);
  for (const auto& path : exposed_paths(environment.settings)) copy_into_home(path, context);
  prepare_java(context);
  relocation_.apply_to(context.sandbox.env);
  for (const auto& link : links_in_tree(files, layout)) redirect(link, context);
  context.relocation = relocation_;
}

void StandIns::copy_packages(const TestEnvironment& environment, Layout& layout,
                             const std::vector<packages::Installed>& installed) {
  runners::RunContext& context = layout.context;
  std::vector<std::pair<Path, Path>> wanted;
  for (const auto& [source, path] : layout.lent) {
    const bool is_ignored = has(layout.ignored.copied, path);
    if (!is_ignored && sys::is_folder(source))
      wanted.emplace_back(source, context.tree.host / path);
  }
  // An environment that was made for this tree is lent the user's packages, by links.
  for (const auto& source : packages_in_use(environment.sandbox.env, installed)) {
    const auto holds_it = [&](const auto& each) {
      return sys::is_inside(sys::real_path(source), sys::real_path(each.first));
    };
    if (const auto held = std::ranges::find_if(wanted, holds_it); held != wanted.end()) {
      if (sys::real_path(source) == sys::real_path(held->first))
        relocation_.add(source, held->second);
      continue;
    }
    wanted.emplace_back(source, place_for_copy(source, context));
    context.sandbox.mounts.push_back({sys::Mount::Kind::disposable, source, wanted.back().second});
  }
  for (const auto& [source, place] : wanted) relocation_.add(source, place);
  std::ranges::sort(wanted, {}, &std::pair<Path, Path>::second);
  for (const auto& [source, place] : wanted) {
    if (!sys::path_exists(place)) copies_.emplace_back(source, place, relocation_);
  }
}

/// Whole, however large it is.
void StandIns::copy_into_home(const Path& source, runners::RunContext& context) {
  if (!sys::path_exists(source)) return;
  for (const auto& mount : context.sandbox.mounts) {
    if (mount.kind != sys::Mount::Kind::disposable || !sys::is_inside(source, mount.source) ||
        sys::real_path(source) == sys::real_path(mount.source))
      continue;
    const Path below = source.lexically_relative(mount.source);
    const Path place = mount.target / (below.has_filename() ? below : below.parent_path());
    snapshot::make_way(mount.target, place);
    relocation_.add(source, place);
    copies_.emplace_back(source, place, relocation_);
    std::erase_if(withheld_, [&](const Path& each) { return sys::is_inside(each, place); });
  }
}

/// Java heeds neither HOME nor TMPDIR, and its build tools write among their downloads.
void StandIns::prepare_java(runners::RunContext& context) {
  const auto has_file = [&](const Strings& names) {
    return std::ranges::any_of(context.files, [&](const std::string& path) {
      return std::ranges::any_of(names, [&](const auto& name) { return path.ends_with(name); });
    });
  };
  // Java announces these options, so it gets them only where they are needed.
  const bool may_harm = has_file({".java"}) && !sys::can_limit_writes();
  if (!may_harm && !has_file({"pom.xml", ".gradle", ".gradle.kts", ".sbt"})) return;
  has_java_options_ = !context.sandbox.env.contains("JAVA_TOOL_OPTIONS");
  const Path home = sys::variable("HOME");
  const Path chosen = sys::variable("GRADLE_USER_HOME");
  const Path gradle = chosen.empty() ? home / ".gradle" : chosen;
  if (has_file({"pom.xml"})) copy_into_home(home / ".m2/repository", context);
  if (has_file({".gradle", ".gradle.kts"})) {
    for (const char* part : {"caches", "wrapper"}) copy_into_home(gradle / part, context);
  }
  sys::Environment& env = context.sandbox.env;
  env["JAVA_TOOL_OPTIONS"] =
      trim(fmt::format(R"(-Duser.home="{}" -Djava.io.tmpdir="{}" {})", env.at("HOME"),
                       env.at("TMPDIR"), sys::variable("JAVA_TOOL_OPTIONS", env)));
}

/// A link into the checkout has to lead into the tree. One that leads elsewhere gets a copy to lead
/// to, unless nothing can be written through it. The snapshot restores it for the next tree.
void StandIns::redirect(const Path& link, runners::RunContext& context) {
  std::error_code unknown;
  if (!fs::is_symlink(link, unknown)) return;
  const Path real = sys::real_path(link);
  if (sys::is_inside(real, context.io.host.parent_path())) return;
  Path target = relocation_.of(real.native());
  if (target == real) {
    if (sys::can_limit_writes() || !sys::can_write(real) || fs::is_other(real, unknown)) return;
    target = place_for_copy(real, context);
    fs::create_directories(target.parent_path());
    if (!sys::path_exists(target) && !snapshot::copy_if_small(real, target)) {
      if (!any_covers(context.settings.expose, real.string())) {
        throw EnvironmentError(
            fmt::format("{} is a link to {}, which tests could harm, and which is large to copy",
                        context.relative(link), real.string()),
            "To have it copied anyway, list it in `expose` under [tests]. To let tests use the "
            "real one, pass --sandbox off.");
      }
      copies_.emplace_back(real, target, relocation_);
      relocation_.add(real, target);
    }
    context.sandbox.mounts.push_back({sys::Mount::Kind::disposable, real, target});
  }
  fs::remove(link);
  fs::create_symlink(target, link);
}

void StandIns::require_nothing_missed(const TestReport& report) const {
  // At the start of a line it is only output. Elsewhere, a test has compared it.
  const std::string notice = "Picked up JAVA_TOOL_OPTIONS";
  const Strings quoted{"<" + notice, "'" + notice, "\"" + notice, "+ " + notice};
  if (has_java_options_ && a_failure_mentions(report, quoted)) {
    throw EnvironmentError(
        "tests failed over the line that Java prints about its private home folder",
        "Pass --sandbox off, or get bubblewrap; `handoff doctor` tells how.");
  }
  for (const auto& place : withheld_) {
    const std::string& path = place.native();
    if (!a_failure_mentions(report, {path + "/", path + "'", path + "\"", path + ":"})) continue;
    throw EnvironmentError(
        "tests failed for want of " + place.filename().string() +
            ", which their private home folder does not have",
        "To give them a copy, list it in `expose` under [tests]. To let them use your own home "
        "folder, pass --sandbox off.");
  }
}

}  // namespace handoff::judge
