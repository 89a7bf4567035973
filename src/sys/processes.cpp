#include "sys/processes.hpp"

#include <map>

namespace handoff::sys {

std::vector<RunningProcess> with_descendants(std::vector<RunningProcess> ancestors,
                                             const std::vector<RunningProcess>& all) {
  std::multimap<pid_t, RunningProcess> children;
  for (const auto& each : all) children.emplace(each.parent, each);
  for (std::size_t at = 0; at < ancestors.size(); ++at) {
    while (auto child = children.extract(ancestors[at].pid)) ancestors.push_back(child.mapped());
  }
  return ancestors;
}

}  // namespace handoff::sys
