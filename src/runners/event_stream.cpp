#include "runners/event_stream.hpp"

#include <algorithm>
#include <set>

#include "core/paths.hpp"
#include "runners/trace_file.hpp"
#include "runners/watchdog.hpp"
#include "sys/json.hpp"

namespace handoff::runners {
namespace {

using Clock = std::chrono::steady_clock;

/// Loading a file gets at least this long, however short the limit for one test.
constexpr Seconds least_loading_time{10};
/// How long a process may linger after its last event, on a thread that never ends.
constexpr Seconds exit_time{2};

constexpr int most_processes = 200;

/// What the processes so far have told us.
struct Progress {
  TestReport report;
  std::set<std::string> pending;
  Strings loaded;

  [[nodiscard]] std::size_t settled() const {
    return report.tests().size() + report.faults().size();
  }
};

/// Follows the events of one process.
class Listener {
 public:
  Listener(Path file, Seconds timeout, Progress& progress)
      : path_(std::move(file)), timeout_(timeout), watchdog_(timeout), progress_(&progress) {}

  void read_new_events() {
    if (!file_) file_ = sys::open_untrusted(path_);
    for (std::string bytes; file_ && file_.read_some(bytes); bytes.clear()) {
      lines_.feed(bytes, [&](std::string_view line) { handle(parse_object(line)); });
      last_event_ = Clock::now();
    }
  }

  bool stalled() {
    read_new_events();
    if (!watchdog_.running().empty() && !ended_) return watchdog_.expired();
    return last_event_ && Clock::now() - *last_event_ > (ended_ ? exit_time : quiet_time());
  }

  [[nodiscard]] bool ready() const { return ready_; }
  [[nodiscard]] bool heard() const { return last_event_.has_value(); }
  [[nodiscard]] bool complete() const { return ended_ && watchdog_.running().empty(); }

  /// Charges an early end to the test or the file that was running. False if there was none.
  bool blame(const sys::Exit& exit, Seconds process_timeout) {
    const bool hung = exit.ending != sys::Ending::exited && !ended_;
    const auto message = [&](Seconds limit) {
      if (!hung) return crash_message(exit);
      return timeout_message(exit.ending == sys::Ending::timed_out ? process_timeout : limit);
    };
    const auto& culprit = watchdog_.culprit();
    const Strings suspects = culprit ? Strings{*culprit} : watchdog_.running();
    for (const auto& id : suspects)
      settle({id, hung ? Outcome::timed_out : Outcome::failed, message(timeout_)});
    if (!suspects.empty()) return true;
    if (open_.empty()) return false;
    progress_->report.add_fault(
        {open_, hung ? Outcome::timed_out : Outcome::unloadable, message(quiet_time())});
    return true;
  }

  /// How long it may be silent outside a test. Outside a file too, it may be setting up a database.
  [[nodiscard]] Seconds quiet_time() const {
    return std::max(timeout_, least_loading_time) * (open_.empty() ? 5 : 1);
  }

 private:
  void settle(TestResult result) {
    watchdog_.stop(result.id);
    progress_->pending.erase(result.id);
    progress_->report.add(std::move(result));
  }

  /// A file's new plan replaces its old one: a case's id may hold a random number.
  void note_plan(const Strings& planned) {
    std::set<std::string>& pending = progress_->pending;
    for (const auto& file : locations_of(planned)) {
      if (files_planned_.insert(file).second)
        pending.erase(pending.lower_bound(file + "::"), pending.lower_bound(file + ":;"));
    }
    pending.insert(planned.begin(), planned.end());
  }

  void handle(const Json& event) {
    const std::string kind = text_of(event, "event");
    const Outcome outcome = parse_outcome(text_of(event, "outcome")).value_or(Outcome::failed);
    if (kind == "ready") ready_ = true;
    if (kind == "end") ended_ = true;
    if (kind == "open") open_ = text_of(event, "location");
    if (kind == "close") open_.clear();
    if (kind == "start") watchdog_.start(text_of(event, "id"));
    if (kind == "result") settle({text_of(event, "id"), outcome, text_of(event, "message")});
    if (kind == "fault")
      progress_->report.add_fault({text_of(event, "location"), outcome, text_of(event, "message")});
    if (kind == "pause") watchdog_.stop(text_of(event, "id"));
    if (kind == "planned") note_plan(texts_of(event, "ids"));
    if (kind == "loaded") append(progress_->loaded, texts_of(event, "paths"));
    if (kind == "foreign") {
      throw ForeignCode(
          "project code was loaded from outside the judged tree: " + text_of(event, "message"),
          text_of(event, "remedy"));
    }
  }

  Path path_;
  Seconds timeout_;
  Watchdog watchdog_;
  Progress* progress_;
  sys::Descriptor file_;
  sys::LineBuffer lines_;
  std::optional<Clock::time_point> last_event_;
  std::string open_;
  std::set<std::string> files_planned_;
  bool ready_ = false;
  bool ended_ = false;
};

/// The folders from which a package could have been installed.
Strings project_folders(const Workbench& bench) {
  const Strings descriptions{"pyproject.toml", "setup.py", "setup.cfg"};
  Strings folders{"."};
  for (const auto& file : bench.files) {
    if (has(descriptions, std::string_view(file).substr(file.rfind('/') + 1)) &&
        !any_covers(Strings{"**/test*/*", "**/*vendor*/*", "**/third_party"}, parent_of(file)))
      folders.push_back(parent_of(file));
  }
  return distinct(folders);
}

std::string plan(const Workbench& bench, const Selection& selection, const TestReport& report) {
  Strings done;
  for (const auto& [id, result] : report.tests()) done.push_back(id);
  Strings broken;
  for (const auto& fault : report.faults()) broken.push_back(fault.location);
  return dump({{"root", bench.tree.inside.string()},
               {"events", (bench.io.inside / "events.jsonl").string()},
               {"trace", bench.traces ? (bench.io.inside / trace_file).string() : ""},
               {"checkouts", bench.checkouts},
               {"projects", project_folders(bench)},
               {"selectors", selection.everything() ? Strings{} : selection.selectors},
               {"done", done},
               {"broken", broken}});
}

/// Gives a result to each test that was planned and never reached.
void close_pending(Progress& progress) {
  for (const auto& id : progress.pending) {
    TestResult result = progress.report.select(id).front();
    if (result.outcome == Outcome::missing) result.message = "It was collected, but never ran.";
    progress.report.add({id, result.outcome, result.message});
  }
}

}  // namespace

Launch with_plan(const Workbench& bench, Launch launch) {
  launch.env["HANDOFF_PLAN"] = bench.io.inside / "plan.json";
  return launch;
}

TestReport run_with_plugin(Workbench& bench, const Selection& selection, Launch launch,
                           const std::string& remedy) {
  const Path events = bench.io.host / "events.jsonl";
  launch = with_plan(bench, std::move(launch));
  Progress progress;
  bool again = true;
  for (int processes = 1; again; ++processes) {
    sys::write_file(bench.io.host / "plan.json", plan(bench, selection, progress.report));
    sys::remove_tree(events);
    const std::size_t settled_before = progress.settled();
    Listener listener(events, bench.settings.timeout, progress);
    launch.should_stop = [&, told = false]() mutable {
      const bool stalled = listener.stalled();
      if (bench.on_loaded && !progress.loaded.empty() && !std::exchange(told, true))
        bench.on_loaded(progress.loaded);
      return stalled;
    };
    const sys::Exit exit = bench.run(launch);
    listener.read_new_events();

    const bool hung = exit.ending != sys::Ending::exited;
    const bool explained = listener.complete() ||
                           listener.blame(exit, bench.settings.process_timeout) ||
                           (!listener.ready() && progress.settled() > settled_before);
    if (!listener.ready() && progress.settled() == 0 && !(hung && listener.heard())) {
      bench.unavailable(exit, remedy);
    }
    if (exit.ending == sys::Ending::timed_out && !listener.complete()) {
      progress.report.add_fault({".", Outcome::timed_out,
                                 "The test process reached process_timeout. " +
                                     timeout_message(bench.settings.process_timeout)});
    } else if (processes == most_processes) {
      progress.report.add_fault({".", Outcome::failed,
                                 "The test process ended early " + counted(most_processes, "time") +
                                     ", so the rest were not run."});
    } else if (!explained) {
      progress.report.add_fault(
          {".", hung ? Outcome::timed_out : Outcome::unloadable,
           hung ? timeout_message(listener.quiet_time()) : crash_message(exit)});
    }
    again = progress.settled() > settled_before && !progress.report.has_fault_at(".") &&
            !(listener.complete() && progress.pending.empty());
  }
  close_pending(progress);
  bench.loaded = distinct(progress.loaded);
  return std::move(progress.report);
}

Strings outermost_locations(const Workbench& bench, const Selection& selection) {
  const Strings all = locations_of(selection.selectors);
  const std::set<std::string> named(all.begin(), all.end());
  Strings kept;
  for (const auto& location : all) {
    bool nested = false;
    for (std::string folder = location; folder != "." && !folder.empty() && !nested;) {
      folder = parent_of(folder);
      nested = named.contains(folder);
    }
    if (!nested && bench.has_path(location)) kept.push_back(location);
  }
  return kept;
}

}  // namespace handoff::runners
