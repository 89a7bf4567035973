#include "author/demo.hpp"

#include "config/config.hpp"
#include "git/capture.hpp"
#include "sys/assets.hpp"
#include "sys/error.hpp"
#include "sys/scratch.hpp"

namespace handoff::author {
namespace {

/// Unpacks a folder of assets over `files`, and commits the result.
std::string commit_assets(const git::Store& store, std::string_view folder, const Path& files,
                          const Strings& parents, const std::string& branch) {
  for (const auto& [name, content] : sys::assets()) {
    if (name.starts_with(folder)) sys::write_file(files / name.substr(folder.size()), content);
  }
  const git::TemporaryIndex index(store);
  const git::Context context{.index = index.path(), .work_tree = files};
  std::string commit =
      store.commit(git::capture(store, context, git::untracked_files(store, context)), parents,
                   "The demo's " + branch);
  store.run({"update-ref", "refs/heads/" + branch, commit});
  return commit;
}

}  // namespace

void Demo::write_task() const {
  if (sys::path_exists(root) && !(sys::is_folder(root) && fs::is_empty(root))) {
    throw UsageError(root.string() + " is not empty", "Name a new folder: handoff demo DIR");
  }
  git::require_git();
  const sys::ScratchFolder files;
  const git::Store store = git::Store::own(task() / "source.git", "sha1");
  const std::string base = commit_assets(store, "demo/base/", files.path(), {}, "base");
  commit_assets(store, "demo/solution/", files.path(), {base}, "solution");
  sys::write_file(task() / config::file_name, std::string(sys::asset("demo/base/handoff.toml")) +
                                                  "\n" + std::string(sys::asset("demo/task.toml")));

  // The agent is one file, so that a sandbox shows it nothing else. Its repertoire goes at its top.
  std::string repertoire;
  constexpr std::string_view solution = "demo/solution/till/";
  for (const auto& [name, content] : sys::assets()) {
    if (name.starts_with(solution))
      repertoire +=
          "\"" + Path(name).stem().string() + "\": r'''" + std::string(content) + "''',\n";
  }
  sys::write_file(agent(),
                  replace_all(std::string(sys::asset("demo/scripted_agent.py")),
                              "CODE: dict[str, str] = {}", "CODE = {\n" + repertoire + "}"));
}

void Demo::write_repository(const Path& bundle) const {
  const auto git = [&](const Strings& args) {
    const sys::Exit exit = git::try_git(args, repository());
    if (!exit.ok()) throw EnvironmentError("git " + args.front() + " failed: " + trim(exit.err));
  };
  fs::create_directories(repository());
  git({"init", "--quiet", "--template=", "--object-format=sha1", "--initial-branch=main"});
  git({"fetch", "--quiet", "--no-tags", "--update-head-ok", bundle,
       "refs/heads/main:refs/heads/main", "refs/heads/base:refs/heads/base",
       "refs/heads/artifacts/specialist-*-1:refs/heads/agent/*"});
  git({"reset", "--quiet", "--hard"});
}

}  // namespace handoff::author
