#include "snapshot/originals.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "git/repository.hpp"
#include "sys/hash.hpp"
#include "sys/parallel.hpp"
#include "sys/stamp.hpp"

namespace handoff::snapshot {
namespace {

constexpr std::int64_t second = 1'000'000'000;

bool is_regular(const git::Entry& file) { return file.mode.starts_with("100"); }

const git::Entry* find_path(const std::vector<git::Entry>& files, const std::string& path) {
  const auto found = std::ranges::lower_bound(files, path, {}, &git::Entry::path);
  return found != files.end() && found->path == path ? &*found : nullptr;
}

sys::Descriptor open_folder(const Path& folder) {
  return sys::Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

std::optional<struct stat> status_of(const sys::Descriptor& root, const git::Entry& file) {
  struct stat status{};
  if (!is_regular(file) ||
      fstatat(root.get(), file.path.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0)
    return std::nullopt;
  return status;
}

std::vector<std::int64_t> times_on_disk(const Path& root, const std::vector<git::Entry>& files) {
  constexpr std::size_t batch = 2000;
  const sys::Descriptor folder = open_folder(root);
  std::vector<std::int64_t> times(files.size());
  sys::parallel_for((files.size() + batch - 1) / batch, sys::usable_cores(), [&](std::size_t part) {
    for (std::size_t at = part * batch; at < std::min((part + 1) * batch, files.size()); ++at) {
      if (const auto status = status_of(folder, files[at]))
        times[at] = sys::modification_time(*status).time_since_epoch().count();
    }
  });
  return times;
}

/// Without settings or attributes git converts nothing, and no file has to be read.
bool may_convert(const git::Repository& repository, const TreeId& tree) {
  const Path xdg = sys::variable("XDG_CONFIG_HOME");
  const Path settings = xdg.empty() ? Path(sys::variable("HOME")) / ".config" : xdg;
  return contains(repository.conversions(), "core.a") ||  // autocrlf or attributesfile
         sys::is_file(repository.root() / ".gitattributes") ||
         sys::is_file(repository.git_folders().front() / "info/attributes") ||
         sys::is_file(settings / "git/attributes") ||
         std::ranges::any_of(*repository.store().listing(tree), git::is_attributes_file,
                             &git::Entry::path);
}

/// The files that git would write with CRLF.
Strings written_with_crlf(const git::Repository& repository) {
  const git::Store& store = repository.store();
  const std::string settings = repository.conversions();
  const bool are_all =
      contains(settings, "core.eol crlf") || contains(settings, "core.autocrlf true");
  return split(store.output({"ls-files", "-z", "--cached", "--others", "--exclude-standard",
                             are_all ? "." : ":(attr:eol=crlf)"}),
               '\0');
}

/// Those whose line ends on disk may not be what git would write. Sizes tell, so none is read.
std::vector<git::Entry> maybe_converted(const git::Repository& repository, const TreeId& tree) {
  auto crlf = std::async(std::launch::async, [&] { return written_with_crlf(repository); });
  const std::string listing =
      repository.store().output({"ls-tree", "-r", "-l", "-z", "--full-tree", tree});
  Strings given_crlf = crlf.get();
  std::ranges::sort(given_crlf);
  const sys::Descriptor root = open_folder(repository.root());
  std::vector<git::Entry> files;
  for (std::string_view rest = listing; !rest.empty();) {  // "mode type id size<tab>path"
    git::Entry file{git::take_field(rest, ' ')};
    git::take_field(rest, ' ');
    file.id = git::take_field(rest, ' ');
    const long long size = std::strtoll(git::take_field(rest, '\t').c_str(), nullptr, 10);
    file.path = git::take_field(rest, '\0');
    const auto status = status_of(root, file);
    if (!status || size == 0 || status->st_size < size || status->st_size > 2 * size) continue;
    if (status->st_size > size || std::ranges::binary_search(given_crlf, file.path))
      files.push_back(std::move(file));
  }
  return files;
}

std::string with_lf(const std::string& text) { return replace_all(text, "\r\n", "\n"); }

}  // namespace

Originals::Originals(const git::Repository& repository, const TreeId& tree, bool with_times) {
  const git::Store& store = repository.store();
  const Path& root = repository.root();
  const std::optional<TreeId> checked_out = root.empty() ? std::nullopt : repository.tree_on_disk();
  if (!checked_out) return;
  if (with_times) {
    times_ = std::async(std::launch::deferred, [store, root, checked_out] {
      const git::Listing files = store.listing(*checked_out);
      return Times{files, times_on_disk(root, *files)};
    });
  }
  if (!may_convert(repository, tree)) return;
  const std::vector<git::Entry> files = maybe_converted(repository, *checked_out);
  if (files.empty()) return;
  const Strings blobs = store.read_all(files);
  for (std::size_t at = 0; at < files.size(); ++at) {
    auto bytes = sys::read_untrusted(root / files[at].path);
    if (bytes && with_lf(*bytes) == blobs[at])
      texts_[files[at].path] = {files[at].id, std::move(*bytes)};
  }
}

const std::string* Originals::bytes_of(const git::Entry& file) const {
  const auto found = texts_.find(file.path);
  const bool is_same = found != texts_.end() && found->second.id == file.id && is_regular(file);
  return is_same ? &found->second.bytes : nullptr;
}

std::int64_t Originals::time_of(const git::Entry& file) const {
  if (!times_.valid() || !is_regular(file)) return 0;
  const auto& [files, nanoseconds] = times_.get();
  const git::Entry* same = find_path(*files, file.path);
  if (same == nullptr || same->id != file.id) return 0;
  return nanoseconds[static_cast<std::size_t>(same - files->data())];
}

std::vector<std::uint64_t> Originals::marks(const std::vector<git::Entry>& files) const {
  std::vector<std::uint64_t> marks;
  marks.reserve(files.size());
  for (const auto& file : files) {
    const std::string* bytes = bytes_of(file);
    marks.push_back(static_cast<std::uint64_t>(time_of(file)) ^
                    (bytes == nullptr ? 0 : std::hash<std::string>()(*bytes)));
  }
  return marks;
}

Strings Originals::imitate(const std::vector<git::Entry>& files, const Path& folder) const {
  Strings changed;
  for (const auto& file : files) {
    const std::string* bytes = bytes_of(file);
    const std::int64_t time = time_of(file);
    if (bytes == nullptr && time <= 0) continue;
    const Path place = folder / file.path;
    if (bytes != nullptr) sys::write_file(place, *bytes, file.mode == "100755");
    const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {time / second, time % second}}};
    if (time > 0) utimensat(AT_FDCWD, place.c_str(), times.data(), AT_SYMLINK_NOFOLLOW);
    changed.push_back(file.path);
  }
  return changed;
}

std::string Originals::identity() const {
  std::string all;
  for (const auto& [path, text] : texts_) all += path + '\0' + sys::sha256(text.bytes);
  return all;
}

}  // namespace handoff::snapshot
