#include "bench/bundle.hpp"

#include <map>

namespace handoff::bench {

void write_bundle(const git::Store& store, const CommitId& base, const History& history,
                  const Path& file) {
  std::map<std::string, std::string> refs{
      {"heads/base", base},
      {"heads/main", history.integrations.empty() ? base : history.integrations.back().head}};
  for (const auto& artifact : history.artifacts) {
    refs["heads/artifacts/" + artifact.turn.name] = artifact.commit;
    if (artifact.workspace != artifact.commit)
      refs["heads/scratch/" + artifact.turn.name] = artifact.workspace;
  }
  for (const auto& judged : history.steps) {
    refs["tags/step-" + std::to_string(judged.step + 1)] = refs["heads/main"] = judged.commit;
  }
  int number = 0;
  for (const auto& judgement : history.judgements) {
    if (judgement.kind == Judgement::checkpoint)
      refs["tags/checkpoint-" + std::to_string(++number)] = judgement.commit;
  }
  // Written as plain files: no lock that a killed git left behind can be in their way.
  for (const auto& [name, commit] : refs)
    sys::write_file(store.scratch() / "refs" / name, commit + "\n");
  const Path partial = store.scratch() / "partial.bundle";
  fs::remove(partial.string() + ".lock");
  store.run({"bundle", "create", "--quiet", partial, "--all"});
  fs::rename(partial, file);
}

}  // namespace handoff::bench
