#pragma once

#include <string>

#include "sys/files.hpp"

namespace handoff::record {

/// `report` does not search a folder that holds a file of this name.
inline constexpr auto left_out_of_reports = ".no-report";

/// Where a run keeps what. docs/agents.md describes the files.
struct RunFolder {
  Path root;

  [[nodiscard]] Path journal() const { return root / "journal.jsonl"; }
  [[nodiscard]] Path result() const { return root / "result.json"; }
  [[nodiscard]] Path bundle() const { return root / "artifacts.bundle"; }
  [[nodiscard]] Path prompt(const std::string& turn) const {
    return root / "turns" / turn / "prompt.md";
  }
  [[nodiscard]] Path reply(const std::string& turn) const {
    return root / "turns" / turn / "reply.txt";
  }
  [[nodiscard]] Path log(const std::string& turn) const {
    return root / "turns" / turn / "log.txt";
  }
  [[nodiscard]] Path diff(const std::string& turn) const {
    return root / "turns" / turn / "work.diff";
  }
  [[nodiscard]] Path transcript(const std::string& turn) const {
    return root / "turns" / turn / "transcript.jsonl";
  }
  [[nodiscard]] Path command(const std::string& turn) const {
    return root / "turns" / turn / "command.txt";
  }
  [[nodiscard]] Path state(const std::string& turn) const {
    return root / "turns" / turn / "state";
  }
  [[nodiscard]] Path patch(const std::string& turn) const {
    return root / "turns" / turn / "rejected.patch";
  }

  /// Beside the folder: a result, for a campaign's run that failed before it could record one.
  [[nodiscard]] Path refusal() const { return root.string() + ".error"; }

  /// What `--resume` needs. It goes when the run has a valid result.
  [[nodiscard]] Path unfinished() const { return root / "unfinished"; }
  [[nodiscard]] Path store() const { return unfinished() / "objects.git"; }
  [[nodiscard]] Path workspace(const std::string& turn) const {
    return unfinished() / "workspaces" / turn;
  }
  /// Each round's HANDOFF_STATE, while it runs. It is here so that it outlasts a kill.
  [[nodiscard]] Path live_states() const { return unfinished() / "states"; }
  [[nodiscard]] Path live_state(const std::string& turn) const { return live_states() / turn; }
};

}  // namespace handoff::record
