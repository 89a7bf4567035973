#include "record/findings.hpp"

#include "record/json_parts.hpp"

namespace handoff::record {

Json findings_fields(const Findings& findings,
                     const std::function<void(std::size_t, Json&)>& extend) {
  Json lists = Json::object();
  for (const auto kind : Finding::kinds) lists[std::string(to_string(kind))] = Json::array();
  for (std::size_t index = 0; index < findings.size(); ++index) {
    const Finding& finding = findings[index];
    Json entry = failure(finding.test);
    entry.update({{"refuses", finding.refuses()},
                  {"handoffs", finding.handoffs},
                  {"failed", finding.tally.failed},
                  {"runs", finding.tally.runs}});
    if (extend) extend(index, entry);
    lists[std::string(to_string(finding.kind))].push_back(std::move(entry));
  }
  return lists;
}

}  // namespace handoff::record
