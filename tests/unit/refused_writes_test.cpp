#include "judge/refused_writes.hpp"

#include <gmock/gmock.h>

namespace handoff {
namespace {

using testing::Contains;
using testing::IsEmpty;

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
