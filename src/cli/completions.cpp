#include <fmt/format.h>

#include "cli/synopsis.hpp"
#include "sys/assets.hpp"

/// Each shell's logic is in assets/completions. Only its table is made here.
namespace handoff::cli {
namespace {

/// What can be offered for a value: "words A B", or any of "files", "folders" and "branches".
std::string offer_for(const Synopsis::Argument& argument) {
  if (argument.form.empty()) return "";
  if (!argument.choices().empty()) return "words " + join(argument.choices(), " ");
  const auto mentions = [&](const char* word) { return has(split(argument.form, '|'), word); };
  Strings kinds;
  if (mentions("REV") || mentions("BRANCH") || mentions("SOURCE")) kinds.emplace_back("branches");
  if (mentions("FILE") || mentions("PATH")) {
    kinds.emplace_back("files");
  } else if (mentions("DIR") || mentions("SOURCE")) {
    kinds.emplace_back("folders");
  }
  return kinds.empty() ? "words" : join(kinds, " ");
}

/// "command:word:offer:help". A positional argument's word is its number, and "+" follows that of
/// one which takes every further word.
void add_rows(const Synopsis& command, const std::string& scope, Strings& rows) {
  int position = 0;
  for (const auto& argument : command.arguments) {
    const Strings words =
        argument.is_positional()
            ? Strings{std::to_string(++position) + (argument.is_repeated ? "+" : "")}
            : argument.names;
    for (const auto& word : words)
      rows.push_back(
          fmt::format("{}:{}:{}:{}", scope, word, offer_for(argument), first_line(argument.help)));
  }
}

}  // namespace

std::string completions(const Synopsis& program, const std::string& shell) {
  Strings rows;
  add_rows(program, "", rows);
  for (const auto& command : program.commands) {
    rows.push_back(":" + command.name + "::" + command.summary);
    add_rows(command, command.name, rows);
  }
  // These shells all read a word that is quoted in this way, as long as it has no backslash.
  for (auto& row : rows) row = "  " + shell_quote(row);
  return replace_all(std::string(sys::asset("completions/handoff." + shell)), "  @ROWS@",
                     join(rows, shell == "fish" ? " \\\n" : "\n"));
}

}  // namespace handoff::cli
