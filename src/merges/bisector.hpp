#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "merges/merge_set.hpp"
#include "regression/comparison.hpp"

namespace handoff::merges {

/// A smallest group that is refused: it is not, if any one member is taken away.
struct Cause {
  /// In order of weight.
  enum class Kind : std::uint8_t {
    unverified,    ///< it touches what no test can check
    intermittent,  ///< tests fail only now and then, but never on the controls
    steady,
  };

  Kind kind = Kind::unverified;
  std::map<std::string, Finding> findings;  ///< by test
  Tally tally;                              ///< of the repeats on the group
  Tally controls;

  [[nodiscard]] Findings listed() const;
};

/// Attributes what a comparison finds on a merge to those of its members that cause it.
class Bisector {
 public:
  Bisector(MergeSet& set, regression::Comparison& comparison)
      : set_(&set), comparison_(&comparison) {}

  /// Judges a group, and narrows each finding that refuses it to its causes.
  /// Returns the causes inside it; none means that it passes.
  std::vector<Group> examine(const Group& group);
  /// Whether the failures of a known cause inside `group` happen on it too. It runs only those
  /// tests.
  bool fails_as_known(const Group& group);
  /// Whether every test of `cause` runs and passes on `group`.
  bool mends(const Group& cause, const Group& group);

  [[nodiscard]] const std::map<Group, Cause>& causes() const { return causes_; }
  /// Those that `examine` has had, and what it found.
  [[nodiscard]] const std::map<Group, std::vector<Group>>& examined() const { return examined_; }
  /// For each of those, the findings that do not refuse it.
  [[nodiscard]] const std::map<Group, Findings>& asides() const { return asides_; }

 private:
  using Probe = regression::Comparison::Probe;

  /// One finding whose causes are sought, and the runs by which it is.
  struct Search {
    Finding suspect;
    Probe probe = Probe::whole;
    int tries = 1;  ///< a group has it if it shows in any of this many runs
  };

  regression::Change change_of(const Group& group);
  const Finding* shown_on(const Group& group, const Finding& suspect, Probe probe, int number);
  bool fails(const Group& group, const Search& search);
  std::vector<Group> explain(const Finding& suspect, const Group& group,
                             const std::vector<Probe>& probes);
  std::vector<Group> explain_unverified(const Finding& finding, const Group& group);
  std::vector<Group> confirmed_causes(const Group& group, const Search& search);
  void find_smallest(const Group& group, const Search& search, std::set<Group>& found,
                     std::set<Group>& tried);
  Group shrink(Group group, const Search& search);
  bool confirm(const Group& suspects, const Search& search);
  void record(const Group& group, Cause::Kind kind, const Finding& finding,
              const regression::Repeats& repeats);

  MergeSet* set_;
  regression::Comparison* comparison_;
  std::map<Group, Cause> causes_;
  std::map<Group, std::vector<Group>> examined_;
  std::map<Group, Findings> asides_;
};

}  // namespace handoff::merges
