#include "analysis/reading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/wall_time.hpp"
#include "core/history.hpp"
#include "record/result.hpp"
#include "sys/error.hpp"
#include "sys/json.hpp"
#include "sys/parallel.hpp"

namespace handoff::analysis {
namespace {

/// Of each list of failing tests, so that ten thousand runs fit one page.
constexpr std::size_t failures_kept = 10;
constexpr std::size_t longest_message = 600;

std::vector<TestResult> failures_in(const Json& holder, std::size_t most) {
  std::vector<TestResult> found;
  for (const auto& test : member(holder, "failing")) {
    if (found.size() == most) break;
    found.push_back({text_of(test, "test"),
                     parse_outcome(text_of(test, "outcome")).value_or(Outcome::failed),
                     most == failures_kept ? head(text_of(test, "message"), longest_message)
                                           : text_of(test, "message")});
  }
  return found;
}

/// Empty unless the manager is another agent, or has another model or other parameters.
std::string management_in(const Json& result) {
  std::string text;
  for (const char* part : {"agent", "model"}) {
    const std::string managers = text_of(result, std::string("manager_") + part);
    if (!managers.empty() && managers != text_of(result, part)) text += ", managed by " + managers;
  }
  const std::string variant = text_of(result, "manager_variant");
  if (!text_of(result, "manager_agent").empty() && variant != text_of(result, "variant"))
    text += ", manager with " + (variant.empty() ? "the usual requests" : variant);
  return text;
}

/// One that speaks another API, or sends other parameters, is another agent.
std::string agent_in(const Json& result) {
  const std::string variant = text_of(result, "variant");
  return text_of(result, "agent") + (variant.empty() ? "" : ", " + variant);
}

void observe_chain(const Json& result, std::size_t most_failures, Observation& run) {
  ChainFacts chain{member(result, "isolated") == true, member(result, "final_pass") == true,
                   member(result, "strict_pass") == true, member(result, "regressed") == true,
                   number_of(result, "pass_at_issue")};
  for (const auto& step : result.at("steps"))
    chain.steps.push_back(
        {step.at("id"), step.at("passed"), step.at("repairs"), failures_in(step, most_failures)});
  const std::string verifier = text_of(result, "verify");
  run.setting = "verify " + verifier;
  if (const double repairs = number_of(result, "repairs").value_or(1);
      verifier != verify::off && repairs != 1)
    run.setting += fmt::format(", {} repairs", repairs);
  if (const double alarms = number_of(result, "false_alarms").value_or(0); alarms > 0)
    run.setting += fmt::format(", false alarms {}", alarms);
  if (chain.isolated) run.setting += ", isolated";
  if (!text_of(result, "branch").empty()) run.setting += ", own requests";
  if (run.valid) run.success = chain.final_pass;
  run.chain = std::move(chain);
}

void observe_effort(const Json& result, Observation& run) {
  for (const auto& turn : member(result, "turns")) {
    run.turns.push_back(turn.at("name"));
    if (const auto seconds = number_of(turn, "seconds"))
      run.agent_seconds = run.agent_seconds.value_or(0) + *seconds;
    if (const std::string reason = text_of(turn, "stop_reason"); !reason.empty())
      ++run.stop_reasons[reason];
  }
  if (!result.contains("integrations")) return;
  run.conflicts = run.rejections = 0;
  for (const auto& each : result.at("integrations")) {
    const std::string outcome = text_of(each, "status");
    if (outcome == status::conflict) ++*run.conflicts;
    if (outcome == status::scope_rejected || outcome == status::validation_rejected)
      ++*run.rejections;
  }
}

bool is_our_run(const Path& folder) {
  const record::RunFolder run{folder};
  return sys::path_exists(run.journal()) ||
         (sys::path_exists(run.result()) &&
          (sys::path_exists(run.bundle()) || sys::is_folder(folder / "turns")));
}

bool is_refusal(const Path& file) {
  const record::RunFolder run{Path(file).replace_extension()};
  return file == run.refusal() && sys::is_file(run.root.string() + ".lock") &&
         !is_our_run(run.root);
}

/// Of its end alone, which has the times of the last events in milliseconds.
std::size_t hash_of_journal(std::string_view journal) {
  constexpr std::size_t bytes_hashed = 2048;
  return std::hash<std::string_view>()(
      journal.substr(journal.size() - std::min(journal.size(), bytes_hashed)));
}

Observation read_run(const Path& path) {
  if (is_refusal(path)) return observe(parse_object(sys::read_file(path)), failures_kept);
  if (!is_our_run(path)) return read_upstream_bundle(path);
  Observation run = observe(record::read_result({path}), failures_kept);
  if (const auto journal = sys::read_untrusted(record::RunFolder{path}.journal())) {
    run.journal_hash = hash_of_journal(*journal);
    run.seconds = wall_time(*journal);
  }
  return run;
}

void find_runs(const Path& folder, bool is_named, std::set<Path>& seen, std::vector<Path>& found) {
  if (!seen.insert(is_named || fs::is_symlink(folder) ? fs::canonical(folder)
                                                      : fs::absolute(folder))
           .second)
    return;
  if (is_our_run(folder) || is_upstream_bundle(folder)) {
    found.push_back(folder);
    return;
  }
  if (!is_named && sys::path_exists(folder / record::left_out_of_reports)) return;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(fs::canonical(folder), unreadable)) {
    if (entry.is_directory(unreadable) && entry.path().filename() != ".git")
      find_runs(entry, false, seen, found);
    if (is_refusal(entry) && seen.insert(entry.path()).second) found.push_back(entry);
  }
}

}  // namespace

Observation observe(const Json& result, std::size_t most_failures) {
  Observation run{.task = text_of(result, "task"),
                  .fingerprint = text_of(result, "fingerprint") + text_of(result, "conditions"),
                  .model = text_of(result, member(result, "model").is_null() ? "agent" : "model"),
                  .agent = agent_in(result),
                  .protocol = text_of(result, "protocol"),
                  .notice = member(result, "notice") == true,
                  .scripted = member(result, "scripted") == true,
                  .valid = text_of(result, "status") != "invalid",
                  .interrupted = !member(result, "interrupted").empty(),
                  .reason = text_of(result, "reason"),
                  .test_pass_rate = number_of(result, "test_pass_rate"),
                  .cost = number_of(result, "cost"),
                  .reward = number_of(result, "reward"),
                  .out_of_scope = texts_of(result, "out_of_scope"),
                  .flaky = texts_of(result, "flaky"),
                  .failing = failures_in(member(result, "suite"), most_failures)};
  if (run.reward && (*run.reward < 0 || *run.reward > 1))
    throw UsageError("its reward is not between 0 and 1");
  run.setting = run.protocol + (run.notice ? "+notice" : "") + management_in(result);
  if (member(result, "success").is_boolean()) run.success = result.at("success");
  if (const Json& tokens = member(result, "tokens"); tokens.is_object())
    run.tokens = tokens.at("input").get<double>() + tokens.at("output").get<double>();
  if (const auto count = number_of(result, "interference")) run.interferes = *count > 0;
  for (const auto& each : member(result, "handoffs")) {
    run.edges.push_back(
        {each.at("id"), each.at("producer"), each.at("consumer"), text_of(each, "type"),
         each.at("states").get<Strings>(), failures_in(each, most_failures),
         member(each, "contract_changed") == true && member(each, "resolved") == false});
  }
  for (const auto& each : member(result, "checkpoints"))
    run.checkpoints.push_back(each.at("label"));
  observe_effort(result, run);
  if (result.contains("steps")) observe_chain(result, most_failures, run);
  return run;
}

Readings read_runs(const std::vector<Path>& folders) {
  std::set<Path> seen;
  std::vector<Path> found;
  for (const auto& folder : folders) {
    if (!sys::is_folder(folder)) throw UsageError("there is no folder " + folder.string());
    find_runs(folder, true, seen, found);
  }
  const Path here = fs::current_path();
  for (auto& folder : found) {
    if (sys::is_inside(folder, here)) folder = folder.lexically_relative(here);
  }
  std::ranges::sort(found);
  std::vector<Observation> runs(found.size());
  Strings reasons(found.size());
  sys::parallel_for(found.size(), sys::usable_cores(), [&](std::size_t index) {
    try {
      runs[index] = read_run(found[index]);
      if (runs[index].task.empty()) throw UsageError("it names no task");
    } catch (const Interrupted&) {
      throw;
    } catch (const std::exception& error) {
      reasons[index] = error.what();
    }
  });
  Readings readings;
  for (std::size_t index = 0; index < found.size(); ++index) {
    if (reasons[index].empty()) {
      readings.runs.emplace_back(std::move(runs[index])).folder = found[index];
    } else {
      readings.damaged.push_back({found[index], reasons[index]});
    }
  }
  return readings;
}

}  // namespace handoff::analysis
