#include "snapshot/inventory.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <span>
#include <thread>

#include "sys/parallel.hpp"
#include "sys/stamp.hpp"

namespace handoff::snapshot {
namespace {

std::uint64_t content_of(const git::Entry& entry, const Inventory::Wanted& wanted) {
  const std::hash<std::string> hash;
  return hash(entry.id) ^ (hash(entry.mode) << 1U) ^
         wanted.marks[static_cast<std::size_t>(&entry - wanted.files->data())];
}

void put(std::string& bytes, std::uint64_t number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

std::uint64_t take_number(std::string_view& bytes) {
  std::uint64_t number = 0;
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&number), sizeof number));
  return number;
}

}  // namespace

/// Goes down from the top and follows no link, so it never leaves the folder.
class Inventory::Scrubber {
 public:
  Scrubber(const Inventory& inventory, Path root, const Keep& keep)
      : known_(&inventory.folders_),
        root_(std::move(root)),
        keep_(&keep),
        began_(sys::clock_of(root_.parent_path())) {}

  /// `items` are all those below `prefix`, which is empty or ends in a slash.
  void scrub(const sys::Descriptor& folder, const std::string& prefix, std::span<Item> items,
             unsigned jobs) {
    std::vector<std::pair<std::string, std::span<Item>>> subfolders;
    std::vector<Item*> files;
    for (auto rest = items; !rest.empty();) {
      const std::size_t slash = rest.front().path.find('/', prefix.size());
      std::size_t count = 1;
      if (slash == std::string::npos) {
        files.push_back(&rest.front());
      } else {
        std::string below = rest.front().path.substr(0, slash + 1);
        count = static_cast<std::size_t>(
            std::ranges::partition_point(
                rest, [&](const Item& each) { return each.path.starts_with(below); }) -
            rest.begin());
        subfolders.emplace_back(std::move(below), rest.first(count));
      }
      rest = rest.subspan(count);
    }
    for (Item* file : files) check(folder, file->path.c_str() + prefix.size(), *file);
    if (has_changed(folder, prefix)) {
      std::set<std::string> expected;
      for (const Item* file : files) expected.insert(file->path);
      for (const auto& [below, inner] : subfolders)
        expected.insert(below.substr(0, below.size() - 1));
      remove_strays(prefix, expected);
    }
    // The threads are spent at the first level that has enough folders to share among them.
    const bool shares = subfolders.size() >= 4 * std::size_t{jobs};
    sys::parallel_for(subfolders.size(), shares ? jobs : 1, [&](std::size_t index) {
      const auto& [below, inner] = subfolders[index];
      enter(folder, below, below.substr(prefix.size(), below.size() - prefix.size() - 1), inner,
            shares ? 1 : jobs);
    });
  }

  std::unordered_map<std::string, std::uint64_t> unchanged_folders() {
    return std::move(unchanged_);
  }

 private:
  void enter(const sys::Descriptor& parent, const std::string& prefix, const std::string& name,
             std::span<Item> items, unsigned jobs) {
    const sys::Descriptor folder(
        openat(parent.get(), name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (folder) return scrub(folder, prefix, items, jobs);
    sys::remove_tree(root_ / prefix.substr(0, prefix.size() - 1));
    for (Item& item : items) item.stamp = 0;
  }

  void check(const sys::Descriptor& folder, const char* name, Item& file) const {
    struct stat status{};
    const bool is_there = fstatat(folder.get(), name, &status, AT_SYMLINK_NOFOLLOW) == 0;
    if (is_there && sys::stamp_of(status) == file.stamp) return;
    file.stamp = 0;
    sys::remove_tree(root_ / file.path);
  }

  bool has_changed(const sys::Descriptor& folder, const std::string& prefix) {
    struct stat status{};
    const auto known = known_->find(prefix);
    if (fstat(folder.get(), &status) != 0 || known == known_->end() ||
        known->second != sys::stamp_of(status)) {
      return true;
    }
    const std::scoped_lock lock(mutex_);
    unchanged_.insert(*known);
    return false;
  }

  void remove_strays(const std::string& prefix, const std::set<std::string>& expected) {
    const Path folder = root_ / prefix;
    struct stat status{};
    if (stat(folder.c_str(), &status) != 0) sys::throw_errno("cannot read " + folder.string());
    const bool is_settled = sys::change_time(status) < began_;
    if ((status.st_mode & 0777U) != usual_mode_) chmod(folder.c_str(), usual_mode_);
    Strings strays;
    for (const auto& entry : fs::directory_iterator(folder)) {
      std::string path = prefix + entry.path().filename().string();
      if (!expected.contains(path)) strays.push_back(std::move(path));
    }
    for (const auto& path : strays) {
      if (!(*keep_)(path)) sys::remove_tree(root_ / path);
    }
    const std::scoped_lock lock(mutex_);
    if (is_settled && strays.empty()) unchanged_[prefix] = sys::stamp_of(status);
  }

  const std::unordered_map<std::string, std::uint64_t>* known_;
  Path root_;
  const Keep* keep_;
  sys::FileTime began_;
  mode_t usual_mode_ = 0777 & ~sys::creation_mask();
  std::mutex mutex_;
  std::unordered_map<std::string, std::uint64_t> unchanged_;
};

// `git read-tree -u` and `git clean` are as fast on 50,000 files (0.22 s against 0.26 s), but they
// miss an edit that keeps a file's size and time of modification, in the second of its checkout.
void Inventory::scrub(const Path& folder, const Keep& keep) {
  constexpr std::size_t files_for_a_thread = 2000;
  const sys::Descriptor top(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (!top) sys::throw_errno("cannot read " + folder.string());
  Scrubber scrubber(*this, folder, keep);
  scrubber.scrub(top, "", items_,
                 static_cast<unsigned>(std::clamp<std::size_t>(items_.size() / files_for_a_thread,
                                                               1, sys::usable_cores())));
  folders_ = scrubber.unchanged_folders();
}

std::vector<git::Entry> Inventory::changes_to(const Wanted& wanted) const {
  std::vector<git::Entry> changes;
  auto old = items_.begin();
  const auto delete_up_to = [&](const std::string* path) {
    for (; old != items_.end() && (path == nullptr || old->path < *path); ++old) {
      // Git reads the id of a deletion too, and wants one of the right length.
      changes.push_back({std::string(git::absent_mode), wanted.files->at(0).id, old->path});
    }
  };
  for (const auto& entry : *wanted.files) {
    delete_up_to(&entry.path);
    const bool is_listed = old != items_.end() && old->path == entry.path;
    if (!is_listed || old->stamp == 0 || old->content != content_of(entry, wanted))
      changes.push_back(entry);
    if (is_listed) ++old;
  }
  delete_up_to(nullptr);
  return changes;
}

void Inventory::settle(const Path& folder, const Wanted& wanted) {
  std::vector<Item> items;
  items.reserve(wanted.files->size());
  std::vector<std::pair<std::size_t, sys::FileTime>> written;
  auto old = items_.begin();
  for (const auto& entry : *wanted.files) {
    while (old != items_.end() && old->path < entry.path) ++old;
    if (old != items_.end() && old->path == entry.path && old->stamp != 0 &&
        old->content == content_of(entry, wanted)) {
      items.push_back(std::move(*old++));
      continue;
    }
    struct stat status{};
    if (lstat((folder / entry.path).c_str(), &status) != 0)
      sys::throw_errno("cannot check out " + entry.path);
    written.emplace_back(items.size(), sys::change_time(status));
    items.push_back({entry.path, content_of(entry, wanted), sys::stamp_of(status)});
  }
  items_ = std::move(items);
  if (written.empty()) return;

  // A second change within the same tick of the clock would leave the stamp as it is.
  constexpr int longest_wait = 12;
  const sys::FileTime newest =
      std::ranges::max(written, {}, [](const auto& each) { return each.second; }).second;
  sys::FileTime now = sys::clock_of(folder.parent_path());
  for (int waited = 0; now <= newest && waited < longest_wait; ++waited) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    now = sys::clock_of(folder.parent_path());
  }
  for (const auto& [index, time] : written) {
    if (time >= now) items_[index].stamp = 0;
  }
}

void Inventory::save(const Path& file) const {
  std::string bytes;
  put(bytes, items_.size());
  for (const auto& item : items_) {
    bytes.append(item.path).push_back('\0');
    put(bytes, item.content);
    put(bytes, item.stamp);
  }
  for (const auto& [path, stamp] : folders_) {
    bytes.append(path).push_back('\0');
    put(bytes, stamp);
  }
  put(bytes, std::hash<std::string>()(bytes));
  sys::write_file(file, bytes);
}

std::optional<Inventory> Inventory::load(const Path& file) {
  const std::string whole = sys::read_untrusted(file).value_or("");
  if (whole.size() < sizeof(std::uint64_t)) return std::nullopt;
  std::string_view bytes = std::string_view(whole).substr(0, whole.size() - sizeof(std::uint64_t));
  std::string_view sum = std::string_view(whole).substr(bytes.size());
  if (take_number(sum) != std::hash<std::string_view>()(bytes)) return std::nullopt;
  Inventory inventory;
  inventory.items_.resize(take_number(bytes));
  for (auto& item : inventory.items_)
    item = {git::take_field(bytes, '\0'), take_number(bytes), take_number(bytes)};
  while (!bytes.empty()) {
    std::string path = git::take_field(bytes, '\0');
    inventory.folders_[std::move(path)] = take_number(bytes);
  }
  return inventory;
}

}  // namespace handoff::snapshot
