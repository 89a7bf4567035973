#include "sys/blob_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <vector>

#include "sys/error.hpp"
#include "sys/hash.hpp"
#include "sys/stamp.hpp"

namespace handoff::sys {
namespace {

/// One for each first digit of a key. Each keeps to its share, so a write looks at few files.
constexpr std::uintmax_t shards = 16;
constexpr std::uintmax_t block = 4096;

std::uintmax_t on_disk(std::uintmax_t size) { return (size + block - 1) / block * block; }

std::string checksum_line(const std::string& key, std::string_view text) {
  return sha256(key + sha256(text)) + "\n";
}

void trim(const Path& shard, std::uintmax_t limit) {
  struct File {
    FileTime used;
    std::uintmax_t size;
    Path path;
  };
  std::vector<File> files;
  for (const auto& entry : fs::directory_iterator(shard)) {
    struct stat status{};
    if (lstat(entry.path().c_str(), &status) != 0) continue;
    files.push_back(
        {access_time(status), on_disk(static_cast<std::uintmax_t>(status.st_size)), entry.path()});
  }
  std::ranges::sort(files, std::greater(), &File::used);
  std::uintmax_t total = 0;
  for (const auto& file : files) {
    total += file.size;
    if (total > limit) remove_tree(file.path);
  }
}

}  // namespace

Path BlobCache::file_of(const std::string& key) const { return folder_ / key.substr(0, 1) / key; }

std::optional<std::string> BlobCache::find(const std::string& key) const {
  const Path file = file_of(key);
  std::error_code absent;
  const auto written = fs::last_write_time(file, absent);
  if (absent || fs::file_time_type::clock::now() - written > life_) return std::nullopt;
  const std::string whole = read_untrusted(file).value_or("");
  std::string text = whole.substr(whole.find('\n') + 1);
  if (!whole.starts_with(checksum_line(key, text))) return std::nullopt;
  const std::array<timespec, 2> used_now{{{0, UTIME_NOW}, {0, UTIME_OMIT}}};
  utimensat(AT_FDCWD, file.c_str(), used_now.data(), AT_SYMLINK_NOFOLLOW);
  return text;
}

void BlobCache::put(const std::string& key, const std::string& text) const {
  const Path file = file_of(key);
  const std::string whole = checksum_line(key, text) + text;
  try {
    for (const Path& folder : {folder_, file.parent_path()}) {
      if (path_exists(folder) && !is_folder(folder)) remove_tree(folder);
      mkdir(folder.c_str(), S_IRWXU);
    }
    if (is_folder(file)) remove_tree(file);
    if (on_disk(whole.size()) > limit_ / shards) return erase(key);
    write_file(file, whole);
    trim(file.parent_path(), limit_ / shards);
  } catch (const EnvironmentError&) {
    erase(key);
  } catch (const fs::filesystem_error&) {
    erase(key);
  }
}

void BlobCache::erase(const std::string& key) const {
  std::error_code ignored;
  fs::remove(file_of(key), ignored);
}

}  // namespace handoff::sys
