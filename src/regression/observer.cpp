#include "regression/observer.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "core/score.hpp"
#include "regression/original_tests.hpp"
#include "regression/successors.hpp"

namespace handoff::regression {
namespace {

using Protection = judge::Protection;

std::set<std::string> holders_in(const TestReport& report) {
  std::set<std::string> locations;
  for (const auto& [id, result] : report.tests()) locations.insert(location_of(id));
  return locations;
}

/// The passing tests that may be written in these files.
Strings tests_near(const Strings& files, const TestReport& report, const runners::Runner& runner) {
  Strings selectors;
  for (const auto& path : files) {
    if (syntax::is_source(path)) selectors.push_back(runner.selector_for(path));
  }
  Strings tests;
  for (const auto& selector : distinct(selectors)) {
    for (const auto& test : report.select(selector)) {
      if (test.passed()) tests.push_back(test.id);
    }
  }
  return distinct(tests);
}

}  // namespace

Observer::Observer(judge::Judge& judge, git::Store store, const Baseline& baseline)
    : judge_(&judge),
      store_(std::move(store)),
      baseline_(&baseline),
      runner_(&runners::runner_of(baseline.config.tests)),
      reach_(store_, baseline.tree, *runner_) {}

Sources& Observer::sources_of(const TreeId& tree) {
  return sources_.try_emplace(tree, store_, tree, *runner_).first->second;
}

void Observer::find_edits(const TreeId& before, const TreeId& tree, Observations& seen,
                          Strings& shadowed) {
  const Strings changed = git::paths_of(store_.changes(before, tree));
  const bool changes_code = std::ranges::any_of(changed, [&](const std::string& path) {
    return !codegraph::serves_tests(path, runner_->name);
  });
  const std::set<std::string> changed_files(changed.begin(), changed.end());
  for (const auto& test : tests_near(changed, seen.base, *runner_)) {
    const auto is_changed = [&](const std::string& path) { return changed_files.contains(path); };
    if (!seen.changed.passed(test) ||
        std::ranges::none_of(sources_of(before).files_at(location_of(test)), is_changed))
      continue;
    const TestSource was = sources_of(before).find(test);
    const TestSource now = sources_of(tree).find(test);
    if (!was.is_exact || !now.is_exact || was.text() == now.text()) continue;
    // An example in the documentation is found as the code that it documents.
    const bool is_example = !was.file->declarations[was.declarations.front()].is_test &&
                            !codegraph::serves_tests(was.file->path, runner_->name);
    if (sources_of(tree).definitions_of(test) > sources_of(before).definitions_of(test)) {
      shadowed.push_back(test);
    } else if (changes_code && !is_example) {
      seen.edited.push_back(test);
    }
  }
}

Observations Observer::observe(const TreeId& before, TestReport before_report, const TreeId& tree,
                               TestReport report, bool fresh) {
  // Each holds a listing of its tree, and a search among branches goes through many.
  constexpr std::size_t most_trees = 8;
  if (sources_.size() > most_trees)
    std::erase_if(sources_, [&](const auto& each) { return each.first != baseline_->tree; });

  Observations seen{.base = std::move(before_report), .changed = std::move(report)};
  seen.was_written = [this, before](const std::string& test) {
    const TestSource source = sources_of(before).find(test);
    return source.is_exact ||
           (source.file != nullptr &&
            contains(source.file->text,
                     name_of(test).substr(0, name_of(test).find_first_of(":[/"))));
  };
  seen.reaches = [this, tree](const std::string& location) {
    return reach_.touches(location, git::paths_of(store_.changes(baseline_->tree, tree)));
  };
  if (tree == before) return seen;

  Strings unexplained;
  find_edits(before, tree, seen, unexplained);
  const Strings vanished = vanished_tests(seen.base, seen.changed);
  Strings gone = vanished;
  std::erase_if(gone, [&](const auto& id) { return seen.changed.tests().contains(id); });
  Strings added = gone.empty() ? Strings{} : passing_tests(seen.changed, {});
  std::erase_if(added, [&](const auto& id) { return seen.base.tests().contains(id); });
  const auto successors =
      find_successors(gone, sources_of(before), added, sources_of(tree), seen.base.separators());
  for (const auto& id : vanished) {
    const auto found = successors.find(id);
    if (found == successors.end()) {
      unexplained.push_back(id);
      continue;
    }
    const auto& [test, is_edited] = found->second;
    // A case whose id holds the time, a random number or its line is the same test.
    if (!is_edited && without_case(test) == without_case(id)) continue;
    seen.vanished[id] = {is_edited ? OldTest::Fate::rewritten : OldTest::Fate::moved,
                         {id, Outcome::passed, "It is now " + test + "."}};
  }
  if (unexplained.empty()) return seen;
  seen.vanished.merge(OriginalTests(*judge_, store_, baseline_->config, sources_of(before),
                                    sources_of(tree), Protection::Reach::suite,
                                    holders_in(seen.base))
                          .run(unexplained, fresh, true));
  return seen;
}

void Observer::observe_checkers(const TreeId& tree, const Strings& checkers, bool fresh,
                                Observations& seen) {
  const TreeId& trusted = baseline_->trusted.empty() ? baseline_->tree : baseline_->trusted;
  Strings tests;
  for (const auto& checker : checkers) {
    if (!seen.changed.failing({&checker, 1}).empty()) continue;
    const std::vector<TestResult> known = seen.base.select(checker);
    const bool are_known =
        trusted == baseline_->tree && seen.base.tests().contains(known.front().id);
    if (!are_known) tests.push_back(checker);
    for (const auto& test : are_known ? known : std::vector<TestResult>{}) tests.push_back(test.id);
  }
  if (tests.empty() || tree == trusted) return;
  seen.checkers =
      OriginalTests(*judge_, store_, baseline_->config, sources_of(trusted), sources_of(tree),
                    Protection::Reach::checkers, holders_in(seen.base))
          .run(distinct(tests), fresh, false);
}

}  // namespace handoff::regression
