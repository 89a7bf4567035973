#include "agents/prompts.hpp"

#include <functional>

#include "config/user_files.hpp"
#include "sys/assets.hpp"
#include "sys/error.hpp"

namespace handoff::agents {
namespace {

std::string expand(std::string_view text,
                   const std::function<std::string(const std::string&)>& value_of) {
  std::string out;
  while (true) {
    const std::size_t open = text.find("{{");
    const std::size_t close = text.find("}}", open);
    if (close == std::string_view::npos) return out.append(text);
    out.append(text.substr(0, open))
        .append(value_of(trim(text.substr(open + 2, close - open - 2))));
    text.remove_prefix(close + 2);
  }
}

Strings fields_in(std::string_view text) {
  Strings names;
  expand(text, [&](const std::string& name) { return names.emplace_back(name); });
  return distinct(names);
}

}  // namespace

Prompts::Prompts(const std::vector<Path>& overrides) {
  Strings names;
  for (const auto& [path, text] : sys::assets()) {
    if (path.starts_with("prompts/")) templates_[names.emplace_back(Path(path).stem())] = text;
  }
  for (const auto& folder : overrides) {
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(folder, absent)) {
      if (lower_case(entry.path().extension().string()) != ".md") continue;
      const std::string name = lower_case(entry.path().stem().string());
      if (!has(names, name))
        throw UsageError(entry.path().string() + ": there is no such prompt", suggest(name, names));
      const Strings known = fields_in(sys::asset("prompts/" + name + ".md"));
      templates_[name] = config::read_text(entry.path());
      for (const auto& field : fields_in(templates_[name])) {
        if (!has(known, field))
          throw UsageError(entry.path().string() + ": unknown field {{" + field + "}}",
                           suggest(field, known));
      }
    }
  }
}

std::string Prompts::fill(const std::string& name, const Fields& fields) const {
  return trim(expand(templates_.at(name),
                     [&](const std::string& field) { return fields.at(field); })) +
         "\n";
}

}  // namespace handoff::agents
