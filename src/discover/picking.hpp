#pragma once

#include <map>
#include <set>
#include <string>

#include "discover/survey.hpp"

namespace handoff::discover {

/// Chooses a handoff's tests from a survey.
class Picker {
 public:
  /// No test of `avoided` is chosen, alone or with its class or file.
  Picker(const Survey& survey, const codegraph::Codebase& codebase, const Graph& graph,
         const std::set<std::string>& avoided);

  /// The tests that fail with either unit stubbed, less those seen to use the two apart.
  [[nodiscard]] Strings crossing(const Dependency& dependency) const;
  /// A few selectors that together reach as much of the producer as they can, and if possible what
  /// those chosen for its other handoffs do not. Empty if no test crosses.
  Strings integrated(const Dependency& dependency, std::size_t most);
  /// A test that needs `unit` and passes without `other`, if there is one.
  [[nodiscard]] Strings only_needing(const std::string& unit, const std::string& other) const;

 private:
  /// What a selector is worth, by the tests and the lines that it reaches.
  using Reach = std::map<std::string, double>;

  [[nodiscard]] bool is_sound(const std::string& selector) const;
  [[nodiscard]] std::string narrowest_selector(const std::string& id) const;
  [[nodiscard]] bool is_about(const std::string& id, const std::string& unit) const;
  [[nodiscard]] Sighting sighting(const Dependency& dependency, const std::string& id) const;
  [[nodiscard]] double focus(const std::string& id) const;
  [[nodiscard]] std::map<std::string, Reach> candidates(const Dependency& dependency) const;
  void add_wider(std::map<std::string, Reach>& found) const;

  const Survey* survey_;
  const codegraph::Codebase* codebase_;
  const std::set<std::string>* avoided_;
  std::map<std::string, codegraph::SourceFiles> files_;   ///< of each unit
  std::map<std::string, std::set<std::string>> reached_;  ///< so far, for each producer
};

}  // namespace handoff::discover
