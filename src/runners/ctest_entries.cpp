#include "runners/ctest_entries.hpp"

#include <map>

#include "core/paths.hpp"
#include "sys/json.hpp"

namespace handoff::runners {
namespace {

std::string declaring_file(const RunContext& context, const Json& listing, const Json& test) {
  const Json& graph = member(listing, "backtraceGraph");
  std::string file = "CMakeLists.txt";
  for (Json at = member(test, "backtrace"); at.is_number_unsigned();) {
    const Json& node = graph.at("nodes").at(at.get<std::size_t>());
    const std::string each =
        context.relative(graph.at("files").at(node.at("file").get<std::size_t>()));
    if (file_name_of(each) == "CMakeLists.txt" && context.has_path(each)) return each;
    at = member(node, "parent");
  }
  return file;
}

const Json& property(const Json& test, std::string_view name) {
  static const Json none;
  for (const auto& each : member(test, "properties")) {
    if (text_of(each, "name") == name) return each;
  }
  return none;
}

Strings values_of(const Json& test, std::string_view name) {
  return texts_of(property(test, name), "value");
}

std::vector<CTestEntry> entries_in(const RunContext& context, const Json& listing) {
  std::map<std::string, Strings> setups;
  for (const auto& test : member(listing, "tests")) {
    for (const auto& fixture : values_of(test, "FIXTURES_SETUP"))
      setups[fixture].push_back(text_of(test, "name"));
  }
  std::vector<CTestEntry> entries;
  for (const auto& test : member(listing, "tests")) {
    CTestEntry entry{
        text_of(test, "name"),      declaring_file(context, listing, test),
        texts_of(test, "command"),  member(property(test, "WILL_FAIL"), "value") == true,
        values_of(test, "DEPENDS"), values_of(test, "FIXTURES_REQUIRED")};
    append(entry.fixtures, values_of(test, "FIXTURES_CLEANUP"));
    for (const auto& fixture : entry.fixtures) append(entry.needs, setups[fixture]);
    append(entry.fixtures, values_of(test, "FIXTURES_SETUP"));
    entries.push_back(std::move(entry));
  }
  return entries;
}

/// Names, in sets that can be joined.
class Ties {
 public:
  std::string leader_of(const std::string& name) {
    std::string leader = name;
    while (next_.contains(leader)) leader = next_.at(leader);
    if (leader != name) next_[name] = leader;
    return leader;
  }

  void tie(const std::string& one, const std::string& other) {
    const std::string leader = leader_of(other);
    if (const std::string own = leader_of(one); own != leader) next_[own] = leader;
  }

 private:
  std::map<std::string, std::string> next_;
};

}  // namespace

std::vector<std::vector<CTestEntry>> entry_groups(const RunContext& context, const Json& listing) {
  std::vector<CTestEntry> entries = entries_in(context, listing);
  Ties ties;
  for (const auto& entry : entries) {
    for (const auto& needed : entry.needs) ties.tie("test " + entry.name, "test " + needed);
    for (const auto& fixture : entry.fixtures) ties.tie("test " + entry.name, "fixture " + fixture);
  }
  std::vector<std::vector<CTestEntry>> groups;
  std::map<std::string, std::size_t> numbers;
  for (auto& entry : entries) {
    const auto [place, is_new] =
        numbers.try_emplace(ties.leader_of("test " + entry.name), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(std::move(entry));
  }
  return groups;
}

}  // namespace handoff::runners
