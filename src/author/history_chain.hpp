#pragma once

#include <optional>
#include <string>

#include "discover/subject.hpp"

namespace handoff::author {

struct HistoryChainRequest {
  Path config;  ///< empty: the repository's own
  std::string range;
  Path out;
  std::size_t most = 0;  ///< requests; 0 for all that there are
  judge::Options options;
  Progress progress;
};

struct HistoryChain {
  Path folder;
  std::vector<Request> requests;  ///< with none, nothing is written
  std::size_t commits = 0;
  std::size_t folded = 0;  ///< into a later request
  Strings notes;
};

/// Makes a request of each first-parent commit whose tests fail before it and pass after it.
HistoryChain make_chain(const HistoryChainRequest& request);

}  // namespace handoff::author
