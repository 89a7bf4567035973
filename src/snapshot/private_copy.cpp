#include "snapshot/private_copy.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <set>
#include <thread>
#include <unordered_set>

#include "core/text.hpp"
#include "sys/error.hpp"
#include "sys/hash.hpp"
#include "sys/scratch.hpp"
#include "sys/signals.hpp"
#include "sys/stamp.hpp"
#include "sys/write_guard.hpp"
#include "sys/write_limit.hpp"

namespace handoff::snapshot {
namespace {

constexpr off_t mebibyte = 1 << 20;

struct stat status_at(const Path& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) status.st_mode = 0;
  return status;
}

/// A virtual environment's scripts name its interpreter, and an editable install its project.
bool may_hold_paths(const Path& file) {
  const std::string name = file.filename();
  return name.ends_with(".pth") || name.ends_with(".egg-link") ||
         (name.ends_with(".py") && contains(name, "editable")) ||
         file.native().ends_with("/.bin/" + name) ||
         (file.native().ends_with("/bin/" + name) &&
          sys::is_file(file.parent_path().parent_path() / "pyvenv.cfg"));
}

/// The kernel ends an interpreter's path at a space.
std::string relocated_script(const std::string& text, const sys::Relocation& relocation) {
  const std::string line = text.substr(0, text.find('\n'));
  const std::string moved = relocation.of(line);
  const bool is_cut = line.starts_with("#!") && !contains(line, " ") && contains(moved, " ");
  return (is_cut ? "#!/usr/bin/env -S " + shell_quote(moved.substr(2)) : moved) +
         relocation.of(text.substr(line.size()));
}

/// Most of the bytes are in such files, and nothing writes to them.
bool is_bulk(const Path& file, off_t size) {
  if (size < mebibyte / 4) return false;
  const std::string name = file.filename();
  return size > 64 * mebibyte || name.ends_with(".so") || contains(name, ".so.") ||
         name.ends_with(".jar");
}

/// Makes one folder the same as another. A seal stands for a file and its copy, both as they were.
class Mirror {
 public:
  Mirror(Path top, Path shelf, const sys::Relocation& relocation)
      : shelf_(std::move(shelf)),
        top_(std::move(top)),
        relocation_(&relocation),
        began_(sys::clock_of(shelf_)) {
    const std::string bytes = sys::read_untrusted(shelf_ / "seals").value_or("");
    std::vector<std::uint64_t> seals(bytes.size() / sizeof(std::uint64_t));
    bytes.copy(reinterpret_cast<char*>(seals.data()), seals.size() * sizeof(std::uint64_t));
    known_.insert(seals.begin(), seals.end());
  }

  void update(const Path& source, const Path& copy) {
    const struct stat theirs = status_at(source);
    if (S_ISDIR(theirs.st_mode)) return update_folder(source, copy, theirs.st_mode);
    if (S_ISREG(theirs.st_mode)) return update_file(source, copy, theirs);
    std::error_code no_link;
    const Path target = fs::read_symlink(source, no_link);
    no_link ? sys::remove_tree(copy) : link(target_for(source, target), copy);
  }

  /// Returns whether there is enough to be worth keeping.
  bool seal() {
    constexpr int longest_wait = 12;
    constexpr std::size_t few = 200;
    // A change within the same tick of the clock would leave a stamp as it is.
    sys::FileTime now = sys::clock_of(shelf_);
    for (int waited = 0; !made_.empty() && now <= made_.back().first && waited < longest_wait;
         ++waited) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      now = sys::clock_of(shelf_);
    }
    for (const auto& [time, seal] : made_) {
      if (time < now) seals_.push_back(seal);
    }
    if (!made_.empty()) {
      sys::write_file(shelf_ / "seals", {reinterpret_cast<const char*>(seals_.data()),
                                         seals_.size() * sizeof(std::uint64_t)});
    }
    return seals_.size() > few || bytes_ > 8 * mebibyte;
  }

 private:
  static std::uint64_t seal_of(const struct stat& theirs, const struct stat& ours) {
    return sys::stamp_of(theirs) ^ (sys::stamp_of(ours) << 1U);
  }

  static void link(const Path& target, const Path& copy) {
    std::error_code no_link;
    if (fs::read_symlink(copy, no_link) == target) return;
    sys::remove_tree(copy);
    fs::create_symlink(target, copy);
  }

  /// A relative link stays so if it leads to the same thing from the copy, as a workspace's does.
  [[nodiscard]] Path target_for(const Path& source, const Path& target) const {
    const Path meant = (source.parent_path() / target).lexically_normal();
    if (target.is_relative() && sys::is_inside(meant, top_)) return target;
    const Path moved = relocation_->of(meant.native());
    const Path from = relocation_->of(source.parent_path().native());
    return (from / target).lexically_normal() == moved ? target : moved;
  }

  void update_folder(const Path& source, const Path& copy, mode_t mode) {
    sys::throw_if_interrupted();
    const mode_t ours = status_at(copy).st_mode;
    if (!S_ISDIR(ours)) {
      sys::remove_tree(copy);
      fs::create_directory(copy);
    }
    if (ours != (mode | S_IRWXU)) chmod(copy.c_str(), (mode | S_IRWXU) & 07777U);
    const bool is_a_cache = source.native().ends_with("/node_modules/.cache") ||
                            contains(source.native(), "/node_modules/.vite");
    std::set<std::string> names;
    for (const auto& entry : is_a_cache ? std::vector<Path>{} : sys::entries_of(source)) {
      if (entry != cache_) update(entry, copy / *names.insert(entry.filename()).first);
    }
    for (const auto& entry : sys::entries_of(copy)) {
      if (!names.contains(entry.filename())) sys::remove_tree(entry);
    }
  }

  void update_file(const Path& source, const Path& copy, const struct stat& theirs) {
    if (links_bulk_ && is_bulk(source, theirs.st_size)) return link(source, copy);
    bytes_ += theirs.st_size;
    if (theirs.st_size < mebibyte && may_hold_paths(source)) {
      const std::string text = sys::read_untrusted(source).value_or("");
      const std::string moved =
          text.find('\0') == std::string::npos ? relocated_script(text, *relocation_) : text;
      if (moved != text) {
        sys::remove_tree(copy);
        return sys::write_file(copy, moved, (theirs.st_mode & S_IXUSR) != 0);
      }
    }
    const struct stat before = status_at(copy);
    if (known_.contains(seal_of(theirs, before))) return seals_.push_back(seal_of(theirs, before));
    if (before.st_mode != 0) sys::remove_tree(copy);
    std::error_code failure;
    fs::copy_file(source, copy, failure);
    // What cannot be read, or goes meanwhile, would be as lost to the user's own command.
    if (failure == std::errc::permission_denied || failure == std::errc::no_such_file_or_directory)
      return;
    if (failure) {
      sys::remove_tree(copy);
      throw EnvironmentError(
          "cannot copy " + source.string() + " for the tests: " + failure.message(),
          "Make room, as `handoff cache clear` does, or set HANDOFF_CACHE_DIR. With bubblewrap no "
          "copy is needed; `handoff doctor` tells how to get it.");
    }
    fs::last_write_time(copy, fs::last_write_time(source, failure), failure);
    const struct stat ours = status_at(copy);
    if (sys::change_time(theirs) < began_)
      made_.emplace_back(sys::change_time(ours), seal_of(theirs, ours));
  }

  Path shelf_;
  Path top_;
  Path cache_ = sys::cache_folder();
  const sys::Relocation* relocation_;
  bool links_bulk_ = sys::can_limit_writes();
  sys::FileTime began_;
  std::unordered_set<std::uint64_t> known_;
  std::vector<std::uint64_t> seals_;
  std::vector<std::pair<sys::FileTime, std::uint64_t>> made_;
  off_t bytes_ = 0;
};

}  // namespace

PrivateCopy::PrivateCopy(const Path& source, Path place, const sys::Relocation& relocation)
    : place_(std::move(place)) {
  const Path real = sys::real_path(source);
  // All worktrees share these, and they are swept and cleared as snapshots are.
  const Path stem = sys::cache_folder() / "snapshots/copies" / sys::short_hash(real.string());
  for (int number = 0; !lock_; ++number) {
    shelf_ = stem.string() + "-" + std::to_string(number);
    lock_ = sys::FileLock::try_to_take(shelf_.string() + ".lock");
  }
  fs::create_directories(shelf_);
  Mirror mirror(real, shelf_, relocation);
  mirror.update(real, shelf_ / "files");
  is_worth_keeping_ = mirror.seal();
  fs::create_directories(place_.parent_path());
  fs::rename(shelf_ / "files", place_);
}

PrivateCopy::~PrivateCopy() {
  std::error_code made_again;
  // A test may have left a link on the way, which would lead to the user's own folder.
  const bool is_direct = fs::canonical(place_, made_again) == place_;
  if (is_direct && is_worth_keeping_) {
    fs::rename(place_, shelf_ / "files", made_again);
    return;
  }
  if (is_direct) fs::remove_all(place_, made_again);
  fs::remove_all(shelf_, made_again);
}

}  // namespace handoff::snapshot
