#include "regression/original_tests.hpp"

#include <algorithm>

#include "codegraph/codebase.hpp"
#include "core/paths.hpp"
#include "regression/test_ids.hpp"
#include "syntax/test_edits.hpp"

namespace handoff::regression {
namespace {

/// Python names one missing import for each run, and a compiler stops after some errors.
constexpr int most_runs = 8;

bool is_among(const TestSource& source, const Stale& stale) {
  if (source.file == nullptr || !stale.contains(source.file->path)) return false;
  return std::ranges::any_of(source.declarations, [&](std::size_t index) {
    return stale.at(source.file->path).contains(index);
  });
}

syntax::Words names_of(const Stale& stale, Sources& sources) {
  syntax::Words names;
  for (const auto& [path, indexes] : stale) {
    for (const std::size_t index : indexes)
      names.insert(sources.file(path)->declarations[index].name);
  }
  names.erase("");
  return names;
}

/// The worst result of a test. A case whose id has shifted is stood for by the others.
TestResult result_in(const TestReport& report, const std::string& test) {
  std::vector<TestResult> results = report.select(test);
  const bool is_absent =
      results.front().outcome == Outcome::missing && !report.tests().contains(test);
  if (is_absent) results = report.select(family_of(test, report.separators()));
  TestResult worst = *std::ranges::max_element(results, {}, &TestResult::outcome);
  worst.id = test;
  return worst;
}

}  // namespace

OriginalTests::OriginalTests(judge::Judge& judge, git::Store store, const Config& config,
                             Sources& original, Sources& changed, judge::Protection::Reach reach,
                             std::set<std::string> holders)
    : judge_(&judge),
      store_(std::move(store)),
      runner_(&runners::runner_of(config.tests)),
      original_(&original),
      changed_(&changed),
      protection_(store_, original.tree(), config.tests, config.graph, reach),
      test_side_(store_, original.tree(), config.tests, config.graph,
                 judge::Protection::Reach::suite),
      holders_(std::move(holders)) {}

bool OriginalTests::is_code(const std::string& path) const {
  return !test_side_.protects(path) && !codegraph::serves_tests(path, runner_->name);
}

const GoneNames& OriginalTests::gone_names() {
  if (gone_) return *gone_;
  std::vector<git::Entry> entries = store_.changes(original_->tree(), changed_->tree());
  std::erase_if(entries, [&](const git::Entry& each) { return !is_code(each.path); });
  original_->load(git::paths_of(entries));
  changed_->load(git::paths_of(entries));
  std::vector<CodeChange> changes;
  for (const auto& each : entries)
    changes.push_back(
        {each.path, original_->file(each.path), changed_->file(each.path), each.deleted()});
  return gone_.emplace(changes);
}

TreeId OriginalTests::restore(const Strings& tests, bool with_build_files) {
  const TreeId tree = protection_.apply(changed_->tree()).tree;
  std::set<std::string> holding;
  for (const auto& location : locations_of(tests)) {
    for (const auto& path : original_->files_at(location)) holding.insert(path);
  }
  const std::vector<git::Entry> differing = store_.changes(tree, original_->tree());
  // One file of Rust may declare the test module that another holds.
  const bool takes_all_code =
      runner_->has_tests_in_source &&
      (with_build_files || std::ranges::any_of(differing, [&](const git::Entry& each) {
         return holding.contains(each.path);
       }));
  std::vector<git::Entry> whole;
  std::vector<git::Entry> mixed;
  Strings texts;
  for (const auto& entry : differing) {
    const bool holds_tests = holding.contains(entry.path);
    if (entry.deleted()) continue;
    if (with_build_files && any_covers(runner_->build_files, entry.path)) whole.push_back(entry);
    if (!holds_tests && !takes_all_code) continue;
    const syntax::SourceText* was = original_->file(entry.path);
    const syntax::SourceText* now = changed_->file(entry.path);
    if (holds_tests && (was == nullptr || now == nullptr || !is_code(entry.path))) {
      if (!any_covers(runner_->build_files, entry.path)) whole.push_back(entry);
    } else if (was != nullptr && now != nullptr) {
      mixed.push_back(entry);
      texts.push_back(syntax::with_tests_of(*now, *was));
    }
  }
  for (auto& entry : store_.write_all(mixed, texts)) whole.push_back(std::move(entry));
  return store_.edit(tree, whole);
}

Stale OriginalTests::stale_in(Attempt& attempt, const Strings& tests, bool with_broken) {
  const auto test_file = [&](const std::string& path) {
    TestFile file{attempt.restored.file(path), is_code(path) && changed_->file(path) != nullptr};
    file.gone = gone_names().meant_by(*file.source);
    file.gone.insert(attempt.missed.begin(), attempt.missed.end());
    if (with_broken) file.broken = attempt.broken[path];
    return file;
  };
  std::vector<TestFile> support;
  std::map<std::string, std::vector<TestFile>> by_location;
  const Strings asked = locations_of(tests);
  for (const auto& path : attempt.files) {
    const auto own = std::ranges::find_if(
        asked, [&](const auto& each) { return has(attempt.restored.files_at(each), path); });
    const std::string location = own != asked.end() ? *own : runner_->selector_for(path);
    (own != asked.end() || holders_.contains(location) ? by_location[location] : support)
        .push_back(test_file(path));
  }
  Stale stale = find_stale(support);
  for (auto& [location, files] : by_location) {
    files.insert(files.end(), support.begin(), support.end());
    stale.merge(find_stale(files));
  }
  return stale;
}

TreeId OriginalTests::pruned(Attempt& attempt, const Stale& stale) const {
  std::vector<git::Entry> entries;
  Strings texts;
  for (const auto& [path, dropped] : stale) {
    if (dropped.empty()) continue;
    entries.push_back({"100644", "", path});
    texts.push_back(syntax::without_declarations(*attempt.restored.file(path), dropped));
  }
  return store_.edit(attempt.restored.tree(), store_.write_all(entries, texts));
}

bool OriginalTests::learn(Attempt& attempt, const TestResult& failure, const Strings& tests) {
  const std::size_t known = attempt.missed.size();
  attempt.missed.merge(gone_names().missed_by(failure));
  if (attempt.missed.size() > known) return true;
  if (failure.outcome != Outcome::unloadable) return false;
  Stale blamed;
  for (const auto& path : attempt.files)
    blamed[path] = blamed_by(failure.message, *attempt.restored.file(path));
  // A test that is asked about goes only once nothing else is in the way.
  Stale others = blamed;
  for (const auto& test : tests) {
    const TestSource source = attempt.restored.find(test);
    if (source.is_exact) others[source.file->path].erase(source.declarations.front());
  }
  for (Stale* stale : {&others, &blamed}) {
    bool is_news = false;
    for (const auto& [path, indexes] : *stale) {
      for (const std::size_t index : indexes)
        is_news = attempt.broken[path].insert(index).second || is_news;
    }
    if (is_news) return true;
  }
  return false;
}

std::map<std::string, OldTest> OriginalTests::run_on(const TreeId& restored, const Strings& tests,
                                                     bool fresh) {
  Attempt attempt{Sources(store_, restored, *runner_),
                  git::paths_of(store_.changes(changed_->tree(), restored))};
  for (const auto& location : locations_of(tests))
    append(attempt.files, attempt.restored.files_at(location));
  attempt.files = distinct(attempt.files);
  attempt.restored.load(attempt.files);
  std::erase_if(attempt.files,
                [&](const auto& path) { return attempt.restored.file(path) == nullptr; });

  std::map<std::string, OldTest> found;
  for (const auto& test : tests) found[test].result = {test, Outcome::unloadable};
  for (int runs = 0;; ++runs) {
    const Stale without_subject = stale_in(attempt, tests, false);
    const Stale stale = attempt.broken.empty() ? without_subject : stale_in(attempt, tests, true);
    const syntax::Words pruned_names = names_of(without_subject, attempt.restored);
    Strings pending;
    for (auto& [test, old] : found) {
      const TestSource source = attempt.restored.find(test);
      if (old.result.passed()) continue;
      const std::string text = source.is_exact ? source.text() : "";
      // An inherited test is written in another class, and went from there.
      const bool was_pruned = old.result.outcome == Outcome::missing &&
                              pruned_names.contains(last_name_of(without_case(test), ""));
      if (is_among(source, without_subject) || was_pruned ||
          gone_names().misses_file(old.result, text) ||
          (runs > 0 && gone_names().ends_deprecation_in(text))) {
        old = {OldTest::Fate::subject_gone, {test, Outcome::missing, "It uses code that is gone."}};
      } else if (old.result.outcome == Outcome::unloadable && !is_among(source, stale)) {
        pending.push_back(test);
      }
    }
    if (pending.empty() || runs == most_runs) return found;
    Strings families;
    for (const auto& test : pending) families.push_back(without_case(test));
    const TestReport report = judge_->ask({pruned(attempt, stale), selection_of(families), fresh});
    bool is_news = false;
    std::set<std::string> heard;
    for (const auto& test : pending) {
      const TestResult& result = found[test].result = result_in(report, test);
      if (result.breaks_suite() && heard.insert(result.message).second)
        is_news = learn(attempt, result, pending) || is_news;
    }
    // One more turn sorts out the results.
    if (!is_news) runs = most_runs - 1;
  }
}

/// It lay in a source file that is deleted, or in the documentation of what is.
bool OriginalTests::went_with_its_code(const std::string& test) {
  const TestSource was = original_->find(test);
  if (was.file == nullptr || !is_code(was.file->path)) return false;
  return changed_->file(was.file->path) == nullptr ||
         (was.is_exact && !was.file->declarations[was.declarations.front()].is_test &&
          !changed_->find(test).is_exact);
}

std::map<std::string, OldTest> OriginalTests::run(const Strings& tests, bool fresh,
                                                  bool even_if_unchanged) {
  const TreeId restored = restore(tests, false);
  if (tests.empty() || (restored == changed_->tree() && !even_if_unchanged)) return {};
  std::map<std::string, OldTest> found = run_on(restored, tests, fresh);
  Strings absent;
  for (auto& [test, old] : found) {
    if (old.fate != OldTest::Fate::ran || old.result.outcome != Outcome::missing) continue;
    if (went_with_its_code(test)) {
      old.fate = OldTest::Fate::subject_gone;
    } else {
      absent.push_back(test);
    }
  }
  const TreeId rebuilt = absent.empty() ? restored : restore(tests, true);
  for (auto& [test, old] :
       rebuilt == restored ? std::map<std::string, OldTest>{} : run_on(rebuilt, absent, fresh)) {
    // The old build may not fit the new code, which says nothing of the test.
    if (old.result.outcome != Outcome::unloadable) found[test] = std::move(old);
  }
  return found;
}

}  // namespace handoff::regression
