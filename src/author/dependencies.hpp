#pragma once

#include <string>
#include <vector>

#include "author/codebase.hpp"
#include "core/graph.hpp"
#include "core/trace.hpp"

namespace handoff::author {

/// The consumer imports or calls the producer.
struct Dependency {
  std::string producer;
  std::string consumer;
  Strings symbols;  ///< the producer's that cross; those that most tests call come first
};

/// In the order of the units, by producer. A file that two units share links them in no direction.
std::vector<Dependency> find_dependencies(const Codebase& codebase, const std::vector<Unit>& units,
                                          const Trace& trace);

}  // namespace handoff::author
