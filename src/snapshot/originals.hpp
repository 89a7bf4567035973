#pragma once

#include <cstdint>
#include <future>
#include <map>
#include <string>
#include <vector>

#include "git/store.hpp"

namespace handoff::git {
class Repository;
}

namespace handoff::snapshot {

/// What git does not record of the files in the user's checkout: their line ends and their times.
/// A file of any tree that git holds to be the same as one of them is given these too.
class Originals {
 public:
  /// There is no checkout.
  Originals() = default;
  /// `tree` is any recent one. Old times must not be given where a build would trust them.
  Originals(const git::Repository& repository, const TreeId& tree, bool with_times);

  /// For each of `files`, a number that changes with what `imitate` would do to it.
  [[nodiscard]] std::vector<std::uint64_t> marks(const std::vector<git::Entry>& files) const;
  /// For files that git has just written into `folder`. Returns those that it changed.
  [[nodiscard]] Strings imitate(const std::vector<git::Entry>& files, const Path& folder) const;
  /// Changes with any file's line ends.
  [[nodiscard]] std::string identity() const;

 private:
  struct Text {
    std::string id;
    std::string bytes;
  };
  struct Times {
    git::Listing files;
    std::vector<std::int64_t> nanoseconds;  ///< 0 for what is not a file on disk
  };
  [[nodiscard]] const std::string* bytes_of(const git::Entry& file) const;
  [[nodiscard]] std::int64_t time_of(const git::Entry& file) const;

  std::map<std::string, Text> texts_;  ///< by path
  std::shared_future<Times> times_;    ///< read only if a test has to run
};

}  // namespace handoff::snapshot
