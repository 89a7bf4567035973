#include "config/request_list.hpp"

#include <gmock/gmock.h>

#include "sys/error.hpp"

namespace handoff {
namespace {

using testing::ElementsAre;

Strings requests_in(const std::string& text) {
  Strings found;
  for (const auto& request : config::parse_request_list(text, "todo.md").requests)
    found.push_back(request.id + " " + request.instruction);
  return found;
}

TEST(RequestList, TakesTheOutermostItemsWithAllThatIsInThem) {
  const std::string text =
      "# Plan\n\nBe brief.\n\n```\n- code\n```\n<!--\n- hidden\n-->\n1. One\nand more\n   - "
      "nested\n\n"
      "   ```\n   - code\n   ```\n2) [x] Done\n* * *\n-\t[ ] Three\n\nThanks.";
  EXPECT_THAT(requests_in(text),
              ElementsAre("1 One\nand more\n- nested\n\n```\n- code\n```", "3 Three"));
  EXPECT_EQ(config::parse_request_list(text, "").context,
            "# Plan\n\nBe brief.\n\n```\n- code\n```\n* * *\nThanks.");
  EXPECT_THAT(requests_in("  + a\n  + b"), ElementsAre("1 a", "2 b"));
  for (const char* bad : {"", "Just prose.", "- a\n-\n", "- [x] a"})
    EXPECT_THROW(requests_in(bad), UsageError);
}

}  // namespace
}  // namespace handoff
