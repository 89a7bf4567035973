#include "runners/cargo_command.hpp"

#include <algorithm>
#include <map>

#include "core/paths.hpp"

namespace handoff::runners {
namespace {

const std::map<std::string, Strings>& kinds_by_flag() {
  static const std::map<std::string, Strings> kinds{
      {"--lib", {"lib"}},
      {"--doc", {"doc"}},
      {"--bins", {"bin"}},
      {"--examples", {"example"}},
      {"--benches", {"lib", "bin", "bench"}},
      {"--tests", {}},
      {"--all-targets", {"lib", "bin", "test", "example", "bench"}}};
  return kinds;
}

Strings without_output_options(const Strings& args) {
  Strings kept;
  for (std::size_t at = 0; at < args.size(); ++at) {
    const std::string flag = args[at].substr(0, args[at].find('='));
    if (flag == "--test-threads" || flag == "--format") {
      if (flag == args[at]) ++at;
    } else if (flag != "-q" && flag != "--quiet") {
      kept.push_back(args[at]);
    }
  }
  return kept;
}

}  // namespace

CargoCommand::CargoCommand(const std::string& command) {
  const Strings with_value{"-p",        "--package", "--exclude",       "--bin",           "--test",
                           "--example", "--bench",   "--manifest-path", "--message-format"};
  const Strings without_value{"--workspace", "--all", "-q", "--quiet", "--no-fail-fast"};
  const std::size_t dashes = std::min(command.find(" -- "), command.size());
  harness_args_ =
      without_output_options(shell_words(command.substr(std::min(dashes + 4, command.size()))));
  // Cut at spaces and not as the shell would, so that what is kept is still the user's shell text.
  const Strings words = split(command.substr(0, dashes), ' ');
  const auto unquoted = [](const std::string& word) { return join(shell_words(word), ""); };
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::size_t equals = words[at].find('=');
    const std::string flag = words[at].substr(0, equals);
    if (kinds_by_flag().contains(flag) || has(without_value, flag)) {
      note(flag, "");
    } else if (has(with_value, flag) && equals != std::string::npos) {
      note(flag, unquoted(words[at].substr(equals + 1)));
    } else if (has(with_value, flag) && at + 1 < words.size()) {
      note(flag, unquoted(words[++at]));
    } else if (flag.starts_with("-p") && !kept_.empty()) {
      note("-p", unquoted(flag.substr(2)));
    } else {
      kept_.push_back(words[at]);
    }
  }
}

void CargoCommand::note(const std::string& flag, const std::string& value) {
  if (kinds_by_flag().contains(flag)) {
    target_flags_.push_back(flag);
    append(targets_, kinds_by_flag().at(flag));
  } else if (has(Strings{"--bin", "--test", "--example", "--bench"}, flag)) {
    target_flags_.push_back(flag + "=" + value);
    targets_.push_back(flag.substr(2) + "/" + value);
  } else if (flag == "-p" || flag == "--package") {
    package_flags_.push_back("--package=" + value);
    packages_.push_back(value.substr(0, value.find('@')));
  } else if (flag == "--workspace" || flag == "--all") {
    package_flags_.push_back(flag);
    packages_.emplace_back("*");
  } else if (flag == "--exclude") {
    package_flags_.push_back("--exclude=" + value);
    excluded_.push_back(value);
  } else if (flag == "--manifest-path") {
    manifest_ = " --manifest-path=" + shell_quote(value);
    kept_.push_back(trim(manifest_));
  }
}

std::string CargoCommand::metadata_script() const {
  const auto cargo = std::ranges::find(kept_, "cargo", file_name_of);
  const auto verb = std::find(cargo, kept_.end(), "test");
  return (verb == kept_.end() ? "cargo" : join(Strings(kept_.begin(), verb), " ")) +
         " metadata --no-deps --format-version=1" + manifest_;
}

bool CargoCommand::takes_package(const std::string& name, bool is_default) const {
  return (packages_.empty() ? is_default : any_covers(packages_, name)) &&
         !any_covers(excluded_, name);
}

bool CargoCommand::takes_target(const std::string& kind, const std::string& name,
                                bool is_tested) const {
  if (target_flags_.empty()) return is_tested || kind == "doc";
  return any_covers(targets_, kind + "/" + name) || (is_tested && has(target_flags_, "--tests"));
}

}  // namespace handoff::runners
