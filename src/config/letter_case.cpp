#include "config/letter_case.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "core/selector.hpp"
#include "sys/error.hpp"

namespace handoff::config {
namespace {

class Speller {
 public:
  explicit Speller(const Lister& lister) : lister_(&lister) {}

  void respell(Strings& selectors) {
    for (auto& selector : selectors) {
      const std::string location = location_of(selector);
      selector.replace(0, location.size(), spelling_of(location));
    }
    selectors = distinct(selectors);
  }

 private:
  std::string spelling_of(const std::string& written) {
    std::string path = ".";
    const Strings steps = split(written, '/');
    for (const auto& step : steps) {
      Strings meant = has(names_in(path), step) ? Strings{} : names_in(path);
      std::erase_if(meant, [&](const std::string& name) {
        return lower_case(name) != lower_case(step) ||
               (&step != &steps.back() && names_in(join_path(path, name)).empty());
      });
      if (meant.size() > 1) {
        throw UsageError("the configuration's '" + written + "' could mean " +
                             join_path(path, meant[0]) + " or " + join_path(path, meant[1]),
                         "Write it in the letter case that it has in the repository.");
      }
      path = join_path(path, meant.empty() ? step : meant.front());
    }
    return path;
  }

  const Strings& names_in(const std::string& folder) {
    if (!known_.contains(folder)) known_[folder] = (*lister_)(folder);
    return known_.at(folder);
  }

  const Lister* lister_;
  std::map<std::string, Strings> known_;
};

}  // namespace

void match_letter_case(Config& config, const Lister& names_in) {
  Speller speller(names_in);
  speller.respell(config.tests.keep);
  speller.respell(config.tests.protect);
  for (auto& unit : config.graph.units) speller.respell(unit.paths);

  // Their selectors start with a class, and not with a path.
  if (config.tests.runner == "junit" || config.tests.runner == "maven") return;
  speller.respell(config.tests.suite);
  for (auto& unit : config.graph.units) speller.respell(unit.tests);
  for (auto& request : config.requests) speller.respell(request.tests);
  for (auto& handoff : config.graph.handoffs) {
    for (Strings* group : {&handoff.upstream, &handoff.downstream, &handoff.integrated})
      speller.respell(*group);
  }
}

}  // namespace handoff::config
