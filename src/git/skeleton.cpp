#include "git/skeleton.hpp"

namespace handoff::git {

// By hand, since every judged tree gets one: this takes 0.4 ms, and `git init` takes 24 ms.
void lay_out(const Path& folder, const std::string& object_format, bool bare) {
  fs::create_directories(folder / "objects/info");
  fs::create_directories(folder / "refs/heads");
  sys::write_file(folder / "HEAD", "ref: refs/heads/main\n");
  const bool is_default = object_format == "sha1";
  sys::write_file(folder / "config",
                  std::string("[core]\n\tbare = ") + (bare ? "true" : "false") +
                      "\n\trepositoryformatversion = " +
                      (is_default ? "0" : "1\n[extensions]\n\tobjectformat = " + object_format) +
                      "\n[user]\n\tname = agent\n\temail = agent@localhost\n");
}

void lay_out_repository(const Path& git_folder, const CommitId& head) {
  constexpr std::size_t sha1_digits = 40;
  lay_out(git_folder, head.str().size() == sha1_digits ? "sha1" : "sha256", false);
  sys::write_file(git_folder / "refs/heads/main", head.str() + "\n");
}

}  // namespace handoff::git
