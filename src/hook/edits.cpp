#include "hook/edits.hpp"

#include <algorithm>

#include "config/user_files.hpp"
#include "sys/encoding.hpp"

namespace handoff::hook {
namespace {

std::string bytes_in(const Path& file) { return sys::is_file(file) ? sys::read_file(file) : ""; }

}  // namespace

std::string text_in(const Path& file) { return sys::is_file(file) ? config::read_text(file) : ""; }

std::string glance_at(const Path& file) { return sys::decode_text(bytes_in(file)).value_or(""); }

void Edits::plan(InstalledFile file, const std::string& text) {
  file.changed = text != replace_all(bytes_in(file.path), "\r\n", "\n");
  files_.push_back(std::move(file));
  texts_.push_back(text);
}

void Edits::plan_removal(InstalledFile file, const std::string& rest) {
  file.changed = rest != text_in(file.path);
  files_.push_back(std::move(file));
  texts_.push_back(rest);
}

bool Edits::covers(const Path& path) const {
  return std::ranges::any_of(files_, [&](const InstalledFile& each) {
    return fs::weakly_canonical(each.path) == fs::weakly_canonical(path);
  });
}

std::vector<InstalledFile> Edits::carry_out() const {
  for (std::size_t index = 0; index < files_.size(); ++index) {
    if (files_[index].changed) write(files_[index], texts_[index]);
  }
  return files_;
}

void Edits::write(const InstalledFile& file, const std::string& text) const {
  const bool is_script = file.host == "git";
  if (text == (is_script ? "#!/bin/sh\n" : "") && !fs::is_symlink(file.path)) {
    fs::remove(file.path);
    // An empty folder would pass for a trace of its host.
    for (Path folder = file.path.parent_path();
         !is_script && folder != root_ && sys::is_empty_folder(folder);
         folder = folder.parent_path())
      fs::remove(folder);
    return;
  }
  const Path target = fs::weakly_canonical(file.path);
  const fs::file_status before = fs::status(target);
  const bool keeps_crlf = !is_script && contains(bytes_in(target), "\r\n");
  sys::write_file(target, keeps_crlf ? replace_all(text, "\n", "\r\n") : text, is_script);
  if (fs::exists(before)) fs::permissions(target, before.permissions());
}

}  // namespace handoff::hook
