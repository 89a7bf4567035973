#include "tasks/import.hpp"

#include <map>

#include "config/config.hpp"
#include "core/paths.hpp"
#include "git/clone_cache.hpp"
#include "git/repository.hpp"
#include "sys/error.hpp"
#include "sys/hash.hpp"
#include "sys/scratch.hpp"
#include "tasks/asyncodebench.hpp"

namespace handoff::tasks {
namespace {

using Files = std::map<Path, std::string>;

Path checkout_of(const std::string& source, const Path& scratch) {
  if (sys::is_folder(source) && !sys::is_file(Path(source) / "HEAD")) return source;
  if (!is_url(source) && !sys::is_folder(source))
    throw UsageError("there is no folder " + source,
                     "Give a checkout of AsynCodeBench, or its git URL.");
  const git::Repository repository(
      is_url(source) ? git::cached_clone(source, {}, true) : Path(source), scratch);
  repository.store().check_out(repository.store().commit_of("HEAD"), scratch / "files",
                               scratch / "index");
  return scratch / "files";
}

WrittenTask plan_task(Config config, const Path& checkout, const Path& out, Files& files) {
  TaskSettings task = config.task.value_or(TaskSettings{});
  if (task.name.empty() || task.name.starts_with('.') || contains(task.name, "/"))
    throw UsageError("'" + task.name + "' cannot name a task's folder");
  WrittenTask imported{task.name, out / task.name, config.graph.staffed_units().size(),
                       config.graph.handoffs.size()};
  for (auto& patch : task.patches) {
    const std::string original = std::exchange(patch.path, "overlays/" + file_name_of(patch.path));
    if (leaves_tree(normalize_path(original)) || !sys::is_file(checkout / original)) {
      if (!sys::is_file(imported.folder / patch.path))
        imported.missing_overlays.push_back(original);
      continue;
    }
    const std::string& content = files[imported.folder / patch.path] =
        sys::read_file(checkout / original);
    if (sys::sha256(content) != patch.sha256) {
      throw UsageError("the overlay " + original + " does not match its checksum",
                       "Restore it from the release. Git's autocrlf can cause this.");
    }
  }
  config.task = std::move(task);
  const Path file = imported.folder / config::file_name;
  files[file] =
      "# Imported from AsynCodeBench (Zhang et al., arXiv:2609.32662; Apache-2.0), whose authors\n"
      "# labelled its dependencies.\n" +
      config::to_toml(config);
  (void)config::parse(files[file], "the task " + imported.name, imported.folder);
  return imported;
}

}  // namespace

std::vector<WrittenTask> import_asyncodebench(const std::string& source, const Path& out,
                                              bool force) {
  const sys::ScratchFolder scratch;
  const Path checkout = checkout_of(source, scratch.path());
  Files files;
  std::vector<WrittenTask> tasks;
  for (auto& config : read_asyncodebench(checkout))
    tasks.push_back(plan_task(std::move(config), checkout, out, files));
  for (const auto& [path, content] : files) {
    if (!force && sys::is_file(path) && sys::read_file(path) != content) {
      throw UsageError(path.string() + " exists and differs, so nothing was written",
                       "Choose another --out, or add --force to replace it.");
    }
  }
  for (const auto& [path, content] : files) sys::write_file(path, content);
  return tasks;
}

}  // namespace handoff::tasks
