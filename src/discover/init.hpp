#pragma once

#include <string>
#include <vector>

#include "discover/discovery.hpp"
#include "discover/layout.hpp"

namespace handoff::discover {

struct InitRequest {
  Path config;  ///< empty: the repository's own
  judge::Options options;
  Seconds budget{};
  std::size_t most_units = default_most_units;
  bool dry_run = false;
  Progress progress;
};

struct InitResult {
  Path file;
  bool written = false;
  std::string added;  ///< the text
  std::string runner;
  std::vector<Unit> units;  ///< the new ones
  Discovery discovery;
  int test_runs = 0;
};

/// Writes a configuration, or adds to the end of the one that there is.
InitResult init(const InitRequest& request);

}  // namespace handoff::discover
