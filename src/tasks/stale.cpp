#include "tasks/stale.hpp"

#include <algorithm>

#include "config/config.hpp"
#include "git/capture.hpp"
#include "sys/assets.hpp"
#include "sys/error.hpp"
#include "sys/json.hpp"
#include "sys/scratch.hpp"

namespace handoff::tasks {
namespace {

constexpr auto django_release = "django==5.2.7";
constexpr auto consumer_file = "feature.py";

/// Django and what it imports, as the files of a repository.
void download_django(const Path& folder) {
  const sys::Exit exit =
      sys::run({.argv = {"python3", "-m", "pip", "install", "--quiet", "--no-compile", "--target",
                         folder, django_release, "asgiref==3.9.1", "sqlparse==0.5.3"}});
  if (!exit.ok())
    throw EnvironmentError("pip cannot download Django: " + tail(trim(exit.err), 1000),
                           "Install pip, or add --offline.");
  std::vector<Path> needless{folder / "bin", folder / "django/contrib"};
  for (const auto& entry : fs::directory_iterator(folder)) {
    // Their licences stay; RECORD and the like would differ from one machine to the next.
    for (const char* name : {"RECORD", "INSTALLER", "REQUESTED"})
      needless.push_back(entry.path() / name);
  }
  for (const auto& path : needless) sys::remove_tree(path);
}

std::string joined_lines(const Json& spec, const char* key) {
  return join(spec.at(key).get<Strings>(), "\n") + "\n";
}

/// Skipped, not failed, where the feature is not written: otherwise it would fail on the producer's
/// part alone, and so could never count as interference.
std::string consumer_test(const Json& spec) {
  return "import pytest\n\nfeature = pytest.importorskip(\"feature\")\n\n\ndef test_feature():\n" +
         joined_lines(spec, "feature_test");
}

Config config_of(const Json& spec) {
  Config config{.tests = {.runner = "pytest", .suite = {"tests"}}};
  config.graph.units = {{"interface", {text_of(spec, "file")}, text_of(spec, "change")},
                        {"feature", {consumer_file}, text_of(spec, "request")}};
  config.graph.handoffs = {{"stale-" + text_of(spec, "kind"),
                            "interface",
                            "feature",
                            text_of(spec, "kind"),
                            "",
                            {"tests/test_interface.py"},
                            {},
                            {"tests/test_feature.py"}}};
  config.task = TaskSettings{.name = text_of(spec, "name"),
                             .repo = "source.git",
                             .base = "base",
                             .reference = "solution",
                             .instruction = "Do what the brief of your unit asks."};
  return config;
}

void write_source(const Json& spec, const Path& files, const git::Store& store) {
  const std::string file = text_of(spec, "file");
  const std::string before =
      spec.contains("source") ? joined_lines(spec, "source") : sys::read_file(files / file);
  std::string after = before;
  for (const auto& edit : spec.at("edits")) {
    if (!contains(after, edit.at(0).get<std::string>()))
      throw EnvironmentError(file + " is not as in " + django_release);
    after = replace_all(after, edit.at(0).get<std::string>(), edit.at(1).get<std::string>());
  }
  const git::TemporaryIndex index(store);
  const git::Context context{.index = index.path(), .work_tree = files};
  const auto with = [&](const TreeId& tree, const std::map<std::string, std::string>& contents) {
    std::vector<git::Entry> entries;
    for (const auto& [path, content] : contents)
      entries.push_back(
          {"100644", store.line({"hash-object", "-w", "--stdin"}, {.input = content}), path});
    return store.edit(tree, entries);
  };
  const TreeId base = with(git::capture(store, context, git::untracked_files(store, context)),
                           {{file, before},
                            {"tests/test_interface.py", joined_lines(spec, "interface_test")},
                            {"tests/test_feature.py", consumer_test(spec)}});
  const CommitId first = store.commit(base, {}, "Base");
  store.run({"update-ref", "refs/heads/base", first});
  store.run(
      {"update-ref", "refs/heads/solution",
       store.commit(with(base, {{file, after}, {consumer_file, joined_lines(spec, "feature")}}),
                    {first}, "Solution")});
}

}  // namespace

std::vector<WrittenTask> write_stale_tasks(const Path& out, bool with_django) {
  git::require_git();
  std::vector<Json> specs = Json::parse(sys::asset("stale.json"));
  std::erase_if(specs, [&](const Json& spec) { return !with_django && !spec.contains("source"); });
  for (const auto& spec : specs) {
    if (sys::path_exists(out / text_of(spec, "name")))
      throw UsageError((out / text_of(spec, "name")).string() + " exists", "Choose another --out.");
  }
  const sys::ScratchFolder nothing;
  const sys::ScratchFolder django;
  if (with_django) download_django(django.path());

  std::vector<WrittenTask> tasks;
  for (const auto& spec : specs) {
    const Config config = config_of(spec);
    const WrittenTask& task =
        tasks.emplace_back(WrittenTask{text_of(spec, "name"), out / text_of(spec, "name"),
                                       config.graph.units.size(), config.graph.handoffs.size()});
    write_source(spec, spec.contains("source") ? nothing.path() : django.path(),
                 git::Store::own(fs::absolute(task.folder) / "source.git", "sha1"));
    sys::write_file(task.folder / config::file_name, config::to_toml(config));
  }
  return tasks;
}

}  // namespace handoff::tasks
