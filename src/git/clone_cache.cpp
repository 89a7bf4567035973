#include "git/clone_cache.hpp"

#include <algorithm>

#include "git/store.hpp"
#include "sys/error.hpp"
#include "sys/hash.hpp"
#include "sys/scratch.hpp"

namespace handoff::git {

Path cached_clone(const std::string& url, const Strings& revisions, bool refresh) {
  Path clone = sys::cache_folder() / "clones" / (sys::short_hash(url) + ".git");
  const auto lock = sys::FileLock::wait_for(clone.string() + ".lock");
  const auto git = [&](const Strings& args) {
    sys::Environment env = sys::inherited_environment();
    env["GIT_DIR"] = clone;
    return try_git(args, {}, env);
  };
  const auto lacks = [&](const std::string& revision) {
    return !git({"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"})
                .ok();
  };
  const auto require = [&](const sys::Exit& exit) {
    if (!exit.ok()) {
      throw EnvironmentError("cannot fetch " + url + ": " + trim(exit.err),
                             "Check the address and the network. To use a local clone instead: "
                             "git config --global url.<its path>.insteadOf " +
                                 url);
    }
  };

  if (!sys::is_folder(clone)) {
    const Path partial = clone.string() + ".partial";
    sys::remove_tree(partial);
    require(try_git({"clone", "--quiet", "--bare", "--", url, partial}));
    fs::rename(partial, clone);
  } else if (refresh || std::ranges::any_of(revisions, lacks)) {
    require(git({"fetch", "--quiet", "--tags", "--", url, "+refs/heads/*:refs/heads/*"}));
  } else {
    return clone;
  }
  // A commit on no branch, such as a pull request's, has to be asked for by its id.
  for (const auto& revision : revisions) {
    if (lacks(revision))
      git({"fetch", "--quiet", "--", url, revision + ":refs/pinned/" + revision});
  }
  return clone;
}

std::string submodule_url(const std::string& parent_url, const std::string& url) {
  if (!url.starts_with("./") && !url.starts_with("../")) return url;
  std::string resolved = parent_url;
  for (const auto& part : split(url, '/')) {
    if (part == "..") {
      resolved.resize(std::min(resolved.rfind('/'), resolved.size()));
    } else if (part != ".") {
      resolved += "/" + part;
    }
  }
  return resolved;
}

}  // namespace handoff::git
