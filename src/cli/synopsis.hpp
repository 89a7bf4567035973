#pragma once

#include <string>
#include <vector>

#include "core/text.hpp"

/// The command line as data, from which the manual page and the completions are made.
namespace handoff::cli {

struct Synopsis {
  struct Argument {
    Strings names;     ///< with their dashes; none if it is positional
    std::string form;  ///< of its value: "DIR", "auto|off"; empty if it takes none
    std::string help;
    bool is_required = false;
    bool is_repeated = false;

    [[nodiscard]] bool is_positional() const { return names.empty(); }
    [[nodiscard]] Strings choices() const {
      return form == lower_case(form) ? split(form, '|') : Strings{};
    }
  };

  std::string name;
  std::string summary;
  std::string example;
  std::string group;  ///< the title of the commands that it is listed with
  std::vector<Argument> arguments;
  std::vector<Synopsis> commands;
};

std::string man_page(const Synopsis& program);
/// `shell` is bash, zsh or fish.
std::string completions(const Synopsis& program, const std::string& shell);

}  // namespace handoff::cli
