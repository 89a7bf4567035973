#include "judge/input_values.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "judge/places.hpp"
#include "sys/hash.hpp"

namespace handoff::judge {
namespace {

using Aspect = Input::Aspect;

std::string names_on_disk(const Path& folder) {
  Strings names;
  for (const auto& entry : sys::entries_of(folder)) {
    if (!is_bookkeeping(entry.native())) names.push_back(entry.filename());
  }
  std::ranges::sort(names);
  return sys::short_hash(git::null_terminated(names));
}

}  // namespace

const git::Entry* TreeValues::file_at(const std::string& path) const {
  const auto found = std::ranges::lower_bound(*files_, path, {}, &git::Entry::path);
  return found != files_->end() && found->path == path ? &*found : nullptr;
}

TreeValues::Files TreeValues::files_in(const std::string& folder) const {
  if (folder == ".") return *files_;
  // '0' is the character after '/'.
  return {std::ranges::lower_bound(*files_, folder + "/", {}, &git::Entry::path),
          std::ranges::lower_bound(*files_, folder + "0", {}, &git::Entry::path)};
}

bool TreeValues::has(const std::string& path) const {
  return path == "." || file_at(path) != nullptr || !files_in(path).empty();
}

std::string TreeValues::of(const Input& input) const {
  const std::string& path = input.path;
  if (input.place == Input::Place::history) return history_;
  if (const git::Entry* file = file_at(path)) {
    const bool is_plain_presence = input.aspect == Aspect::presence && file->mode != git::link_mode;
    return is_plain_presence ? file->mode : file->mode + file->id;
  }
  if (!has(path)) {
    // Where a folder above it has become a link, it may be there after all.
    for (std::string above = parent_of(path); above != "."; above = parent_of(above)) {
      if (const git::Entry* file = file_at(above)) return "behind " + file->id;
    }
    return "";
  }
  if (input.aspect == Aspect::presence || input.aspect == Aspect::content) return "folder";
  std::string text;
  const std::size_t start = path == "." ? 0 : path.size() + 1;
  for (Files rest = files_in(path); !rest.empty();) {
    const git::Entry& file = rest.front();
    const std::size_t slash = file.path.find('/', start);
    if (input.aspect == Aspect::names && slash != std::string::npos) {
      text += file.path.substr(0, slash + 1) + '\0';
      rest = rest.subspan(files_in(file.path.substr(0, slash)).size());
    } else {
      text += file.path + '\0' + file.mode + (input.aspect == Aspect::names ? "" : file.id);
      rest = rest.subspan(1);
    }
  }
  return sys::short_hash(text);
}

std::string value_of_made(Aspect aspect, const Path& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return "";
  std::string mode = std::to_string(status.st_mode);
  if (S_ISLNK(status.st_mode)) return mode + fs::read_symlink(path).string();
  if (aspect == Aspect::presence) return mode;
  if (!S_ISDIR(status.st_mode))
    return mode + std::to_string(std::hash<std::string>()(sys::read_untrusted(path).value_or("")));
  std::string text = aspect == Aspect::content ? mode : names_on_disk(path);
  std::vector<Path> below =
      aspect == Aspect::all_below ? sys::entries_of(path) : std::vector<Path>{};
  std::ranges::sort(below);
  for (const auto& each : below) text += value_of_made(aspect, each);
  return sys::short_hash(text);
}

std::string outside_input(Aspect aspect, const std::string& path) {
  return static_cast<char>('0' + static_cast<int>(aspect)) + path;
}

OutsideState state_of_outside(const Strings& inputs) {
  std::string text;
  sys::FileTime newest;
  for (const auto& input : inputs) {
    const auto aspect = static_cast<Aspect>(input.front() - '0');
    const char* path = input.c_str() + 1;
    struct stat status{};
    // A folder that is lent to the tree may be a link in the checkout.
    const bool is_there =
        (aspect == Aspect::names ? stat(path, &status) : lstat(path, &status)) == 0;
    const bool by_stamp =
        S_ISLNK(status.st_mode) || (aspect == Aspect::content && S_ISREG(status.st_mode));
    text += std::to_string(!is_there ? 0 : by_stamp ? sys::stamp_of(status) : status.st_mode) + ' ';
    if (aspect == Aspect::names) text += names_on_disk(path);
    if (!is_there || (!by_stamp && aspect != Aspect::names)) continue;
    // Some file systems count in whole seconds, or in twos.
    const sys::FileTime changed = sys::change_time(status);
    const std::chrono::seconds slack(changed == floor<std::chrono::seconds>(changed) ? 2 : 0);
    newest = std::max(newest, changed + slack);
  }
  return {sys::sha256(text), newest};
}

}  // namespace handoff::judge
