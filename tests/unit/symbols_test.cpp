#include "syntax/symbols.hpp"

#include <gmock/gmock.h>

namespace handoff::syntax {
namespace {

using testing::ElementsAre;

std::vector<std::string> signatures(std::string_view path, std::string_view source) {
  std::vector<std::string> found;
  for (const auto& symbol : symbols_in(path, source))
    found.push_back(symbol.name + " | " + symbol.signature);
  return found;
}

TEST(Symbols, InPython) {
  EXPECT_THAT(
      signatures(
          "a.py",
          "N = 1\nclass A(B):\n  @cached\n  def f(\n    self, x=1,\n  ) -> int:\n    y = 2\n"),
      ElementsAre("N | N = 1", "A | class A(B)", "A.f | def f(self, x=1) -> int"));
}

TEST(Symbols, HaveNoCommentsInTheirSignatures) {
  EXPECT_THAT(
      signatures("a.py", "def f(\n  x,  # why\n  y='#',\n):  # noqa\n  # how\n  return x\n"),
      ElementsAre("f | def f(x, y='#')"));
  EXPECT_THAT(signatures("a.ts", "function f(/* unused */ x: number) /* ! */ { }"),
              ElementsAre("f | function f(x: number)"));
  EXPECT_THAT(signatures("a.rs", "struct S {\n  /// How many.\n  n: u8 }"),
              ElementsAre("S | struct S { n: u8 }"));
}

TEST(Symbols, InJavaScriptAndTypeScript) {
  EXPECT_THAT(signatures("a.js", "export const f = (x) => { let y; };\nclass A { g(a) {} }"),
              ElementsAre("f | f = (x) =>", "A | class A", "A.g | g(a)"));
  EXPECT_THAT(
      signatures("a.tsx", "interface P { n: number }\nexport function f(p: P): X { return <a/>; }"),
      ElementsAre("P | interface P", "P.n | n: number", "f | function f(p: P): X"));
}

TEST(Symbols, InGoRustAndJava) {
  EXPECT_THAT(
      signatures("a.go", "package a\nconst N = 1\nfunc (s *S) F(x int) error { return nil }"),
      ElementsAre("N | N = 1", "F | func (s *S) F(x int) error"));
  EXPECT_THAT(signatures("a.rs", "struct S { n: u8 }\nimpl S { pub fn f(&self) -> u8 { 1 } }"),
              ElementsAre("S | struct S { n: u8 }", "S | impl S", "S.f | pub fn f(&self) -> u8"));
  EXPECT_THAT(signatures("A.java", "class A { int f(int x) { return x; } }"),
              ElementsAre("A | class A", "A.f | int f(int x)"));
}

TEST(Symbols, InCAndCpp) {
  EXPECT_THAT(signatures("a.c", "char *f(int x) { return 0; }"), ElementsAre("f | char *f(int x)"));
  EXPECT_THAT(signatures("a.hpp", "namespace n { struct A { int& f() const; }; int g(int); }"),
              ElementsAre("A | struct A", "A.f | int& f() const", "g | int g(int)"));
}

TEST(Symbols, WhatDoesNotParseIsNoError) {
  EXPECT_TRUE(signatures("a.txt", "def f(): pass").empty());
  EXPECT_TRUE(signatures("a.py", std::string(20000, '(')).empty());
}

}  // namespace
}  // namespace handoff::syntax
