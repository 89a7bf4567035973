#include "cli/flags.hpp"

#include <CLI/CLI.hpp>
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/synopsis.hpp"
#include "sys/error.hpp"
#include "sys/files.hpp"

namespace handoff::cli {
namespace {

std::pair<std::string, std::string> format_and_file(const std::string& wish,
                                                    const Strings& formats) {
  const std::size_t equals = std::min(wish.find('='), wish.size());
  const std::string format = lower_case(wish.substr(0, equals));
  if (!has(formats, format) || equals + 1 >= wish.size()) {
    throw UsageError(
        "--also cannot be '" + wish + "'",
        "Give one of " + join(formats, ", ") + ", and a file: --also junit=report.xml");
  }
  return {format, wish.substr(equals + 1)};
}

Synopsis synopsis_of(const CLI::App& app) {
  Synopsis synopsis{app.get_name(), app.get_description(),
                    trim(replace_all(app.get_footer(), "Example:", "")), app.get_group()};
  for (const CLI::Option* option : app.get_options()) {
    Synopsis::Argument& argument = synopsis.arguments.emplace_back(
        Synopsis::Argument{.form = option->get_expected_max() > 0 ? option->get_type_name() : "",
                           .help = option->get_description(),
                           .is_required = option->get_required(),
                           .is_repeated = option->get_expected_max() > 1});
    for (const auto& name : option->get_snames()) argument.names.push_back("-" + name);
    for (const auto& name : option->get_lnames()) argument.names.push_back("--" + name);
  }
  for (const CLI::App* command : app.get_subcommands({}))
    synopsis.commands.push_back(synopsis_of(*command));
  return synopsis;
}

void declare_common(CLI::App& parser, const Command& command, Common& common) {
  Flags flags(parser);
  flags.text("-C", common.folder, "DIR", "Act as if started in this folder");
  Strings formats{"text", "json"};
  append(formats, command.more_formats);
  flags.choice("--format", common.format, formats, "How to print the result");
  if (has(formats, "junit")) {
    const auto take = [formats, &common](const Strings& wishes) {
      for (const auto& wish : wishes) common.also.push_back(format_and_file(wish, formats));
    };
    parser.add_option_function<Strings>("--also", take, "Write the result to a file too")
        ->type_name("FORMAT=FILE")
        ->allow_extra_args(false);
  }
  if (!command.runs_tests) return;
  if (command.name != "demo")
    flags.text("--config", common.config, "FILE", "Use this configuration");
  flags.choice("--sandbox", common.sandbox, {"auto", "off"},
               "With off, tests and agents can harm your files");
  flags.count("--jobs,-j", common.jobs, 1, "How many trees to judge at once");
  flags.toggle("--no-cache", common.no_cache,
               "Start tests cold, and take nothing from earlier commands");
}

}  // namespace

void Flags::text(const std::string& name, std::string& value, const std::string& form,
                 const std::string& help) {
  app_->add_option(name, value, help)->type_name(form);
}

void Flags::required(const std::string& name, std::string& value, const std::string& form,
                     const std::string& help) {
  app_->add_option(name, value, help)->type_name(form)->required();
}

void Flags::choice(const std::string& name, std::string& value, const Strings& choices,
                   const std::string& help) {
  const auto take = [name, &value, choices](const std::string& given) {
    value = lower_case(given);
    if (!has(choices, value))
      throw UsageError(name + " cannot be '" + given + "'",
                       "Use one of: " + join(choices, ", ") + ".");
  };
  app_->add_option_function<std::string>(name, take, help)->type_name(join(choices, "|"));
}

void Flags::words(const std::string& name, Strings& values, const std::string& form,
                  const std::string& help) {
  app_->add_option(name, values, help)->type_name(form);
}

void Flags::repeatable(const std::string& name, Strings& values, const std::string& form,
                       const std::string& help) {
  app_->add_option(name, values, help)->type_name(form)->allow_extra_args(false);
}

void Flags::toggle(const std::string& name, bool& value, const std::string& help) {
  app_->add_flag(name, value, help);
}

void Flags::number(const std::string& name, std::optional<double>& value, double least, double most,
                   const std::string& help) {
  const auto take = [=, &value](const double& given) {
    const bool in_range = given >= least && given <= most;
    if (!in_range)
      throw UsageError(name + " must be from " + CLI::detail::to_string(least) + " to " +
                       CLI::detail::to_string(most));
    value = given;
  };
  app_->add_option_function<double>(name, take, help)->type_name("X");
}

void Flags::count(const std::string& name, std::optional<int>& value, int least,
                  const std::string& help) {
  const auto take = [=, &value](const int& given) {
    if (given < least) throw UsageError(name + " must be at least " + std::to_string(least));
    value = given;
  };
  app_->add_option_function<int>(name, take, help)->type_name("N");
}

namespace {

void require_a_command(const std::string& word, const Strings& names) {
  if (word.starts_with('-') || has(names, word)) return;
  throw UsageError("unknown command '" + word + "'",
                   word == "undo" ? "Did you mean 'land --undo'?" : suggest(word, names));
}

}  // namespace

int dispatch(const std::vector<CommandGroup>& groups, int argc, char** argv) {
  CLI::App app(
      "Says which of several agents' branches can land, and lands them.\n"
      "With no command, it says what it sees in the repository and what to run next.",
      "handoff");
  app.set_version_flag("--version", "handoff " HANDOFF_VERSION);
  app.require_subcommand(0, 1);
  Common common;
  std::string outer_folder;
  Flags(app).text("-C", outer_folder, "DIR", "Act as if started in this folder");
  std::string shell;
  Flags(app).choice("--completions", shell, {"bash", "zsh", "fish"},
                    "Print the completions for this shell");
  bool wants_man_page = false;
  Flags(app).toggle("--man-page", wants_man_page, "Print the manual page, in roff");
  app.footer("Example:\n  handoff check");

  std::map<const CLI::App*, Action> actions;
  Strings names;
  for (const auto& [title, commands] : groups) {
    for (const auto& command : commands) {
      CLI::App* parser = app.add_subcommand(names.emplace_back(command.name), command.summary);
      parser->group(title);
      parser->footer("Example:\n  " + command.example);
      Flags flags(*parser);
      actions[parser] = command.declare(flags);
      declare_common(*parser, command, common);
    }
  }

  if (argc > 1 && std::string_view(argv[1]) == "help") {
    print(argc > 2 && has(names, argv[2]) ? app.get_subcommand(argv[2])->help("handoff")
                                          : app.help());
    return holds;
  }
  if (argc > 1) require_a_command(argv[1], names);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& asked_for_help) {
    return app.exit(asked_for_help);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    throw UsageError(
        error.what(),
        "See `handoff " + (chosen.empty() ? "" : chosen.front()->get_name() + " ") + "--help`.");
  }
  if (wants_man_page || !shell.empty()) {
    if (!app.get_subcommands().empty())
      throw UsageError("--man-page and --completions take no command");
    print(wants_man_page ? man_page(synopsis_of(app)) : completions(synopsis_of(app), shell));
    return holds;
  }
  for (const auto& folder : {outer_folder, common.folder}) {
    if (!folder.empty() && chdir(folder.c_str()) != 0)
      throw UsageError("cannot enter the folder " + folder);
  }
  if (app.get_subcommands().empty()) return show_overview(common);
  for (const auto& [format, file] : common.also) {
    // It is replaced whole, which must not happen to a device.
    if (sys::path_exists(file) && !sys::is_file(file))
      throw UsageError("--also needs a plain file, and " + file + " is not one");
  }
  common.command = app.get_subcommands().front()->get_name();
  return actions.at(app.get_subcommands().front())(common);
}

}  // namespace handoff::cli
