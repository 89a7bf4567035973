#include "tasks/task_judge.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "syntax/language.hpp"

namespace handoff::tasks {
namespace {

/// `name/a.py::b` for `a.py::b`, and `name::b` for `.::b`.
std::string below_name(const std::string& name, const std::string& id) {
  const std::string location = location_of(id);
  return (location == "." ? name : name + "/" + location) + id.substr(location.size());
}

std::string without_name(const std::string& name, const std::string& selector) {
  const std::string rest = selector.substr(name.size());
  return rest.starts_with('/') ? rest.substr(1) : "." + rest;
}

}  // namespace

TaskJudge::TaskJudge(judge::Judge& judge, const TaskSource& source,
                     const std::vector<HiddenSuite>& hidden)
    : judge_(&judge), store_(source.store), base_(source.base) {
  for (const auto& [name, patch, tests] : hidden)
    hidden_.push_back(
        {name, store_.commit(store_.apply(base_, patch), {base_}, "Hidden tests"), tests});
}

std::string TaskJudge::identity() const {
  Strings parts;
  for (const auto& [name, commit, tests] : hidden_)
    append(parts, Strings{name, commit, join(tests, "\n")});
  return git::null_terminated(parts);
}

TreeId TaskJudge::with_tests(const TreeId& tree, const Suite& suite) const {
  // A merge keeps an agent's work in a source file that the patch touches too.
  const git::Merge merge = store_.merge(store_.commit(tree, {base_}, "Judged"), suite.commit);
  return merge.tree.empty() ? store_.edit(tree, store_.changes(base_, suite.commit)) : merge.tree;
}

TestReport TaskJudge::ask_hidden(const Suite& suite, judge::Question question) {
  question.tree = with_tests(question.tree, suite);
  const bool is_whole = question.selection.everything();
  if (is_whole) question.selection = {suite.tests};
  const TestReport own =
      (is_whole ? within_suite : restricted)(judge_->ask(question), question.selection);
  TestReport report(own.separators());
  for (auto [id, result] : own.tests()) {
    result.id = below_name(suite.name, id);
    report.add(std::move(result));
  }
  for (const auto& [location, outcome, message, scope] : own.faults())
    report.add_fault({below_name(suite.name, location), outcome, message,
                      scope.empty() ? "" : below_name(suite.name, scope)});
  return report;
}

TestReport TaskJudge::ask(const judge::Question& question) {
  if (hidden_.empty() && set_aside_.empty()) return judge_->ask(question);
  const bool is_whole = question.selection.everything();
  TestReport all;
  judge::Question shown = question;
  for (const auto& suite : hidden_) {
    judge::Question part = question;
    part.selection = {};
    std::erase_if(shown.selection.selectors, [&](const std::string& selector) {
      if (!is_within(location_of(selector), suite.name)) return false;
      part.selection.selectors.push_back(without_name(suite.name, selector));
      return true;
    });
    if (is_whole || !part.selection.selectors.empty())
      all.merge(ask_hidden(suite, is_whole ? question : part));
  }
  if (hidden_.empty() || !shown.selection.everything()) all.merge(judge_->ask(shown));

  TestReport report(all.separators());
  for (const auto& [id, result] : all.tests()) {
    if (!has(set_aside_, id)) report.add(result);
  }
  for (const auto& fault : all.faults()) report.add_fault(fault);
  return report;
}

ConfinedReference confine(const git::Store& store, const TreeId& base, const TreeId& reference,
                          const Graph& graph) {
  if (graph.staffed_units().empty()) return {reference};
  const Strings owned = graph.staffed_paths();
  std::vector<git::Entry> inside = store.changes(base, reference);
  Strings outside;
  std::erase_if(inside, [&](const git::Entry& change) {
    if (any_covers(owned, change.path)) return false;
    outside.push_back(change.path);
    return true;
  });
  std::ranges::stable_partition(outside,
                                [](const std::string& path) { return syntax::is_source(path); });
  return {outside.empty() ? reference : store.edit(base, inside), outside};
}

}  // namespace handoff::tasks
