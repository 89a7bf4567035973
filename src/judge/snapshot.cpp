#include "judge/snapshot.hpp"

#include <algorithm>

#include "sys/error.hpp"

namespace handoff::judge {

Snapshot Snapshot::take(const Path& pool) {
  for (int number = 0;; ++number) {
    const Path folder = pool / std::to_string(number);
    if (auto lock = sys::FileLock::try_to_take(folder.string() + ".lock"))
      return {folder, std::move(*lock)};
  }
}

void Snapshot::show(const git::Store& store, const std::string& tree) {
  if (fs::remove(folder_ / "sound")) {
    try {
      update(store, tree);
      return;
    } catch (const EnvironmentError&) {  // NOLINT(bugprone-empty-catch): a test spoiled the folder
    }
  }
  sys::recreate_folder(folder_);
  update(store, tree);
}

void Snapshot::update(const git::Store& store, const std::string& tree) {
  const git::Context context{.index = index(), .work_tree = files()};
  const auto listed = [&] { return split(store.output({"ls-files", "-z"}, context), '\0'); };
  fs::create_directories(files());
  fs::create_directories(build());
  sys::recreate_folder(io());
  sys::remove_tree(files() / ".git");

  const Strings outputs = split(sys::read_untrusted(folder_ / "outputs").value_or(""), '\0');
  const Strings before = outputs.empty() ? Strings{} : listed();
  store.check_out(tree, files(), index());
  paths_ = listed();
  // A build does not remove what it made from a source that is gone.
  const bool outputs_are_sound = std::ranges::includes(paths_, before);
  Strings clean{"clean", "--quiet", "-ffdx"};
  for (const auto& pattern : outputs_are_sound ? outputs : Strings{})
    clean.push_back("--exclude=" + pattern);
  store.run(clean, context);
}

void Snapshot::keep_outputs(const Strings& patterns) const {
  sys::write_file(folder_ / "outputs", git::null_terminated(patterns));
}

Strings Snapshot::untracked(const git::Store& store) const {
  Strings patterns =
      split(store.output({"ls-files", "-z", "--others", "--directory", "--exclude=__pycache__"},
                         {.index = index(), .work_tree = files()}),
            '\0');
  for (auto& pattern : patterns) pattern.insert(0, "/");
  return patterns;
}

void Snapshot::mark_sound() const { sys::write_file(folder_ / "sound", ""); }

void sweep_old_snapshots(const Path& pools) {
  const auto oldest = fs::file_time_type::clock::now() - std::chrono::weeks(2);
  std::error_code ignored;
  for (const auto& pool : fs::directory_iterator(pools, ignored)) {
    for (const auto& entry : fs::directory_iterator(pool, ignored)) {
      if (!entry.is_directory(ignored) || entry.last_write_time(ignored) > oldest) continue;
      if (const auto lock = sys::FileLock::try_to_take(entry.path().string() + ".lock"))
        sys::remove_tree(entry.path());
    }
  }
}

}  // namespace handoff::judge
