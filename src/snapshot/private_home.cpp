#include "snapshot/private_home.hpp"

#include <algorithm>
#include <deque>

#include "core/text.hpp"
#include "sys/scratch.hpp"
#include "sys/write_guard.hpp"
#include "sys/write_limit.hpp"

namespace handoff::snapshot {
namespace {

/// Its files and folders, the top first; or nothing if they are more than these.
std::optional<std::vector<Path>> content_within(const Path& top, std::size_t most_entries,
                                                std::uintmax_t most_bytes) {
  std::vector<Path> found{top};
  std::uintmax_t bytes = 0;
  for (std::size_t at = 0; at < found.size(); ++at) {
    std::error_code unreadable;
    const fs::file_status status = fs::status(found[at], unreadable);
    if (fs::is_regular_file(status)) bytes += fs::file_size(found[at], unreadable);
    if (fs::is_directory(status)) {
      for (fs::directory_iterator entry(found[at], unreadable), end;
           !unreadable && entry != end && found.size() <= most_entries; entry.increment(unreadable))
        found.push_back(entry->path());
    }
    if (found.size() > most_entries || bytes > most_bytes) return std::nullopt;
  }
  return found;
}

void copy_content(const std::vector<Path>& content, const Path& place) {
  for (const auto& source : content) {
    std::error_code lost;
    const Path target = place.native() + source.native().substr(content.front().native().size());
    const fs::file_status status = fs::status(source, lost);
    // A program finds the rest of its installation from where it really lies.
    const bool is_a_program = (status.permissions() & fs::perms::owner_exec) != fs::perms::none &&
                              fs::is_symlink(source, lost);
    // It may hold a key, and a copy would stay in the cache if we were killed.
    const bool stays_private =
        (status.permissions() & (fs::perms::group_read | fs::perms::others_read)) ==
            fs::perms::none &&
        sys::can_limit_writes();
    if (fs::is_directory(status)) {
      fs::create_directory(target, lost);
      fs::permissions(target, status.permissions() | fs::perms::owner_all, lost);
    } else if (fs::is_other(status) || is_a_program || stays_private) {
      fs::create_symlink(source, target, lost);
    } else if (fs::copy_file(source, target, lost)) {
      fs::last_write_time(target, fs::last_write_time(source, lost), lost);
    }
  }
}

bool ends_in_any(const Path& path, const Strings& endings) {
  return std::ranges::any_of(endings,
                             [&](const auto& each) { return path.native().ends_with("/" + each); });
}

/// Tools write all over these, and do as well with an empty one.
bool is_scratch_of_a_tool(const Path& path) {
  static const Strings caches =
      split("go-build uv pip ccache sccache yarn golangci-lint staticcheck deno composer zig", ' ');
  static const Strings others = split(
      ".ccache .npm/_cacache .npm/_logs .gradle/daemon .gradle/native .gradle/.tmp "
      ".gradle/workers go/telemetry",
      ' ');
  return ends_in_any(path, others) ||
         (has(caches, path.filename().string()) &&
          ends_in_any(path.parent_path(), {".cache", "Library/Caches"}));
}

/// Large, but tools write to small files or make new ones directly in these.
bool is_written_inside(const Path& folder) {
  static const Strings folders = split(
      ".local/share .local/state Library/Caches .cache/node node/corepack .cache/huggingface "
      "huggingface/hub .cache/ms-playwright .cargo/registry",
      ' ');
  return ends_in_any(folder, folders);
}

class HomeMaker {
 public:
  explicit HomeMaker(sys::Sandbox& sandbox) : sandbox_(&sandbox) {}

  /// The nearer to the top, the likelier to be written, so those are copied first.
  void show(const Path& source, const Path& place, bool is_home) {
    sandbox_->mounts.push_back({sys::Mount::Kind::disposable, source, place});
    for (waiting_ = {{source, place}}; !waiting_.empty(); waiting_.pop_front()) {
      const auto [folder, copy] = waiting_.front();
      fs::create_directories(copy);
      std::error_code absent;
      if (const auto status = fs::status(folder, absent); !absent)
        fs::permissions(copy, status.permissions() | fs::perms::owner_all);
      std::vector<Path> entries = sys::entries_of(folder);
      std::ranges::sort(entries);
      for (const auto& entry : entries)
        add(entry, copy / entry.filename(), is_home && folder == source);
    }
  }

  std::vector<Path> take_withheld() { return std::move(withheld_); }

 private:
  void add(const Path& source, const Path& place, bool is_on_top) {
    const std::string name = source.filename();
    const bool is_folder = sys::is_folder(source);
    const bool is_of_tools =
        !is_on_top || name.starts_with('.') || name == "go" || name == "Library";
    const Path real = is_folder ? sys::real_path(source) : source;
    if (real == cache_ || is_scratch_of_a_tool(place)) {
      sandbox_->mounts.push_back({sys::Mount::Kind::empty, {}, place});
      return;
    }
    if (is_folder && is_of_tools && (is_on_top || is_written_inside(source))) {
      waiting_.emplace_back(source, place);
      return;
    }
    // macOS asks the user before a program may look into most of the others.
    const bool may_copy = !is_folder || (is_of_tools && !sys::is_inside(cache_, real) &&
                                         !ends_in_any(source.parent_path(), {"Library"}));
    if (may_copy && copy(source, place)) return;
    if (is_limited_ || (is_folder && is_of_tools)) return fs::create_symlink(source, place);
    withheld_.push_back(place);
  }

  /// A folder counts against what is left, so that a home of any size is made quickly.
  bool copy(const Path& source, const Path& place) {
    constexpr std::size_t most_at_once = 100;
    const auto content =
        content_within(source, std::clamp<std::size_t>(entries_left_, 1, most_at_once), 1U << 20U);
    if (!content) return false;
    entries_left_ -= std::min(entries_left_, content->size() - 1);
    copy_content(*content, place);
    return true;
  }

  sys::Sandbox* sandbox_;
  Path cache_ = sys::cache_folder();
  bool is_limited_ = sys::can_limit_writes();
  std::size_t entries_left_ = 1000;
  std::deque<std::pair<Path, Path>> waiting_;
  std::vector<Path> withheld_;
};

}  // namespace

std::vector<Path> give_private_home(const Path& folder, sys::Sandbox& sandbox) {
  sys::Environment& env = sandbox.env;
  HomeMaker maker(sandbox);
  // Hidden names, since `folder` may be on Python's path.
  const Path home = folder / ".home";
  fs::create_directories(home);
  if (const Path real = sys::variable("HOME", env); real.is_absolute() && real.has_relative_path())
    maker.show(real, home, true);
  env["HOME"] = home;
  for (const auto& [name, usual] : sys::Environment{{"XDG_CACHE_HOME", ".cache"},
                                                    {"XDG_CONFIG_HOME", ".config"},
                                                    {"XDG_DATA_HOME", "share"},
                                                    {"XDG_STATE_HOME", "state"},
                                                    {"CARGO_HOME", ".cargo"},
                                                    {"GRADLE_USER_HOME", ".gradle"}}) {
    const Path real = sys::variable(name, env);
    if (!real.is_absolute()) continue;
    maker.show(real, env[name] = folder / ".homes" / usual, false);
  }
  // Each then has its usual place, in the new home.
  for (const char* name :
       {"GOCACHE", "GOTMPDIR", "UV_CACHE_DIR", "PIP_CACHE_DIR", "npm_config_cache",
        "NPM_CONFIG_CACHE", "CCACHE_DIR", "SCCACHE_DIR", "HANDOFF_CACHE_DIR"}) {
    if (sys::variable(name, env) == sys::variable(name)) env.erase(name);
  }
  fs::create_directories(env["TMPDIR"] = folder / "tmp");
  return maker.take_withheld();
}

void make_way(const Path& top, const Path& place) {
  Path folder = top;
  for (const auto& name : place.parent_path().lexically_relative(top)) {
    folder /= name;
    std::error_code no_link;
    const Path real = fs::read_symlink(folder, no_link);
    if (!no_link) fs::remove(folder);
    fs::create_directories(folder);
    for (const auto& entry : no_link ? std::vector<Path>{} : sys::entries_of(real))
      fs::create_symlink(entry, folder / entry.filename());
  }
  sys::remove_tree(place);
}

bool copy_if_small(const Path& source, const Path& place) {
  const auto content = content_within(source, 2000, std::uintmax_t{64} << 20U);
  if (content) copy_content(*content, place);
  return content.has_value();
}

}  // namespace handoff::snapshot
