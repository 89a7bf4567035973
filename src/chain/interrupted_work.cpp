#include "chain/interrupted_work.hpp"

#include <algorithm>

#include "agents/workspace.hpp"

namespace handoff::chain {

Strings save_interrupted_work(const History& history, const record::RunFolder& folder,
                              const git::Store& store, const snapshot::View& view) {
  if (history.starts.empty() || !history.baseline) return {};
  const TurnId& turn = history.starts.back().turn;
  const Path files = folder.workspace(turn.name);
  const bool has_ended = std::ranges::any_of(
      history.artifacts, [&](const Artifact& each) { return each.turn.name == turn.name; });
  if (has_ended || !sys::is_folder(files)) return {};

  // Requests may have been accepted since the baseline was recorded.
  CommitId tip = history.baseline->base;
  if (!history.integrations.empty() && store.is_ancestor(tip, history.integrations.back().head))
    tip = history.integrations.back().head;
  Strings supplied;
  for (const auto& dependency : view.dependencies) supplied.push_back(dependency.path);
  Artifact artifact{turn};
  agents::Workspace(store, files, {tip, tip, tip}).collect(artifact, {"."}, supplied);
  const Path patch =
      sys::unused_path((folder.prompt(turn.name).parent_path() / "interrupted.patch").string());
  if (!artifact.files.empty()) sys::write_file(patch, store.exact_patch(tip, artifact.commit));
  sys::remove_tree(files);
  if (artifact.files.empty()) return {};
  return {"What the agent had written when it was interrupted is in " + patch.string()};
}

}  // namespace handoff::chain
