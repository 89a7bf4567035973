#include "syntax/test_edits.hpp"

#include <gmock/gmock.h>

#include "regression/gone_names.hpp"
#include "regression/pruning.hpp"

namespace handoff::regression {
namespace {

using syntax::SourceText;
using testing::ElementsAre;
using testing::IsEmpty;

/// The file less all that needs `gone`, with single spaces between its words.
std::string without_gone(const std::string& path, const std::string& text) {
  const SourceText source(path, text);
  const std::string pruned = syntax::without_declarations(
      source, find_stale({{.source = &source, .gone = {"gone"}}}).at(path));
  EXPECT_EQ(std::ranges::count(pruned, '\n'), std::ranges::count(text, '\n'));
  return join(split(replace_all(pruned, "\n", " "), ' '), " ");
}

TEST(Pruning, AnImportLosesOnlyTheNameThatIsGone) {
  EXPECT_EQ(without_gone("a.py", "from m import gone, b\n"), "from m import b");
  EXPECT_EQ(without_gone("a.py", "from m import a, gone as c\nx = c\n"), "from m import a 0");
  EXPECT_EQ(without_gone("a.py", "from m import (\n    gone,\n)\n"), "0");
  EXPECT_EQ(without_gone("a.rs", "use m::{a, gone, b};\nuse m::gone;\n"), "use m::{a, b};");
  EXPECT_EQ(without_gone("a.js", "import { gone, b } from './m';\n"), "import { b } from './m';");
  EXPECT_EQ(without_gone("a.js", "import n from './gone.js';\nconst { a, gone } = require('m');\n"),
            "const { a } = require('m');");
}

TEST(Pruning, WhatReliesOnAStaleHelperGoesWithIt) {
  EXPECT_EQ(
      without_gone("a.py", "@fixture\ndef cart(): gone()\ndef test_a(cart): 1\ndef test_b(): 2\n"),
      "0 0 def test_b(): 2");
  EXPECT_EQ(
      without_gone(
          "a.py",
          "class TestA:\n    def setUp(self): gone()\n    def test_a(self): 1\ndef test_b(): 2\n"),
      "0 def test_b(): 2");
  EXPECT_EQ(without_gone("a.py", "class TestA(Base):\n    made = gone\n    def test_a(self): 1\n"),
            "0");
  EXPECT_EQ(without_gone("a.js", "it('b', () => gone());\nit('c', () => b());\n"),
            "it('c', () => b());");
  EXPECT_EQ(without_gone("a.js",
                         "describe('a', () => {\n beforeEach(() => gone());\n it('b', () => "
                         "1);\n});\nit('c', () => 2);\n"),
            "describe('a', () => { }); it('c', () => 2);");
  EXPECT_EQ(
      without_gone("a_test.go",
                   "package a\nimport \"os\"\nfunc TestA() { gone(os.Args) }\nfunc TestB() {}\n"),
      "package a import _ \"os\" func TestB() {}");
}

TEST(Pruning, ACompilersLineNamesItsDeclarationAndAWarningsDoesNot) {
  const SourceText source("tests/a.rs", "fn a() {\n}\nfn b() {\n}\n");
  EXPECT_THAT(blamed_by("error: no\n --> tests/a.rs:4:1\nwarning: unused\n --> "
                        "tests/a.rs:1:1\nerror\n --> data.rs:1:1",
                        source),
              ElementsAre(testing::Key(1)));
}

TEST(InlineTests, TheCodeIsTheChangesAndTheTestsAreAsTheyWere) {
  const SourceText was(
      "lib.rs",
      "/// ```\n/// old\n/// ```\nfn f() { 1 }\n#[cfg(test)]\nmod tests { #[test] fn old() {} }\n");
  const SourceText now("lib.rs", "/// Plain.\nfn f() { 2 }\n#[test]\nfn fresh() {}\n");
  EXPECT_EQ(syntax::with_tests_of(now, was),
            "/// ```\n/// old\n/// ```\nfn f() { 2 }\n\n#[cfg(test)]\nmod tests { #[test] fn old() "
            "{} }\n");
  EXPECT_EQ(syntax::with_tests_of({"a.py", "def f():\n    return 2\n"},
                                  {"a.py", "def f():\n    '>>> f()'\n    return 1\n"}),
            "def f():\n    '>>> f()'\n    return 2\n");
}

TEST(InlineTests, ABodyOnTheLineOfItsDefGetsItsExamplesToo) {
  EXPECT_EQ(
      syntax::with_tests_of({"a.py", "def f(): return 2\n"}, {"a.py", "def f():\n    '>>> f()'\n"}),
      "def f(): '>>> f()'; return 2\n");
}

TEST(InlineTests, ExamplesAreNotPutOnWhatOnlyBearsTheNameOfTheirFunction) {
  const std::vector<std::tuple<std::string, std::string, std::string>> moves{
      {"a.rs", "/// ```\npub fn f() {}\n", "//! A.\nmod f;\npub use f::{f, g};\n"},
      {"a.py", "def f():\n    '>>> f()'\n", "from b import f, g\n"},
      {"a.py", "def f():\n    '>>> f()'\n", "f = other\n"}};
  for (const auto& [path, before, after] : moves)
    EXPECT_EQ(syntax::with_tests_of({path, after}, {path, before}), after);
}

TEST(InlineTests, AModulesOwnDocumentationStaysAtItsTop) {
  EXPECT_EQ(syntax::with_tests_of({"a.rs", "//! A.\nmod b;\npub fn f() {}\n"},
                                  {"a.rs", "//! A.\n/// ```\npub fn f() {}\n"}),
            "//! A.\nmod b;\n/// ```\npub fn f() {}\n");
}

TEST(GoneNames, AMemberIsGoneThoughAnotherTypeHasOneOfItsName) {
  const std::vector<std::tuple<std::string, std::string, std::string>> changes{
      {"a.go", "package a\nfunc (a A) Len() {}\nfunc (b *B) Len() {}\n",
       "package a\nfunc (a A) Len() {}\n"},
      {"a.js", "exports.Len = () => 1;\n", ""},
      {"a.js", "module.exports = { a: 1, Len() {} };\n", "module.exports = { a: 1 };\n"},
      {"a.py", "class A:\n    def __init__(self): self.Len = 1\n",
       "class A:\n    def __init__(self): pass\n"},
      {"a.cpp", "void TEST_SEED(int, int) {}\nint Len() { return 1; }\n", ""}};
  for (const auto& [path, before, after] : changes) {
    const SourceText was(path, before);
    const SourceText now(path, after);
    EXPECT_THAT(GoneNames({{path, &was, &now}}).missed_by({"a", Outcome::unloadable, "no Len"}),
                ElementsAre("Len"))
        << before;
  }
}

TEST(GoneNames, OnlyADefinitionThatWentNowhereElseCountsByItself) {
  const SourceText was(
      "shop.py",
      "def went(): 1\ndef moves(): 1\ndef keeps(a, flag): 1\nclass Cart:\n    def get(self): 1\n");
  const SourceText now("shop.py", "def keeps(a): 1\nclass Cart:\n    pass\n");
  const SourceText added("more.py", "def moves(): 1\n");
  const GoneNames gone({{"shop.py", &was, &now}, {"more.py", nullptr, &added}});
  EXPECT_THAT(gone.meant_by({"tests/a.py", "import shop\n"}), ElementsAre("went"));
  EXPECT_THAT(gone.missed_by({"a", Outcome::failed, "AttributeError: no attribute 'get'"}),
              ElementsAre("get"));
  EXPECT_THAT(gone.meant_by({"tests/a.py", "import other\n"}), IsEmpty());
  EXPECT_THAT(
      gone.missed_by({"a", Outcome::failed, "TypeError: unexpected keyword argument 'flag'"}),
      ElementsAre("flag"));
  EXPECT_THAT(gone.missed_by({"a", Outcome::failed, "assert 2 == 1\n where 2 = moves()"}),
              IsEmpty());
}

}  // namespace
}  // namespace handoff::regression
