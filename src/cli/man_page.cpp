#include <cctype>
#include <utility>

#include "cli/synopsis.hpp"
#include "sys/assets.hpp"

namespace handoff::cli {
namespace {

/// As roff that holds no request, and that may be broken between choices.
std::string roff(const std::string& text) {
  std::string line = replace_all(replace_all(text, "\\", "\\e"), "-", "\\-");
  line = replace_all(replace_all(line, "|", "|\\:"), "\n", "\n.br\n\\&");
  return "\\&" + line;
}

std::string in_capitals(std::string text) {
  for (char& each : text) each = static_cast<char>(std::toupper(static_cast<unsigned char>(each)));
  return text;
}

std::string heading_of(const Synopsis& command) {
  std::string text = "handoff " + command.name;
  for (const auto& argument : command.arguments) {
    if (!argument.is_positional() && !argument.is_required) continue;
    const std::string words =
        trim(join(argument.names, " ") + " " + argument.form) + (argument.is_repeated ? "..." : "");
    text += argument.is_required ? " " + words : " [" + words + "]";
  }
  return text + " [OPTION]...";
}

std::string entries_for(const Synopsis& command) {
  std::string text;
  for (const auto& argument : command.arguments) {
    const std::string names =
        argument.is_positional() ? "" : "\\fB" + roff(join(argument.names, ", ")) + "\\fR ";
    text += ".TP\n" + names + "\\fI" + roff(argument.form) + "\\fR\n" + roff(argument.help) + "\n";
  }
  return text;
}

}  // namespace

std::string man_page(const Synopsis& program) {
  std::string commands;
  std::string group;
  for (const auto& command : program.commands) {
    if (std::exchange(group, command.group) != command.group)
      commands += ".SH " + roff(in_capitals("Commands " + group)) + "\n";
    commands += ".SS " + roff(heading_of(command)) + "\n" + roff(command.summary) + ".\n" +
                entries_for(command) + ".PP\nExample:\n.B " + roff(command.example) + "\n";
  }
  std::string page(sys::asset("handoff.1.in"));
  page = replace_all(page, "@VERSION@", HANDOFF_VERSION);
  page = replace_all(page, "@OPTIONS@\n", entries_for(program));
  return replace_all(page, "@COMMANDS@\n", commands);
}

}  // namespace handoff::cli
