#include "discover/layout.hpp"

#include <gmock/gmock.h>

#include "discover/codeowners.hpp"

namespace handoff {
namespace {

using testing::ElementsAre;

Strings parts_of(const Strings& paths, std::size_t most = discover::default_most_units) {
  std::vector<codegraph::SourceFile> files;
  for (const auto& path : paths)
    files.push_back({{.path = path}, "code", syntax::language_of(path), {.functions = {{}}}});
  codegraph::SourceFiles all;
  for (const auto& file : files) all.push_back(&file);
  Strings parts;
  for (const auto& part : discover::split_by_layout(all, most))
    parts.push_back(part.name + ":" + std::to_string(part.files.size()));
  return parts;
}

TEST(Layout, FollowsEachLanguagesHabits) {
  EXPECT_THAT(parts_of({"src/p/__init__.py", "src/p/a.py", "src/p/b/c.py", "src/p/b/d.py"}),
              ElementsAre("p:1", "a:1", "b:2"));
  EXPECT_THAT(parts_of({"include/zip/read.h", "src/read.c", "src/write.c"}),
              ElementsAre("read:2", "write:1"));
  EXPECT_THAT(parts_of({"a.go", "b.go", "internal/c/c.go"}), ElementsAre("root:2", "c:1"));
  EXPECT_THAT(parts_of({"a.go", "b.go"}), ElementsAre("a:1", "b:1"));
  EXPECT_THAT(parts_of({"src/a.rs", "src/a/b.rs", "src/lib.rs"}), ElementsAre("a:2", "lib:1"));
  EXPECT_THAT(parts_of({"a.py", "b.py", "c/d.py", "c/e.py"}, 2), ElementsAre("c:2", "other:2"));
}

TEST(CodeOwners, TheLastMatchingRuleWins) {
  const discover::CodeOwners owners(
      "* @all\r\n*.js @Org/Web @ann\n/docs/* @docs\nmy\\ lib/ @lib\n/free/\n[Db] @db\n*.sql\n");
  EXPECT_EQ(owners.owner_of("a/b.js"), "ann-web");
  EXPECT_EQ(owners.owner_of("docs/a.py"), "docs");
  EXPECT_EQ(owners.owner_of("docs/deep/a.py"), "all");
  EXPECT_EQ(owners.owner_of("src/my lib/a.py"), "lib");
  EXPECT_EQ(owners.owner_of("free/a.js"), "");
  EXPECT_EQ(owners.owner_of("a.sql"), "db");
}

}  // namespace
}  // namespace handoff
