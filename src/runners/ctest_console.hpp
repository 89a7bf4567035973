#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "runners/watchdog.hpp"

namespace handoff::runners {

/// Follows `ctest --verbose`, with one entry at a time, for what the XML reports do not tell.
class CTestConsole {
 public:
  explicit CTestConsole(Seconds timeout) : watchdog_(timeout) {}

  void read(std::string_view line) {
    constexpr std::string_view started = "[ RUN      ] ";
    constexpr std::string_view failed = "[  FAILED  ] ";
    if (const std::size_t end = line.find(": SetUpTestSuite or TearDownTestSuite");
        end != std::string_view::npos && contains(line, failed)) {
      const std::size_t begin = line.find(failed) + failed.size();
      failed_suites_[entry_].emplace_back(line.substr(begin, end - begin));
    }
    // What an entry itself prints comes after its number.
    if (const std::string bare = trim(line); bare.starts_with("Start ") && contains(bare, ": ")) {
      entry_ = bare.substr(bare.find(": ") + 2);
    } else if (const std::size_t at = line.find(started); at != std::string_view::npos) {
      stop_clock();
      watchdog_.start(unfinished_[entry_] = trim(line.substr(at + started.size())));
    } else if (contains(line, "[       OK ] ") || contains(line, failed) ||
               contains(line, "[  SKIPPED ] ")) {
      stop_clock();
      unfinished_.erase(entry_);
    } else if (contains(line, " Test ") && contains(line, ": " + entry_ + " .")) {
      stop_clock();
      if (contains(line, "***Timeout")) timed_out_.insert(entry_);
    }
  }

  bool stalled() { return watchdog_.expired(); }
  [[nodiscard]] const std::string& last_entry() const { return entry_; }
  [[nodiscard]] bool timed_out(const std::string& entry) const {
    return timed_out_.contains(entry);
  }
  /// The GoogleTest case of this entry that began and never ended, or "".
  [[nodiscard]] std::string unfinished_in(const std::string& entry) const {
    return unfinished_.contains(entry) ? unfinished_.at(entry) : "";
  }

  /// The suites of this entry whose own set-up or tear-down failed, which its report leaves out.
  [[nodiscard]] Strings failed_suites(const std::string& entry) const {
    return failed_suites_.contains(entry) ? failed_suites_.at(entry) : Strings{};
  }

 private:
  void stop_clock() {
    for (const auto& name : watchdog_.running()) watchdog_.stop(name);
  }

  Watchdog watchdog_;
  std::string entry_;
  std::map<std::string, std::string> unfinished_;
  std::map<std::string, Strings> failed_suites_;
  std::set<std::string> timed_out_;
};

}  // namespace handoff::runners
