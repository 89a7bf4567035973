#include "judge/refused_writes.hpp"

#include <algorithm>

#include "judge/places.hpp"
#include "sys/write_guard.hpp"

namespace handoff::judge {
namespace {

bool speaks_of_denial(const std::string& text) {
  static const Strings signs{"permission denied", "eacces",
                             "accessdenied",      "cross-device link",
                             "readonly database", "unable to open database"};
  return contains_any(lower_case(text), signs);
}

bool is_refused(const Path& real, const std::vector<Path>& writable) {
  const auto holds_it = [&](const Path& place) { return sys::is_inside(real, place); };
  return std::ranges::none_of(writable, holds_it) && sys::can_write(real);
}

/// Less those whose refusal tools take in their stride.
Strings observed_refusals(const runners::RunContext& context, const std::vector<Path>& writable) {
  Strings paths;
  if (!context.accesses) return paths;
  for (const auto& access : context.accesses->all) {
    if (access.kind == sys::Access::Kind::write && !is_bookkeeping(access.path) &&
        !contains_any(access.path, {"/hsperfdata_", "/fontconfig/"}) &&
        is_refused(access.path, writable))
      paths.push_back(access.path);
  }
  return paths;
}

[[noreturn]] void give_no_verdict(const std::string& path) {
  const bool is_temporary = path.starts_with("/tmp/") || path.starts_with("/var/tmp/");
  throw EnvironmentError(
      "tests failed after they were kept from writing to " + head(printable(path), 300) +
          ", which is outside the judged tree",
      std::string(is_temporary ? "A temporary folder is closed to them while it holds your "
                                 "repository, home folder or packages. "
                               : "") +
          "Have them write below $TMPDIR. If it is in your home folder and they find it by $HOME, "
          "list its folder in `expose` under [tests], which gives them a copy. To let them write "
          "anywhere, pass --sandbox off.");
}

void require_no_refusal_in(const std::string& text, const Path& tree,
                           const std::vector<Path>& writable, const Strings& observed) {
  for (const auto& path : observed) {
    if (contains(text, path)) give_no_verdict(path);
  }
  if (!speaks_of_denial(text)) return;
  for (const auto& path : denied_paths(text)) {
    const Path real = sys::real_path(tree / path);
    // Neither the address of a page, nor the program that complains.
    const bool is_a_target = real.parent_path().has_relative_path() &&
                             sys::is_folder(real.parent_path()) && !contains(path, "/bin/");
    if (is_a_target && is_refused(real, writable)) give_no_verdict(real);
  }
  if (!observed.empty()) give_no_verdict(observed.front());
}

}  // namespace

Strings denied_paths(const std::string& text) {
  Strings paths;
  for (std::string line : split(text, '\n')) {
    if (!speaks_of_denial(line)) continue;
    // Quotes hold a path together, and each other word may be one.
    line = replace_all(replace_all(replace_all(line, "\"", "'"), "`", "'"), "can't", "");
    const Strings parts = split(" " + line, '\'');
    for (std::size_t at = 0; at < parts.size(); ++at) {
      if (at % 2 == 1) {
        paths.push_back(parts[at]);
        continue;
      }
      for (std::string word : split(parts[at], ' ')) {
        word.erase(word.find_last_not_of(":,.;)") + 1);
        if (contains(word, "/")) paths.push_back(word);
      }
    }
  }
  return paths;
}

void require_no_refusal(const std::string& text, const runners::RunContext& context) {
  if (const auto writable = sys::writable_places(context.sandbox))
    require_no_refusal_in(text, context.tree.host, *writable, {});
}

Strings require_no_refusal(const TestReport& report, const runners::RunContext& context) {
  const auto writable = sys::writable_places(context.sandbox);
  if (!writable || !report.has_failure()) return {};
  const Strings observed = observed_refusals(context, *writable);
  for (const auto& [id, test] : report.tests()) {
    if (test.breaks_suite())
      require_no_refusal_in(test.message, context.tree.host, *writable, observed);
  }
  for (const auto& fault : report.faults())
    require_no_refusal_in(fault.message, context.tree.host, *writable, observed);
  // Tools try their own folders all the time, and say so when they cannot do without.
  const std::string of_tools = sys::real_path(sys::variable("HOME")) / ".";
  for (const auto& path : observed) {
    if (!path.starts_with(of_tools)) give_no_verdict(path);
  }
  if (observed.empty()) return {};
  return {"Tests were kept from writing to " + head(printable(observed.front()), 300) +
          ". No failure mentions it; if one comes of it, --sandbox off lets them write there."};
}

}  // namespace handoff::judge
