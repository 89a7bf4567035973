#include <gmock/gmock.h>
#include <sys/stat.h>

#include <random>

#include "git/repository.hpp"
#include "merges/merge_set.hpp"
#include "snapshot/snapshot.hpp"
#include "sys/blob_cache.hpp"
#include "sys/error.hpp"
#include "sys/hash.hpp"
#include "sys/scratch.hpp"

// Each shortcut that is taken for speed, against the plain way of doing the same.
namespace handoff {
namespace {

/// Random trees over few names, so that files, links and folders take each other's places.
class Forest {
 public:
  explicit Forest(unsigned seed) : random_(seed) {
    for (const std::string text : {"a", "b", "c"})
      blobs_.push_back(store.line({"hash-object", "-w", "--stdin"}, {.input = text}));
  }

  std::size_t below(std::size_t limit) { return random_() % limit; }

  std::string path() {
    std::string made(1, "abc"[below(3)]);
    while (below(3) > 0 && made.size() < 5) made += {'/', "abc"[below(3)]};
    return made;
  }

  TreeId edited(const TreeId& tree, std::size_t edits) {
    std::map<std::string, git::Entry> changes;
    const std::vector<git::Entry> files = store.list(tree);
    for (; edits > 0; --edits) {
      git::Entry entry{Strings{"100644", "100644", "100755", "120000"}[below(4)], blobs_[below(3)],
                       path()};
      if (below(3) == 0 && files.size() > 1) {  // a move
        git::Entry old = files[below(files.size())];
        entry = {std::exchange(old.mode, git::absent_mode), old.id, entry.path};
        changes[old.path] = old;
      }
      changes[entry.path] = entry;
    }
    std::vector<git::Entry> listed;
    for (const auto& [name, entry] : changes) listed.push_back(entry);
    return store.edit(tree, listed);
  }

  sys::ScratchFolder scratch;
  git::Store store = git::Store::own(scratch.path() / "store", "sha1");
  TreeId empty = store.empty_tree();

 private:
  std::mt19937 random_;
  Strings blobs_;
};

std::map<std::string, std::string> contents(const Path& folder) {
  std::map<std::string, std::string> found;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    found[entry.path().lexically_relative(folder)] =
        std::to_string(static_cast<int>(entry.symlink_status().permissions())) +
        (entry.is_symlink()     ? "->" + fs::read_symlink(entry).string()
         : entry.is_directory() ? "/"
                                : sys::read_file(entry));
  }
  return found;
}

/// One of the things that a test may do to its tree.
void spoil(Forest& forest, const Path& folder, const Path& outside) {
  const Strings scripts{R"(printf z | dd of="$1" conv=notrunc,nocreat; touch -c -r . "$1")",
                        R"(rm -rf "$1")",
                        R"(mkdir -p "$1")",
                        R"(touch "$1.new")",
                        R"(chmod 700 "$1")",
                        R"(mv -T "$1" swap && mv -T "$2" "$1" && mv -T swap "$2")",
                        R"(rm -rf "$1" && ln -s "$3" "$1")"};
  (void)sys::run({.argv = {"sh", "-c", scripts[forest.below(scripts.size())], "sh", forest.path(),
                           forest.path(), outside},
                  .folder = folder});
}

TEST(Snapshot, EqualsAFreshCheckoutWhateverWasDoneToIt) {
  Forest forest(1);
  const Path pool = forest.scratch.path() / "pool";
  const Path outside = forest.scratch.path() / "outside";
  const Path fresh = forest.scratch.path() / "fresh";
  TreeId tree = forest.edited(forest.empty, 12);
  for (int step = 0; step < 60; ++step) {
    tree = forest.edited(tree, forest.below(3));
    sys::recreate_folder(outside);
    for (const char* name : {"a", "b/a", "c"}) sys::write_file(outside / name, "theirs");
    const auto theirs = contents(outside);
    snapshot::Snapshot snapshot = snapshot::Snapshot::take(pool);
    snapshot.open();
    snapshot.show(forest.store, tree, {});
    snapshot.save();
    snapshot.mark_sound();
    ASSERT_EQ(contents(outside), theirs) << step;

    sys::recreate_folder(fresh);
    forest.store.check_out(tree, fresh / "files", fresh / "index");
    ASSERT_EQ(contents(snapshot.files()), contents(fresh / "files")) << step;
    ASSERT_EQ(forest.store.write_tree({.index = snapshot.index()}), tree) << step;
    for (auto count = forest.below(4); count > 0; --count) spoil(forest, snapshot.files(), outside);
  }
}

TEST(Snapshot, LeavesAloneWhatHasNotChanged) {
  Forest forest(2);
  const TreeId tree = forest.edited(forest.empty, 12);
  const git::Entry first = forest.store.list(tree).front();
  std::vector<std::int64_t> times;
  for (const auto& each : {tree, forest.store.edit(tree, {{first.mode, first.id, "new/file"}})}) {
    snapshot::Snapshot snapshot = snapshot::Snapshot::take(forest.scratch.path() / "pool");
    snapshot.open();
    snapshot.show(forest.store, each, {});
    snapshot.save();
    snapshot.mark_sound();
    struct stat status{};
    ASSERT_EQ(lstat((snapshot.files() / first.path).c_str(), &status), 0);
    times.push_back(status.st_ctim.tv_nsec);
  }
  EXPECT_EQ(times[0], times[1]);
}

Strings described(const std::vector<git::Entry>& files) {
  Strings lines;
  for (const auto& file : files) lines.push_back(file.mode + " " + file.id + " " + file.path);
  return lines;
}

TEST(WorkingTree, IsWhatIsOnDiskWhateverItsIndexSays) {
  Forest forest(3);
  const Path root = forest.scratch.path() / "theirs";
  const Strings changes{R"(git add -N -- "$1")", R"(git add -A -- "$1")",
                        R"(git rm -rf --cached -- "$1")",
                        R"(git update-index --assume-unchanged -- "$1")"};
  for (int step = 0; step < 30; ++step) {
    sys::recreate_folder(root);
    const git::TemporaryIndex unused(forest.store);
    forest.store.check_out(forest.edited(forest.empty, 12), root, unused.path());
    sys::write_file(root / "odd name\twith\nblanks", "");
    const auto shell = [&](const std::string& script) {
      (void)sys::run({.argv = {"sh", "-c", script, "sh", forest.path()}, .folder = root});
    };
    shell("git init -q --object-format=sha1 && git add -A");
    for (int count = 0; count < 4; ++count) {
      shell(changes[forest.below(changes.size())]);
      spoil(forest, root, "elsewhere");
    }

    const sys::ScratchFolder scratch;
    const git::Repository repository(root, scratch.path());
    const TreeId tree = repository.capture_working_tree([] { return Strings{}; });
    const git::TemporaryIndex index(forest.store);
    const git::Context plain{.index = index.path(), .work_tree = root};
    forest.store.run({"add", "--all"}, plain);
    ASSERT_EQ(described(repository.store().list(tree)),
              described(forest.store.list(forest.store.write_tree(plain))))
        << step;
  }
}

TEST(MergeSet, KnowsWhichPairsMergeAsGitDoes) {
  std::map<bool, int> seen;
  for (unsigned seed = 0; seed < 4; ++seed) {
    Forest forest(seed);
    const git::Store& store = forest.store;
    const auto child_of = [&](const CommitId& parent) {
      return store.commit(forest.edited(store.tree_of(parent), 1), {parent},
                          std::to_string(forest.below(1000)));
    };
    // Members start from the base, from before it, or from each other.
    std::vector<CommitId> starts{store.commit(forest.edited(forest.empty, 10), {}, "Root")};
    const CommitId base = starts.emplace_back(child_of(starts.front()));
    std::vector<merges::MergeSet::Member> members;
    while (members.size() < 12)
      members.push_back({"", starts.emplace_back(child_of(
                                 starts[forest.below(std::min<std::size_t>(starts.size(), 3))]))});
    merges::MergeSet set(store, base, members);
    for (std::size_t one = 0; one < set.size(); ++one) {
      for (std::size_t other = 0; other < one; ++other) {
        bool merges = false;
        try {
          merges = set.merges({one}) && set.merges({other, one});
        } catch (const EnvironmentError&) {  // git 2.39 fails an assertion on some renames
          continue;
        }
        EXPECT_EQ(set.fit(other, one), merges) << seed << ": " << other << ", " << one;
        ++seen[merges];
      }
    }
  }
  EXPECT_THAT(seen, testing::ElementsAre(testing::Pair(false, testing::Gt(20)),
                                         testing::Pair(true, testing::Gt(20))));
}

TEST(BlobCache, KeepsToItsLimitAndKeepsWhatIsUsed) {
  const sys::ScratchFolder scratch;
  constexpr std::uintmax_t limit = 1U << 20U;
  const sys::BlobCache cache(scratch.path() / "cache", limit, std::chrono::hours(1));
  const std::string used = sys::sha256("used");
  cache.put(used, "text");
  for (int number = 0; number < 600; ++number) {
    cache.put(sys::sha256(std::to_string(number)), std::string(6000, 'x'));
    ASSERT_EQ(cache.find(used), "text");
  }
  std::uintmax_t bytes = 0;
  for (const auto& entry : fs::recursive_directory_iterator(scratch.path() / "cache"))
    bytes += entry.is_regular_file() ? entry.file_size() : 0;
  EXPECT_THAT(bytes, testing::AllOf(testing::Gt(limit / 2), testing::Le(limit)));
  EXPECT_FALSE(sys::BlobCache(scratch.path() / "cache", limit, std::chrono::hours(0)).find(used));
}

}  // namespace
}  // namespace handoff
