#include "syntax/stubs.hpp"

#include <algorithm>
#include <cctype>

#include "syntax/go_edits.hpp"
#include "syntax/language.hpp"
#include "sys/assets.hpp"

namespace handoff::syntax {
namespace {

constexpr std::string_view message_start = "Not implemented: ";

/// Needs no escape in any language's strings.
std::string plain(std::string_view text) {
  std::string kept(text);
  std::ranges::replace_if(
      kept,
      [](unsigned char letter) {
        return std::isalnum(letter) == 0 && !contains("./:-", std::string(1, char(letter)));
      },
      '_');
  return kept;
}

/// A statement that fails. `blocked` hides from the compiler that what follows cannot be reached.
std::string failure(Language language, const std::string& message, StubStyle style) {
  const std::string text = "(\"" + message + "\")";
  const bool erased = style == StubStyle::erased;
  switch (language) {
    case Language::python:
      return "raise NotImplementedError" + text;
    case Language::javascript:
      return (erased ? "" : "if (1 + 1) ") + ("throw new Error" + text) + ";";
    case Language::go:
      return "panic" + text + (erased ? "" : ";");
    case Language::rust:
      return erased ? "panic!" + text : "if true { panic!" + text + " };";
    case Language::java:
      return (erased ? "" : "if (true) ") + ("throw new UnsupportedOperationException" + text) +
             ";";
    case Language::c:
      return erased ? "NOT_IMPLEMENTED" + text + ";" : "__builtin_abort();";
    default:
      return (erased ? "NOT_IMPLEMENTED" : "NOT_IMPLEMENTED_AT_RUN_TIME") + text + ";";
  }
}

/// The text that takes the place of a function's work.
std::string replacement(Language language, std::string_view work, const Function& function,
                        const std::string& statement, StubStyle style) {
  const bool erased = style == StubStyle::erased || language == Language::python;
  if (function.body == Function::Body::same_line) return statement;
  if (function.body == Function::Body::expression)
    return "{ " + statement + (erased ? "" : " return (" + std::string(work) + ");") + " }";
  if (!erased) {
    // C89 allows no declaration after a statement.
    const bool needs_block = language == Language::c;
    return " " + statement + (needs_block ? "{" : "") + std::string(work) +
           (needs_block ? "}" : "");
  }
  const std::size_t last_break = work.rfind('\n');
  if (last_break == std::string_view::npos) return " " + statement + " ";
  const std::string line_end = contains(work, "\r\n") ? "\r\n" : "\n";
  const std::string_view last_line = work.substr(last_break + 1);
  const std::string_view closing_indent = last_line.substr(0, last_line.find_first_not_of(" \t"));
  return line_end + function.indent + statement +
         (language == Language::python ? "" : line_end + std::string(closing_indent));
}

/// What stubs need at the top of their file. Projects may treat unused names as errors.
std::string_view prelude(Language language, StubStyle style) {
  if (style == StubStyle::blocked)
    return language == Language::cpp ? sys::asset("stubs/blocked.h") : "";
  if (language == Language::rust) return "#![allow(unused)]\n";
  return language == Language::c || language == Language::cpp ? sys::asset("stubs/erased.h") : "";
}

/// The hook is assets/python/handoff_events.py's. The function's own work follows.
std::string call_of_hook(const Function& function, const std::string& message) {
  const std::string call =
      R"(__import__("sys").__dict__.get("handoff_stub", "".format)(")" + message + "\")";
  return function.body == Function::Body::same_line ? call + "; " : "\n" + function.indent + call;
}

int line_breaks(std::string_view text) { return static_cast<int>(std::ranges::count(text, '\n')); }

}  // namespace

std::string stub_message(std::string_view path, const Function& function) {
  return std::string(message_start) + plain(function.name) + " (" + plain(path) + ")";
}

Strings stub_messages_in(std::string_view text) {
  Strings found;
  for (std::size_t at = text.find(message_start); at != std::string_view::npos;
       at = text.find(message_start, at + 1)) {
    found.emplace_back(text.substr(at, text.find(')', at) + 1 - at));
  }
  return distinct(found);
}

StubbedSource stub(std::string_view path, std::string_view source,
                   const std::vector<Function>& functions, StubStyle style) {
  const Language language = language_of(path);
  StubbedSource result;
  int line = 1;
  const auto write = [&](std::string_view text) {
    result.text += text;
    line += line_breaks(text);
  };
  std::size_t copied = source.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  write(source.substr(0, copied));
  write(prelude(language, style));
  for (const auto& function : functions) {
    if (function.begin < copied || (style == StubStyle::erased && !function.erasable)) continue;
    write(source.substr(copied, function.begin - copied));
    const std::string message = stub_message(path, function);
    if (function.must_load) {
      write(call_of_hook(function, message));
      copied = function.begin;
      continue;
    }
    const int first_line = line;
    write(replacement(language, source.substr(function.begin, function.end - function.begin),
                      function, failure(language, message, style), style));
    result.stubs.push_back({message, first_line, line});
    copied = function.end;
  }
  if (result.stubs.empty() && language != Language::python) return {.text = std::string(source)};
  write(source.substr(copied));
  if (language == Language::go && style == StubStyle::erased)
    result.text = silence_idle_imports(source, result.text);
  return result;
}

}  // namespace handoff::syntax
