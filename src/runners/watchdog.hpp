#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>

#include "core/settings.hpp"

namespace handoff::runners {

/// Times the tests that are running now.
class Watchdog {
 public:
  explicit Watchdog(Seconds limit) : limit_(limit) {}

  void start(const std::string& id) { started_[id] = Clock::now(); }
  void stop(const std::string& id) { started_.erase(id); }

  [[nodiscard]] Strings running() const {
    Strings ids;
    for (const auto& [id, since] : started_) ids.push_back(id);
    return ids;
  }

  /// Whether a test has run past the limit. The first one found stays the `culprit`.
  bool expired() {
    for (const auto& [id, since] : started_) {
      if (!culprit_ && Clock::now() - since > limit_) culprit_ = id;
    }
    return culprit_.has_value();
  }

  [[nodiscard]] const std::optional<std::string>& culprit() const { return culprit_; }

 private:
  using Clock = std::chrono::steady_clock;

  Seconds limit_;
  std::map<std::string, Clock::time_point> started_;
  std::optional<std::string> culprit_;
};

}  // namespace handoff::runners
