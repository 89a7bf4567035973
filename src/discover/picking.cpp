#include "discover/picking.hpp"

#include <algorithm>
#include <cctype>

#include "core/paths.hpp"

namespace handoff::discover {
namespace {

/// What a test or a line is still worth once another handoff of the producer reaches it.
constexpr double repeat_worth = 0.1;

/// Lower case, with nothing but letters and digits.
std::string squeezed(std::string_view text) {
  std::string kept = lower_case(text);
  std::erase_if(kept, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return kept;
}

/// The selectors that take in more than `selector`, up to its file.
Strings wider_than(std::string selector, const std::string& separators) {
  Strings found;
  while (contains(selector, "::")) {
    const std::size_t colons = selector.rfind("::");
    const std::size_t separator = selector.find_last_of(separators);
    selector.resize(separator != std::string::npos && separator > colons ? separator : colons);
    found.push_back(selector);
  }
  return found;
}

}  // namespace

Picker::Picker(const Survey& survey, const codegraph::Codebase& codebase, const Graph& graph,
               const std::set<std::string>& avoided)
    : survey_(&survey), codebase_(&codebase), avoided_(&avoided) {
  for (const auto& unit : graph.units) files_[unit.name] = codebase.covered_by(unit.paths);
}

Sighting Picker::sighting(const Dependency& dependency, const std::string& id) const {
  return sighting_of(dependency, files_.at(dependency.producer), files_.at(dependency.consumer),
                     survey_->trace, id);
}

Strings Picker::crossing(const Dependency& dependency) const {
  const auto& by_unit = survey_->by_unit;
  if (!by_unit.contains(dependency.producer) || !by_unit.contains(dependency.consumer)) return {};
  Strings ids;
  std::ranges::set_intersection(by_unit.at(dependency.producer).failing,
                                by_unit.at(dependency.consumer).failing, std::back_inserter(ids));
  std::erase_if(ids, [&](const auto& id) { return sighting(dependency, id) == Sighting::apart; });
  return ids;
}

bool Picker::is_sound(const std::string& selector) const {
  // It has to read back as itself, and all of it has to have been run.
  return normalize_selector(selector) == selector && printable(selector) == selector &&
         survey_->control.selection.includes(selector, survey_->control.report.separators()) &&
         std::ranges::all_of(survey_->control.report.select(selector), [&](const auto& test) {
           return test.passed() && !avoided_->contains(test.id);
         });
}

/// A test with all its cases, since their ids come and go. Empty if it cannot be chosen.
std::string Picker::narrowest_selector(const std::string& id) const {
  std::string whole = without_case(id);
  const std::string& separators = survey_->control.report.separators();
  if (separators == "/") whole.resize(std::min(whole.size(), whole.find('/', whole.find("::"))));
  if (contains(separators, ".") && whole.find_last_of("./") == whole.rfind('/') &&
      contains(name_of(whole), "/"))
    whole.resize(whole.rfind('/'));
  if (is_sound(whole)) return whole;
  return is_sound(id) ? id : "";
}

/// Whether the test lies with the unit's code, or is named after it.
bool Picker::is_about(const std::string& id, const std::string& unit) const {
  const std::string location = location_of(id);
  const std::string name = squeezed(file_name_of(location));
  return contains(name, squeezed(unit)) ||
         std::ranges::any_of(files_.at(unit), [&](const codegraph::SourceFile* source) {
           const std::string& file = source->path();
           const std::string stem = squeezed(codegraph::without_ending(file_name_of(file)));
           return location == parent_of(file) || (stem.size() > 2 && contains(name, stem));
         });
}

/// The fewer units a test needs, the more its failure says.
double Picker::focus(const std::string& id) const {
  const auto needed = std::ranges::count_if(
      survey_->by_unit, [&](const auto& unit) { return unit.second.failing.contains(id); });
  return 1.0 / static_cast<double>(std::max<std::ptrdiff_t>(needed, 1));
}

std::map<std::string, Picker::Reach> Picker::candidates(const Dependency& dependency) const {
  Strings ids = crossing(dependency);
  std::erase_if(ids, [&](const auto& id) { return narrowest_selector(id).empty(); });
  // A test may well use both units without the one ever using the other.
  const auto is_direct = [&](const auto& id) { return sighting(dependency, id) == Sighting::call; };
  if (std::ranges::any_of(ids, is_direct)) std::erase_if(ids, std::not_fn(is_direct));

  std::map<std::string, Reach> found;
  for (const auto& id : ids) {
    const std::string selector = narrowest_selector(id);
    Reach& reach = found[selector];
    reach[selector] = focus(id) * (is_about(id, dependency.consumer) ? 2 : 1);
    const auto traced = survey_->trace.tests.find(id);
    if (traced == survey_->trace.tests.end()) continue;
    for (const auto* file : files_.at(dependency.producer)) {
      const auto lines = traced->second.lines.find(file->path());
      if (lines == traced->second.lines.end()) continue;
      for (const int line : lines->second) reach[file->path() + ":" + std::to_string(line)] = 1;
    }
  }
  return found;
}

/// Adds the classes and files of which most tests are candidates.
void Picker::add_wider(std::map<std::string, Reach>& found) const {
  const TestReport& report = survey_->control.report;
  std::map<std::string, Reach> wider;
  std::map<std::string, std::size_t> members;
  for (const auto& [selector, reach] : found) {
    for (const auto& each : wider_than(without_case(selector), report.separators())) {
      wider[each].insert(reach.begin(), reach.end());
      members[each] += report.select(selector).size();
    }
  }
  for (auto& [selector, reach] : wider) {
    const bool is_folder = std::ranges::any_of(codebase_->paths(), [&name = selector](auto& path) {
      return path != name && is_within(path, name);
    });
    if (!is_folder && !selector.ends_with("CMakeLists.txt") && is_sound(selector) &&
        2 * members[selector] > report.select(selector).size())
      found.emplace(selector, std::move(reach));
  }
}

Strings Picker::integrated(const Dependency& dependency, std::size_t most) {
  std::map<std::string, Reach> choices = candidates(dependency);
  if (choices.size() > most && most > 1) add_wider(choices);
  std::set<std::string> reached_here;
  std::set<std::string>& reached = reached_[dependency.producer];
  Strings chosen;
  while (chosen.size() < most) {
    // Of two that reach the same, the longer name is the narrower.
    std::tuple<double, std::size_t, std::string> best;
    for (const auto& [selector, reach] : choices) {
      double gain = 0;
      for (const auto& [item, worth] : reach)
        gain +=
            reached_here.contains(item) ? 0 : worth * (reached.contains(item) ? repeat_worth : 1);
      best = std::max(best, {gain, selector.size(), selector});
    }
    const auto& [gain, length, selector] = best;
    if (gain == 0) break;
    for (const auto& [item, worth] : choices.at(selector)) reached_here.insert(item);
    std::erase_if(chosen, [&wide = selector, this](const std::string& earlier) {
      return selects(wide, earlier, survey_->control.report.separators());
    });
    chosen.push_back(selector);
  }
  reached.merge(reached_here);
  std::ranges::sort(chosen);
  return chosen;
}

Strings Picker::only_needing(const std::string& unit, const std::string& other) const {
  const std::set<std::string>& unharmed = survey_->by_unit.at(other).passing;
  std::vector<std::tuple<double, std::size_t, std::string>> ranked;
  for (const auto& id : survey_->by_unit.at(unit).failing) {
    if (unharmed.contains(id))
      ranked.emplace_back(-focus(id) - (is_about(id, unit) ? 1 : 0), id.size(), id);
  }
  std::ranges::sort(ranked);
  for (const auto& [rank, length, id] : ranked) {
    const std::string selector = narrowest_selector(id);
    if (!selector.empty() &&
        std::ranges::all_of(survey_->control.report.select(selector),
                            [&](const auto& test) { return unharmed.contains(test.id); }))
      return {selector};
  }
  return {};
}

}  // namespace handoff::discover
