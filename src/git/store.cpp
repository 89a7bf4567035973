#include "git/store.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>

#include "git/skeleton.hpp"
#include "sys/error.hpp"
#include "sys/scratch.hpp"

namespace handoff::git {
namespace {

constexpr auto fixed_date = "2000-01-01T00:00:00Z";

/// Whatever the user's settings say, git must run no hook or daemon and see whole trees.
/// Its LFS filter would write to the user's repository; see real_content.hpp for our own way.
Strings fixed_settings() {
  Strings words;
  for (const char* setting :
       {"core.hooksPath=/dev/null", "core.fsmonitor=false", "core.splitIndex=false",
        "core.untrackedCache=false", "core.sparseCheckout=false", "index.sparse=false",
        "core.safecrlf=false", "core.ignoreStat=false", "core.checkStat=default",
        "core.trustctime=true", "core.quotePath=false", "submodule.recurse=false", "gc.auto=0",
        "filter.lfs.process=", "filter.lfs.smudge=", "filter.lfs.clean=",
        "filter.lfs.required=false", "core.warnAmbiguousRefs=true"}) {
    words.insert(words.end(), {"-c", setting});
  }
  return words;
}

[[noreturn]] void throw_shallow(const std::string& problem) {
  throw EnvironmentError(
      problem + ", and this clone is shallow",
      "Fetch the history: git fetch --unshallow (in GitHub Actions, fetch-depth: 0)");
}

bool is_object_id(std::string_view name) {
  return (name.size() == 40 || name.size() == 64) &&
         name.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

Strings tree_question(const CommitId& commit) {
  return {"rev-parse", "--verify", commit.str() + "^{tree}"};
}

/// For `update-index --index-info`. Deletions go first, since a folder may take a file's place.
std::string index_info(std::vector<Entry> changes) {
  std::ranges::stable_partition(changes, &Entry::deleted);
  std::string text;
  for (const auto& change : changes)
    text += change.mode + " " + change.id + "\t" + change.path + '\0';
  return text;
}

}  // namespace

/// What git has said of objects, which never change.
struct Store::Memory {
  std::mutex mutex;
  std::map<Strings, std::string> outputs;
  std::size_t bytes = 0;
  std::deque<std::pair<std::string, Listing>> listings;  ///< the last few
};

Store::Store(sys::Environment env, Path scratch)
    : env_(std::move(env)), scratch_(std::move(scratch)), memory_(std::make_shared<Memory>()) {}

std::string Store::lasting_output(const Strings& args, const Strings& objects) const {
  constexpr std::size_t most_bytes = std::size_t{8} << 20U;
  if (!std::ranges::all_of(objects, is_object_id)) return output(args);
  std::unique_lock lock(memory_->mutex);
  if (const auto known = memory_->outputs.find(args); known != memory_->outputs.end())
    return known->second;
  lock.unlock();
  std::string answer = output(args);
  lock.lock();
  if (memory_->bytes + answer.size() < most_bytes) {
    memory_->bytes += answer.size();
    memory_->outputs[args] = answer;
  }
  return answer;
}

Strings paths_of(const std::vector<Entry>& entries) {
  Strings paths;
  paths.reserve(entries.size());
  for (const auto& entry : entries) paths.push_back(entry.path);
  return paths;
}

std::string take_field(std::string_view& text, char end) {
  std::string field(text.substr(0, text.find(end)));
  text.remove_prefix(std::min(text.size(), field.size() + 1));
  return field;
}

std::string null_terminated(const Strings& items) {
  std::string text;
  for (const auto& item : items) text.append(item).push_back('\0');
  return text;
}

Store Store::own(const Path& folder, const std::string& object_format) {
  sys::Environment env{{"PATH", sys::variable("PATH")},    {"GIT_DIR", folder},
                       {"GIT_CONFIG_GLOBAL", "/dev/null"}, {"GIT_CONFIG_NOSYSTEM", "1"},
                       {"GIT_ATTR_NOSYSTEM", "1"},         {"GIT_AUTHOR_DATE", fixed_date},
                       {"GIT_COMMITTER_DATE", fixed_date}};
  lay_out(folder, object_format, true);
  sys::write_file(folder / "info/attributes", without_filters);
  Store store(std::move(env), folder);
  store.is_own_ = true;
  return store;
}

sys::Exit Store::try_run(const Strings& args, const Context& context) const {
  sys::Command command{.argv = fixed_settings(), .env = env_, .input = context.input};
  append(command.argv, args);
  command.is_childless = starts_no_process(args) || (is_own_ && args.front() != "bundle");
  if (!context.index.empty()) command.env["GIT_INDEX_FILE"] = context.index;
  if (!context.work_tree.empty()) command.env["GIT_WORK_TREE"] = context.work_tree;
  command.folder =
      command.env.contains("GIT_WORK_TREE") ? Path(command.env["GIT_WORK_TREE"]) : scratch_;
  for (const std::string who : {"GIT_AUTHOR_", "GIT_COMMITTER_"}) {
    if (context.as_user) break;
    sys::override_with(command.env,
                       {{who + "NAME", "handoff"}, {who + "EMAIL", "handoff@localhost"}});
  }
  sys::override_with(command.env, context.env);
  return run_git(std::move(command));
}

std::string Store::output(const Strings& args, const Context& context) const {
  sys::Exit exit = try_run(args, context);
  if (!exit.ok())
    throw EnvironmentError("git " + args.front() + " failed: " + tail(trim(exit.err), 2000));
  return std::move(exit.out);
}

std::string Store::line(const Strings& args, const Context& context) const {
  return trim(output(args, context));
}

void Store::run(const Strings& args, const Context& context) const { (void)output(args, context); }

std::optional<CommitId> Store::find_commit(const std::string& revision) const {
  const auto parse = [&](const std::string& name) {
    return try_run({"rev-parse", "--verify", "--end-of-options", name + "^{commit}"});
  };
  sys::Exit exit = parse(revision);
  // Git takes a tag before a branch of the same name. Work lies on branches, so we do not.
  const std::string name = revision.substr(0, revision.find_first_of("~^"));
  if (contains(exit.err, "' is ambiguous") && name != "HEAD" && !is_object_id(name)) {
    for (const std::string kind : {"refs/heads/", "refs/remotes/"}) {
      if (!try_run({"show-ref", "--verify", "--quiet", kind + name}).ok()) continue;
      exit = parse(kind + revision);
      break;
    }
  }
  if (!exit.ok() || exit.out.starts_with('^')) return std::nullopt;
  return CommitId(trim(exit.out));
}

CommitId Store::commit_of(const std::string& revision) const {
  if (auto found = find_commit(revision)) return *found;
  const std::string problem = "there is no revision '" + revision + "'";
  if (is_shallow()) throw_shallow(problem);
  throw UsageError(
      problem,
      did_you_mean(revision, branches())
          .value_or(
              "Name a commit, branch or tag of the repository; fetch it first if it is remote."));
}

std::optional<CommitId> Store::parent_of(const CommitId& commit) const {
  return find_commit(commit.str() + "^");
}

std::optional<CommitId> Store::merge_base(const std::string& one, const std::string& other) const {
  sys::Exit exit = try_run({"merge-base", one, other});
  if (contains(exit.err, "' is ambiguous")) {
    exit = try_run({"merge-base", find_commit(one).value_or(CommitId()),
                    find_commit(other).value_or(CommitId())});
  }
  return exit.ok() ? std::optional(CommitId(trim(exit.out))) : std::nullopt;
}

TreeId Store::empty_tree() const { return TreeId(line({"mktree"})); }

TreeId Store::tree_of(const CommitId& commit) const {
  return TreeId(trim(lasting_output(tree_question(commit), {commit})));
}

std::string Store::object_format() const {
  return trim(lasting_output({"rev-parse", "--show-object-format"}, {}));
}

bool Store::is_shallow() const {
  return trim(lasting_output({"rev-parse", "--is-shallow-repository"}, {})) == "true";
}

bool Store::is_ancestor(const CommitId& older, const CommitId& newer) const {
  return try_run({"merge-base", "--is-ancestor", older, newer}).ok();
}

Strings Store::branches() const {
  return split(output({"for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"}), '\n');
}

void Store::require_common_history(const CommitId& one, const CommitId& other) const {
  if (is_shallow() &&
      !line({"rev-list", "--max-parents=0", one.str() + "..." + other.str()}).empty()) {
    throw_shallow("the common ancestor is not within the fetched history");
  }
}

std::vector<Entry> Store::list(const ObjectId& tree) const { return *listing(tree); }

Listing Store::listing(const ObjectId& tree) const {
  std::unique_lock lock(memory_->mutex);
  for (const auto& [id, known] : memory_->listings) {
    if (id == tree.str()) return known;
  }
  lock.unlock();
  const std::string text = output({"ls-tree", "-r", "-z", "--full-tree", tree});
  std::vector<Entry> files;
  files.reserve(static_cast<std::size_t>(std::ranges::count(text, '\0')));
  for (std::string_view rest = text; !rest.empty();) {  // "mode type id<tab>path"
    std::string mode = take_field(rest, ' ');
    take_field(rest, ' ');
    files.push_back({std::move(mode), take_field(rest, '\t'), take_field(rest, '\0')});
  }
  return remember_listing(tree, std::move(files));
}

Listing Store::remember_listing(const ObjectId& tree, std::vector<Entry> files) const {
  constexpr std::size_t most_kept = 3;
  if (!std::ranges::is_sorted(files, {}, &Entry::path)) std::ranges::sort(files, {}, &Entry::path);
  auto shared = std::make_shared<const std::vector<Entry>>(std::move(files));
  const std::scoped_lock lock(memory_->mutex);
  if (is_object_id(tree.str())) memory_->listings.emplace_front(tree, shared);
  if (memory_->listings.size() > most_kept) memory_->listings.pop_back();
  return shared;
}

std::vector<Entry> Store::changes(const ObjectId& from, const ObjectId& to) const {
  if (from.str() == to.str()) return {};
  const Strings records = split(lasting_output({"diff-tree", "-r", "-z", "--no-renames",
                                                "--ignore-submodules=none", from, to},
                                               {from, to}),
                                '\0');
  std::vector<Entry> entries;
  for (std::size_t at = 0; at + 1 < records.size(); at += 2) {
    const Strings fields = split(records[at], ' ');  // ":mode mode id id status", then the path
    entries.push_back({fields.at(1), fields.at(3), records[at + 1]});
  }
  return entries;
}

std::string Store::patch(const ObjectId& from, const ObjectId& to) const {
  return output({"diff-tree", "-r", "--patch", "--find-renames", from, to});
}

std::string Store::exact_patch(const ObjectId& from, const ObjectId& to) const {
  return output(
      {"diff-tree", "-r", "--patch", "--binary", "--full-index", "--no-renames", from, to});
}

std::optional<std::string> Store::read(const ObjectId& tree, const std::string& path) const {
  sys::Exit exit = try_run({"cat-file", "blob", tree.str() + ":" + path});
  if (!exit.ok()) return std::nullopt;
  return std::move(exit.out);
}

Strings Store::read_all(const std::vector<Entry>& files) const {
  std::string ids;
  for (const auto& file : files) ids += file.id + "\n";
  const std::string answers = output({"cat-file", "--batch=%(objectsize)"}, {.input = ids});
  Strings contents;
  for (std::size_t at = 0; contents.size() < files.size();) {
    const std::size_t start = answers.find('\n', at) + 1;
    const std::string size = trim(answers.substr(at, start - at));
    if (size.ends_with("missing"))
      throw EnvironmentError("git does not have the file " + files[contents.size()].path);
    at = start + contents.emplace_back(answers.substr(start, std::stoul(size))).size() + 1;
  }
  return contents;
}

std::vector<Entry> Store::write_all(std::vector<Entry> files, const Strings& contents) const {
  if (contents.empty()) return {};
  const sys::ScratchFolder folder;
  std::string paths;
  for (std::size_t index = 0; index < contents.size(); ++index) {
    const Path file = folder.path() / std::to_string(index);
    sys::write_file(file, contents[index]);
    paths += file.string() + "\n";
  }
  const Strings ids =
      split(output({"hash-object", "-w", "--no-filters", "--stdin-paths"}, {.input = paths}), '\n');
  for (std::size_t index = 0; index < files.size(); ++index) files[index].id = ids.at(index);
  return files;
}

TreeId Store::write_tree(const Context& context) const {
  return TreeId(line({"write-tree"}, context));
}

TreeId Store::edit(const TreeId& tree, const std::vector<Entry>& changes) const {
  if (changes.empty()) return tree;
  const TemporaryIndex index(*this);
  run({"read-tree", tree}, {.index = index.path()});
  run({"update-index", "-z", "--index-info"},
      {.input = index_info(changes), .index = index.path()});
  return write_tree({.index = index.path()});
}

TreeId Store::apply(const ObjectId& tree, const Path& patch_file) const {
  const TemporaryIndex index(*this);
  run({"read-tree", tree}, {.index = index.path()});
  // Patches written by hand often lack trailing context, which git would take for the file's end.
  const sys::Exit exit =
      try_run({"apply", "--cached", "--unidiff-zero", "--whitespace=nowarn", patch_file},
              {.index = index.path()});
  if (!exit.ok()) {
    throw UsageError(
        "the patch " + patch_file.string() + " does not apply to the base:\n" + trim(exit.err),
        "Make it with `git diff --binary`, and keep its line ends and its last newline.");
  }
  return write_tree({.index = index.path()});
}

CommitId Store::commit(const TreeId& tree, const std::vector<CommitId>& parents,
                       const std::string& message) const {
  Strings args{"commit-tree", "--no-gpg-sign", tree};
  for (const auto& parent : parents) args.insert(args.end(), {"-p", parent});
  CommitId made(line(args, {.input = message + "\n"}));
  const std::scoped_lock lock(memory_->mutex);
  if (is_object_id(tree.str())) memory_->outputs[tree_question(made)] = tree;
  return made;
}

void Store::copy_objects(const std::vector<CommitId>& commits, const Path& git_folder) const {
  fs::create_directories(git_folder / "objects/pack");
  // Git writes a pack among its own objects and then renames it, which fails between file systems.
  // So for this command the objects are theirs, and ours are only borrowed.
  Store theirs = *this;
  const std::string ours = env_.contains("GIT_OBJECT_DIRECTORY") ? env_.at("GIT_OBJECT_DIRECTORY")
                                                                 : env_.at("GIT_DIR") + "/objects";
  theirs.env_["GIT_OBJECT_DIRECTORY"] = git_folder / "objects";
  theirs.env_["GIT_ALTERNATE_OBJECT_DIRECTORIES"] =
      "\"" + replace_all(replace_all(ours, "\\", "\\\\"), "\"", "\\\"") + "\"";
  theirs.run({"pack-objects", "--quiet", "--revs", "--window=0", git_folder / "objects/pack/pack"},
             {.input = join(Strings(commits.begin(), commits.end()), "\n") + "\n"});
}

void Store::check_out(const ObjectId& tree, const Path& folder, const Path& index) const {
  fs::create_directories(folder);
  run({"read-tree", "--reset", "-u", tree}, {.index = index, .work_tree = folder});
}

void Store::check_out(const std::vector<Entry>& changes, const Path& folder,
                      const Path& index) const {
  if (changes.empty()) return;
  run({"update-index", "-z", "--index-info"},
      {.input = index_info(changes), .index = index, .work_tree = folder});
  Strings written;
  for (const auto& change : changes) {
    if (!change.deleted()) written.push_back(change.path);
  }
  run({"checkout-index", "--force", "--index", "-z", "--stdin"},
      {.input = null_terminated(written), .index = index, .work_tree = folder});
}

TemporaryIndex::TemporaryIndex(const Store& store) {
  static std::atomic<unsigned> made = 0;
  path_ = store.scratch() / ("index-" + std::to_string(getpid()) + "-" + std::to_string(made++));
  fs::remove(path_);
}

TemporaryIndex::~TemporaryIndex() { unlink(path_.c_str()); }

}  // namespace handoff::git
