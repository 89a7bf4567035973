#include <gmock/gmock.h>

#include <random>

#include "core/graph.hpp"
#include "core/outcome.hpp"
#include "core/paths.hpp"
#include "core/selector.hpp"

namespace handoff {
namespace {

using testing::ElementsAre;

TEST(Selector, MatchesOnlyAtBoundaries) {
  const std::string id = "tests/test_a.py::Class::test_x[a b]";
  for (const char* selector : {".", "tests", "tests/test_a.py", "tests/test_a.py::Class",
                               "tests/test_a.py::Class::test_x", id.c_str()}) {
    EXPECT_TRUE(selects(selector, id)) << selector;
  }
  for (const char* selector :
       {"test", "tests/test_a", "tests/test_a.py::Cl", "tests/test_a.py::Class::test_",
        "tests/test_a.py::Class::test_x[a"}) {
    EXPECT_FALSE(selects(selector, id)) << selector;
  }
  EXPECT_FALSE(selects("a.py::t[x", "a.py::t[x::y]"));
}

TEST(Selector, NestsByTheFrameworksOwnSeparatorsOnly) {
  EXPECT_TRUE(selects("pkg::TestLine", "pkg::TestLine/sub", "/"));
  EXPECT_FALSE(selects("a.js::GET", "a.js::GET/users"));
  EXPECT_FALSE(selects("pkg::", "pkg/inner::TestIn", "/"));
}

TEST(Paths, PatternsCoverFilesFoldersAndGlobs) {
  EXPECT_TRUE(covers("src", "src/a/b.py"));
  EXPECT_FALSE(covers("src", "src2/b.py"));
  EXPECT_TRUE(covers("src/*.py", "src/b.py"));
  EXPECT_FALSE(covers("src/*.py", "src/a/b.py"));
  EXPECT_TRUE(covers("**/b.py", "b.py"));
  EXPECT_TRUE(covers("src/**/b.py", "src/a/c/b.py"));
  EXPECT_TRUE(covers("app/[id]/*.ts", "app/[id]/page.ts"));
  EXPECT_EQ(normalize_path(R"(.\src//a/../b/)"), "src/b");
  EXPECT_TRUE(leaves_tree(normalize_path("a/../../b")));
}

TEST(Report, APassNeverOverwritesAFailure) {
  for (const bool pass_first : {true, false}) {
    TestReport report;
    report.add({"a::t", pass_first ? Outcome::passed : Outcome::failed});
    report.add({"a::t", pass_first ? Outcome::failed : Outcome::passed});
    EXPECT_FALSE(report.passed("a::t"));
  }
}

TEST(Report, AFaultTakesDownWhatMayHaveBeenLostToIt) {
  TestReport report;
  report.add({"src/a.rs::t", Outcome::passed});
  report.add_fault({"src/main.rs", Outcome::unloadable, "", "src"});
  const auto outcome = [&](const char* selector) { return report.select(selector).back().outcome; };
  EXPECT_EQ(outcome("src/a.rs"), Outcome::passed);
  EXPECT_EQ(outcome("src/b.rs::t"), Outcome::unloadable);
  EXPECT_EQ(outcome("src"), Outcome::unloadable);
  EXPECT_EQ(outcome("tests/c.rs"), Outcome::missing);
  report.add_fault({".", Outcome::timed_out});
  EXPECT_EQ(outcome("src/a.rs::t"), Outcome::passed);
  EXPECT_EQ(outcome("src/a.rs"), Outcome::timed_out);
}

TEST(Report, PropertyAGroupPassesExactlyIfItMatchesAndEveryMatchPassed) {
  std::mt19937 random(1);
  const Strings pieces{"a", "b", "/", "::", "[", "]", " ", "."};
  const auto word = [&] {
    std::string text = "a";
    for (auto length = random() % 6; length > 0; --length) text += pieces[random() % pieces.size()];
    return text;
  };
  for (int round = 0; round < 300; ++round) {
    TestReport report;
    for (int count = 0; count < 20; ++count)
      report.add({word(), random() % 5 == 0 ? Outcome::skipped : Outcome::passed});
    const std::string selector = word();
    int matches = 0;
    int passes = 0;
    for (const auto& [id, result] : report.tests()) {
      matches += static_cast<int>(selects(selector, id));
      passes += static_cast<int>(selects(selector, id) && result.passed());
    }
    EXPECT_EQ(report.failing(Strings{selector}).empty(), matches > 0 && passes == matches)
        << selector;
  }
}

Graph graph_of(const Strings& units, const Strings& edges) {
  Graph graph;
  for (const auto& name : units) graph.units.push_back({.name = name, .staffed = name != "x"});
  for (const auto& edge : edges)
    graph.handoffs.push_back({edge, edge.substr(0, 1), edge.substr(1)});
  return graph;
}

TEST(Graph, ProducersComeFirstAndTiesKeepTheirOrder) {
  EXPECT_THAT(graph_of({"c", "a", "b", "d"}, {"ac", "bc"}).dependency_order(),
              ElementsAre("a", "b", "c", "d"));
}

TEST(Graph, SelfEdgesAndUnstaffedUnitsAreIgnored) {
  EXPECT_THAT(graph_of({"a", "x", "b"}, {"aa", "xa", "bx"}).dependency_order(),
              ElementsAre("a", "b"));
}

TEST(Graph, ACycleAndWhatItFeedsComeLastAsDeclared) {
  EXPECT_THAT(graph_of({"d", "b", "a", "c"}, {"ab", "ba", "ad"}).dependency_order(),
              ElementsAre("c", "d", "b", "a"));
}

TEST(Text, PropertyShellWordsUndoQuoting) {
  std::mt19937 random(2);
  const std::string letters = "a '\"\\$;\n*";
  for (int round = 0; round < 300; ++round) {
    Strings words(1 + random() % 3);
    for (auto& word : words) {
      for (auto length = random() % 6; length > 0; --length)
        word += letters[random() % letters.size()];
    }
    EXPECT_EQ(shell_words(shell_join(words)), words);
  }
}

TEST(Text, ReplacesEachMatchOnceFromTheLeft) {
  EXPECT_EQ(replace_all("aaa", "aa", "b"), "ba");
  EXPECT_EQ(replace_all("<a<", "<", "<<"), "<<a<<");
  EXPECT_EQ(replace_all("abab", "ab", ""), "");
  EXPECT_EQ(replace_all("none", "x", "y"), "none");
}

TEST(Text, CutsFallBetweenCharactersAndEscapesAreDropped) {
  EXPECT_EQ(head("aéb", 2), "a [...]");
  EXPECT_EQ(tail("aéb", 2), "[...] b");
  EXPECT_EQ(printable("\x1b[31mred\x1b[0m\r\a\n"), "red\n");
}

}  // namespace
}  // namespace handoff
