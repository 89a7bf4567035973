#pragma once

#include "merges/bisector.hpp"
#include "merges/candidates.hpp"

namespace handoff::merges {

/// A notice of a failure ends with steps for the branch's author, which start with this.
inline constexpr std::string_view next_steps_heading = "\nWhat to do: ";

/// Tells the author of a branch why it waits: what fails, and what each side changed.
class Notices {
 public:
  /// `onto` is the base as `set` merges into it.
  Notices(const Candidates& found, CommitId onto, MergeSet& set, Strings test_files)
      : found_(&found), onto_(std::move(onto)), set_(&set), test_files_(std::move(test_files)) {}

  /// For a member of `group`, which is a cause.
  [[nodiscard]] std::string of_failure(std::size_t reader, const Group& group,
                                       const Cause& cause) const;
  /// With no `others`, it conflicts with the base.
  [[nodiscard]] std::string of_conflict(std::size_t reader, const Group& others) const;

 private:
  /// One author's change.
  struct Side {
    std::string heading;
    ObjectId from;
    ObjectId to;
  };

  /// The others', or else what the base has gained since the reader left it; and then its own.
  [[nodiscard]] std::vector<Side> sides_of(std::size_t reader, const Group& others) const;
  [[nodiscard]] std::string show(const std::vector<Side>& sides, const Strings& only,
                                 const std::string& clues) const;
  [[nodiscard]] std::string next_steps(const Group& group) const;

  const Candidates* found_;
  CommitId onto_;
  MergeSet* set_;
  Strings test_files_;
};

}  // namespace handoff::merges
