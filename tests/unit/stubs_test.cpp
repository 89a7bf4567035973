#include "syntax/stubs.hpp"

#include <gmock/gmock.h>

namespace handoff {
namespace {

using testing::ElementsAre;

std::string erased(const std::string& path, const std::string& source) {
  const auto functions = syntax::outline_of(path, source).functions;
  return syntax::stub(path, source, functions, syntax::StubStyle::erased).text;
}

Strings function_names(const std::string& path, const std::string& source) {
  Strings names;
  for (const auto& each : syntax::outline_of(path, source).functions) names.push_back(each.name);
  return names;
}

TEST(Stubs, PythonKeepsDocstringsIndentsAndLineEnds) {
  EXPECT_EQ(
      erased("a.py", "class A:\r\n\tdef f(self) -> int:\r\n\t\t'''Doc.'''\r\n\t\treturn 1\r\n"),
      "class A:\r\n\tdef f(self) -> int:\r\n\t\t'''Doc.'''\r\n\t\traise "
      "NotImplementedError(\"Not implemented: A.f (a.py)\")\r\n");
  EXPECT_EQ(erased("a \"b.py", "def f(): return 1\n"),
            "def f(): raise NotImplementedError(\"Not implemented: f (a__b.py)\")\n");
}

TEST(Stubs, WhatHasNoBehaviourOrIsATestIsLeftAlone) {
  EXPECT_THAT(function_names(
                  "a.py", "def a(): ...\ndef b():\n  'Doc'\ndef __del__(s): s.x()\ndef c(): c()"),
              ElementsAre("c"));
  EXPECT_THAT(
      function_names(
          "a.rs",
          "#[test]\n#[ignore]\nfn a() { 1; }\n#[cfg(test)]\nmod t { fn b() { 1; } }\n"
          "#[cfg(not(test))]\nfn c() { 1; }\nimpl Drop for A { fn drop(&mut self) { 1; } }"),
      ElementsAre("c"));
  EXPECT_THAT(
      function_names("a.cpp", "TEST(A, B) { f(); }\nA::~A() { f(); }\nint& A::c() { return x; }"),
      ElementsAre("A::c"));
  EXPECT_THAT(
      function_names("a.ts",
                     "(() => { a(); })();\nif (import.meta.vitest) { it('a', () => { a(); }); }\n"
                     "const b = [1].map((x) => x), c = () => 1;"),
      ElementsAre("c"));
  EXPECT_THAT(
      function_names("a.go", "package a\nfunc init() { f() }\nfunc (c *C[T]) Get() { f() }"),
      ElementsAre("C.Get"));
}

TEST(Stubs, GoKeepsOnlyTheImportsThatAreStillUsed) {
  EXPECT_EQ(erased("a.go",
                   "package a\nimport (\n\t\"io\"\n\t\"gopkg.in/yaml.v3\"\n\ts \"strings\"\n)\n"
                   "func F(io.Reader) { yaml.X(s.Y) }\n"),
            "package a\nimport (\n\t\"io\"\n\t_ \"gopkg.in/yaml.v3\"\n\t_ \"strings\"\n)\n"
            "func F(io.Reader) { panic(\"Not implemented: F (a.go)\") }\n");
}

}  // namespace
}  // namespace handoff
