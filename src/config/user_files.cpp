#include "config/user_files.hpp"

#include <algorithm>

#include "config/limits.hpp"
#include "config/sections.hpp"
#include "sys/assets.hpp"
#include "sys/encoding.hpp"
#include "sys/environment.hpp"
#include "sys/error.hpp"

namespace handoff::config {
namespace {

void require_small(std::uintmax_t bytes, const std::string& origin) {
  if (bytes > largest_file)
    throw UsageError(origin + ": the file is larger than " + std::to_string(largest_file >> 20U) +
                     " MiB");
}

AgentPreset parse_preset(std::string_view text, const Path& file) {
  const toml::table document = parse_toml(text, file);
  const Table table(document, "an agent's preset", file);
  table.allow({"format", "command", "own_command", "program", "install", "env", "expose", "reply",
               "needs_model"});
  const std::string reply = lower_case(table.text("reply"));
  if (!has(Strings{"", "output", "model"}, reply))
    table.fail("reply", "unknown reply '" + reply + "'", "Use \"output\" or \"model\".");
  return {.command = table.required_text("command", "my-agent --model $HANDOFF_MODEL"),
          .own_command = table.text("own_command"),
          .program = table.text("program"),
          .install = table.text("install"),
          .env = read_variables(table),
          .expose = machine_paths(table, "expose", file.parent_path()),
          .reply_from_model = reply == "model",
          .needs_model = table.flag("needs_model", true)};
}

}  // namespace

Path user_folder() {
  const Path xdg = sys::variable("XDG_CONFIG_HOME");
  return (xdg.is_absolute() ? xdg : Path(sys::variable("HOME")) / ".config") / "handoff";
}

Strings preset_names() {
  Strings names;
  for (const auto& [name, content] : sys::assets()) {
    if (name.starts_with("agents/")) names.push_back(Path(name).stem());
  }
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(user_folder() / "agents", absent)) {
    if (entry.path().extension() == ".toml") names.push_back(entry.path().stem());
  }
  return distinct(names);
}

std::optional<AgentPreset> find_preset(const std::string& name) {
  const Path file = lower_case(name).ends_with(".toml")
                        ? Path(name)
                        : user_folder() / "agents" / (name + ".toml");
  if (sys::is_file(file)) return parse_preset(read_text(file), file);
  const auto ours = sys::assets().find("agents/" + name + ".toml");
  if (ours == sys::assets().end()) return std::nullopt;
  return parse_preset(ours->second, ours->first);
}

std::map<std::string, Price> user_prices() {
  const Path file = user_folder() / "prices.toml";
  if (!sys::is_file(file)) return {};
  const toml::table document = parse_toml(read_text(file), file);
  const Table root(document, "the file's top level", file);
  root.allow({"format", "prices"});
  return read_prices(root);
}

std::string as_saved(std::string_view bytes, const std::string& origin) {
  require_small(bytes.size(), origin);
  auto text = sys::decode_text(bytes);
  if (!text) {
    throw UsageError(
        origin + ": the file has zero bytes in it, as UTF-16 without a byte-order mark does",
        "Save it as UTF-8, or with the mark.");
  }
  if (const std::size_t at = text->find("\uFFFD");
      at != std::string::npos && !contains(bytes, "\uFFFD")) {
    const auto line = 1 + std::ranges::count(text->substr(0, at), '\n');
    throw UsageError(origin + ":" + std::to_string(line) + ": this is not valid UTF-8 or UTF-16",
                     "Save the file as UTF-8.");
  }
  return std::move(*text);
}

std::string read_text(const Path& file) {
  if (!sys::is_file(file)) throw UsageError("there is no file " + file.string());
  require_small(fs::file_size(file), file);
  return as_saved(sys::read_file(file), file);
}

}  // namespace handoff::config
