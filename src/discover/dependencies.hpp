#pragma once

#include <string>
#include <vector>

#include "codegraph/codebase.hpp"
#include "core/graph.hpp"
#include "core/trace.hpp"

namespace handoff::discover {

/// The consumer imports or calls the producer.
struct Dependency {
  std::string producer;
  std::string consumer;
  Strings symbols;  ///< the producer's that cross; those that most tests call come first

  /// Whether a function of the producer is one of the symbols, or lies in one.
  [[nodiscard]] bool takes_in(const std::string& function) const;
};

enum class Sighting : std::uint8_t {
  call,     ///< the consumer called the producer
  unknown,  ///< it may have used it in another way
  apart,    ///< the test ran the producer, but nothing that the consumer takes from it
};

/// What the trace of one test shows of a dependency between these files.
Sighting sighting_of(const Dependency& dependency, const codegraph::SourceFiles& producer,
                     const codegraph::SourceFiles& consumer, const Trace& trace,
                     const std::string& test);

/// In the order of the units, by producer. A file that two units share links them in no direction.
std::vector<Dependency> find_dependencies(const codegraph::Codebase& codebase,
                                          const std::vector<Unit>& units, const Trace& trace);

}  // namespace handoff::discover
