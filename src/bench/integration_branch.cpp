#include "bench/integration_branch.hpp"

#include "core/paths.hpp"
#include "merges/interference.hpp"
#include "sys/error.hpp"

namespace handoff::bench {
namespace {

template <typename Event>
std::optional<Event> recorded(const record::Journal& journal, std::vector<Event> History::* list,
                              std::size_t index) {
  return journal.read([&](const History& history) -> std::optional<Event> {
    if (index < (history.*list).size()) return (history.*list)[index];
    return std::nullopt;
  });
}

void require_same(const std::string& was, const std::string& is) {
  if (was != is)
    throw UsageError("the run does not repeat as its journal has it",
                     "Start it again in a new folder.");
}

/// A link could lead out of the scope, and a submodule is not a file at all.
Strings outside(const std::vector<git::Entry>& changes, const Strings& scope) {
  Strings paths;
  for (const auto& change : changes) {
    const bool special = change.mode == git::link_mode || change.mode == git::submodule_mode;
    if (!any_covers(scope, change.path) || (special && scope != Strings{"."}))
      paths.push_back(change.path);
  }
  return paths;
}

}  // namespace

Integration IntegrationBranch::consider(const Artifact& artifact, const Strings& scope) const {
  const auto refused = [&](const char* status, Strings paths) {
    return Integration{artifact.turn, status, std::move(paths), "", head_};
  };
  if (artifact.files.empty()) return refused(status::no_change, {});
  if (Strings paths = outside(store().changes(artifact.start, artifact.commit), scope);
      !paths.empty()) {
    return refused(status::scope_rejected, std::move(paths));
  }
  git::Merge merge = store().merge(head_, artifact.commit);
  if (merge.tree.empty()) return refused(status::conflict, std::move(merge.conflicts));
  // One parent, so that the next agent's history holds nothing that did not land.
  return {artifact.turn, status::merged, artifact.files, "",
          store().commit(merge.tree, {head_}, "Integrate " + artifact.turn.name)};
}

Integration IntegrationBranch::settle(Integration integration) {
  if (const auto earlier =
          recorded(*parts_.journal, &History::integrations, integrations_.size())) {
    require_same(earlier->turn.name + earlier->head.str(),
                 integration.turn.name + integration.head.str());
  } else {
    parts_.journal->append(integration);
  }
  head_ = integration.head;
  return integrations_.emplace_back(std::move(integration));
}

TestReport IntegrationBranch::judged(const std::string& kind, const std::string& label,
                                     const CommitId& commit,
                                     const std::function<TestReport(const TreeId& tree)>& ask) {
  if (auto earlier = recorded(*parts_.journal, &History::judgements, judgements_++)) {
    require_same(earlier->kind + earlier->commit.str(), kind + commit.str());
    return std::move(earlier->report);
  }
  const TreeId tree = store().tree_of(commit);
  const judge::Protection::Applied guarded = parts_.protection.apply(tree);
  const int runs_before = parts_.judge->test_runs();
  TestReport report = ask(guarded.tree);
  parts_.journal->append(Judgement{kind, label, commit, tree, report, guarded.overridden,
                                   parts_.protection.edited_checkers(tree),
                                   parts_.judge->test_runs() - runs_before});
  return report;
}

TestReport IntegrationBranch::checkpoint(const std::string& label) {
  return judged(Judgement::checkpoint, label, head_, [&](const TreeId& tree) {
    return judge::ask_checkers(*parts_.judge, tree, parts_.graph.checkers());
  });
}

TestReport IntegrationBranch::probe(const std::string& label, const CommitId& commit,
                                    const Strings& selectors) {
  return judged(Judgement::probe, label, commit, [&](const TreeId& tree) {
    return judge::ask_checkers(*parts_.judge, tree, selectors);
  });
}

void IntegrationBranch::finish() {
  checkpoint("final");
  judged(Judgement::suite, "final", head_,
         [&](const TreeId& tree) { return parts_.judge->ask({tree, {parts_.suite}}); });
}

std::optional<Strings> IntegrationBranch::interference() const {
  CommitId merged = parts_.base;
  std::vector<TreeId> parts;
  for (const auto& artifact :
       parts_.journal->read([](const History& history) { return history.artifacts; })) {
    if (artifact.turn.role != role::specialist || artifact.turn.round > 1 ||
        artifact.files.empty() ||
        !outside(store().changes(artifact.start, artifact.commit),
                 parts_.graph.unit(artifact.turn.unit).paths)
             .empty()) {
      continue;
    }
    const git::Merge merge = store().merge(merged, artifact.commit);
    if (merge.tree.empty()) return std::nullopt;
    merged = store().commit(merge.tree, {merged}, "First rounds");
    parts.push_back(store().tree_of(artifact.commit));
  }
  if (parts.size() < 2) return std::nullopt;
  const merges::Measure measure = [&](const TreeId& tree, const Selection& selection, bool fresh) {
    return parts_.judge->ask({parts_.protection.apply(tree).tree, selection, fresh});
  };
  return merges::interference(measure, parts_.suite, store().tree_of(merged), parts);
}

}  // namespace handoff::bench
