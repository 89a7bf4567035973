#include <gmock/gmock.h>

#include "judge/refused_writes.hpp"
#include "snapshot/relocation.hpp"

namespace handoff {
namespace {

using testing::Contains;
using testing::IsEmpty;

TEST(Relocation, MovesWholeNamesOnceAndTheInnerFolderFirst) {
  snapshot::Relocation moves;
  moves.add("/no/shop", "/no/shop/cache/tree");
  moves.add("/no/shop/.venv/", "/no/copy");
  moves.add("/", "/never");
  EXPECT_EQ(moves.of("#!/no/shop/.venv/bin/python"), "#!/no/copy/bin/python");
  EXPECT_EQ(moves.of("['/no/shop', '/no/shop/a']"),
            "['/no/shop/cache/tree', '/no/shop/cache/tree/a']");
  for (const std::string other : {"/no/shop-2", "/no/shopping", "/old/no/shop", "/"})
    EXPECT_EQ(moves.of(other), other);
  sys::Environment env{{"PATH", ":/no/shop/.venv/bin::/bin:"}, {"EMPTY", ""}};
  moves.apply_to(env);
  EXPECT_EQ(env, (sys::Environment{{"PATH", ":/no/copy/bin::/bin:"}, {"EMPTY", ""}}));
}

TEST(DeniedPaths, AreFoundInTheWordsOfEachLanguage) {
  for (const char* line :
       {"PermissionError: [Errno 13] Permission denied: '/a/b'",
        "Error: EACCES: permission denied, open '/a/b'",
        "a_test.go:9: open /a/b: permission denied", "sh: 1: cannot create /a/b: Permission denied",
        "java.nio.file.AccessDeniedException: /a/b",
        "java.io.FileNotFoundException: /a/b (Permission denied)",
        "failed to open `/a/b`: Permission denied (os error 13)"})
    EXPECT_THAT(judge::denied_paths(line), Contains("/a/b")) << line;
  EXPECT_THAT(judge::denied_paths("Permission denied: '/a b/c'"), Contains("/a b/c"));
  EXPECT_THAT(judge::denied_paths("File '/a/b'\n403: permission denied"), IsEmpty());
}

}  // namespace
}  // namespace handoff
