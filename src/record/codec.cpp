#include "record/codec.hpp"

#include <array>
#include <limits>

#include "sys/error.hpp"
#include "sys/json.hpp"

// Each type lists its fields once, for both directions. The names are a stored format: add to them,
// but never change one. A field that a line lacks keeps its default.
#define FIELD(name) visit(#name, value.name)

namespace handoff::record {
namespace {

/// In the order of the Event variant.
constexpr std::array<std::string_view, std::variant_size_v<Event>> event_names{
    "run_started", "baseline",  "turn_started", "model_call",  "artifact", "integration",
    "judgement",   "run_ended", "chain_plan",   "step_judged", "review"};

struct StoredReport {
  std::string separators;
  Strings passed;
  std::vector<TestResult> others;
  std::vector<Fault> faults;
};

template <typename T, typename Plain>
concept Is = std::same_as<std::remove_const_t<T>, Plain>;

// clang-format off
void fields(Is<Unit> auto& value, auto visit) { FIELD(name); FIELD(paths); FIELD(brief); FIELD(tests); FIELD(staffed); }
void fields(Is<Handoff> auto& value, auto visit) {
  FIELD(id); FIELD(producer); FIELD(consumer); FIELD(type); FIELD(contract);
  FIELD(upstream); FIELD(downstream); FIELD(integrated);
}
void fields(Is<Graph> auto& value, auto visit) { FIELD(units); FIELD(handoffs); }
void fields(Is<Budget> auto& value, auto visit) {
  FIELD(responses); FIELD(seconds); FIELD(rounds); FIELD(tokens); FIELD(cost); FIELD(repairs);
  FIELD(repair_responses); FIELD(repair_seconds);
  FIELD(manager_responses); FIELD(manager_seconds); FIELD(manager_tokens);
}
void fields(Is<TestResult> auto& value, auto visit) { FIELD(id); FIELD(outcome); FIELD(message); FIELD(failed_parts); }
void fields(Is<Tally> auto& value, auto visit) { FIELD(failed); FIELD(runs); }
void fields(Is<Finding> auto& value, auto visit) {
  FIELD(kind); FIELD(test); FIELD(handoffs); FIELD(is_reached); FIELD(is_accepted); FIELD(is_intermittent); FIELD(tally);
}
void fields(Is<Fault> auto& value, auto visit) { FIELD(location); FIELD(outcome); FIELD(message); FIELD(scope); }
void fields(Is<StoredReport> auto& value, auto visit) { FIELD(separators); FIELD(passed); FIELD(others); FIELD(faults); }
void fields(Is<Usage> auto& value, auto visit) { FIELD(input); FIELD(cached); FIELD(cache_written); FIELD(output); }
void fields(Is<TurnId> auto& value, auto visit) { FIELD(name); FIELD(role); FIELD(unit); FIELD(phase); FIELD(round); }
void fields(Is<Request> auto& value, auto visit) { FIELD(id); FIELD(instruction); FIELD(reference); FIELD(tests); }
void fields(Is<ChainSetup> auto& value, auto visit) {
  FIELD(verify); FIELD(repairs); FIELD(false_alarms); FIELD(seed); FIELD(isolated);
  FIELD(reviewer); FIELD(reviewer_model); FIELD(branch); FIELD(requests);
}
void fields(Is<RunStarted> auto& value, auto visit) {
  FIELD(version); FIELD(task); FIELD(protocol); FIELD(agent); FIELD(model); FIELD(manager_agent);
  FIELD(manager_model); FIELD(scripted); FIELD(notice); FIELD(fingerprint); FIELD(graph); FIELD(suite); FIELD(budget);
  FIELD(chain);
}
void fields(Is<Baseline> auto& value, auto visit) {
  FIELD(base); FIELD(sandbox); FIELD(image); FIELD(command); FIELD(expected); FIELD(notes); FIELD(test_runs);
}
void fields(Is<TurnStarted> auto& value, auto visit) { FIELD(turn); FIELD(is_redone); }
void fields(Is<ModelCall> auto& value, auto visit) {
  FIELD(turn); FIELD(model); FIELD(http_status); FIELD(error); FIELD(answered); FIELD(usage); FIELD(cost);
  FIELD(charged_tokens); FIELD(charged_cost); FIELD(seconds_into_turn);
}
void fields(Is<Artifact> auto& value, auto visit) {
  FIELD(turn); FIELD(stop_reason); FIELD(exit_code); FIELD(seconds);
  FIELD(start); FIELD(commit); FIELD(workspace); FIELD(files);
}
void fields(Is<Integration> auto& value, auto visit) { FIELD(turn); FIELD(status); FIELD(paths); FIELD(detail); FIELD(head); }
void fields(Is<Judgement> auto& value, auto visit) {
  FIELD(kind); FIELD(label); FIELD(commit); FIELD(tree); FIELD(report);
  FIELD(overridden); FIELD(edited_checkers); FIELD(test_runs);
}
void fields(Is<RunEnded> auto& value, auto visit) { FIELD(valid); FIELD(reason); FIELD(notes); FIELD(interference); FIELD(test_runs); }
void fields(Is<PlannedStep> auto& value, auto visit) { FIELD(tests_tree); FIELD(solution_tree); FIELD(own); FIELD(moved); FIELD(retired); }
void fields(Is<ChainPlan> auto& value, auto visit) { FIELD(base_suite); FIELD(steps); }
void fields(Is<StepJudged> auto& value, auto visit) {
  FIELD(turn); FIELD(step); FIELD(commit); FIELD(tree); FIELD(stop_reason); FIELD(required); FIELD(failing); FIELD(broken);
  FIELD(request_passes); FIELD(own_tests_pass); FIELD(false_alarm); FIELD(is_last); FIELD(notes); FIELD(test_runs);
  FIELD(findings);
}
void fields(Is<Review> auto& value, auto visit) { FIELD(turn); FIELD(accepts); }
void fields(Is<StoredAnswer> auto& value, auto visit) { FIELD(report); FIELD(notes); FIELD(inputs); FIELD(stamp); FIELD(history); FIELD(mixed); }
// clang-format on

template <typename T>
concept Scalar = std::is_arithmetic_v<T> || std::same_as<T, std::string>;
template <typename T>
concept Optional = requires(T value) { value.has_value(); };
template <typename T>
concept List = !Scalar<T> && requires(T value) { value.emplace_back(); };

template <typename T>
Json write(const T& value) {
  if constexpr (Scalar<T>) {
    return value;
  } else if constexpr (std::derived_from<T, ObjectId>) {
    return value.str();
  } else if constexpr (std::same_as<T, Finding::Kind> || std::same_as<T, Outcome>) {
    return to_string(value);
  } else if constexpr (Optional<T>) {
    return value ? write(*value) : Json();
  } else if constexpr (List<T>) {
    Json items = Json::array();
    for (const auto& item : value) items.push_back(write(item));
    return items;
  } else if constexpr (std::same_as<T, TestReport>) {
    StoredReport stored{.separators = value.separators(), .faults = value.faults()};
    for (const auto& [id, result] : value.tests()) {
      if (result.passed()) stored.passed.push_back(id);
      if (!result.passed()) stored.others.push_back(result);
    }
    return write(stored);
  } else {
    Json object = Json::object();
    fields(value, [&](const char* name, const auto& field) { object[name] = write(field); });
    return object;
  }
}

/// A cast would turn damage into some other number, and sums must not overflow either.
template <typename T>
T whole_number(const Json& json) {
  constexpr double largest = std::min(1e15, static_cast<double>(std::numeric_limits<T>::max()));
  const double number = json.get<double>();
  if (number < (std::is_signed_v<T> ? -largest : 0) || number > largest)
    throw std::out_of_range("a number is out of range");
  return static_cast<T>(number);
}

template <typename T>
void read(const Json& json, T& value) {
  if (json.is_null()) return;
  if constexpr (std::is_integral_v<T> && !std::same_as<T, bool>) {
    value = whole_number<T>(json);
  } else if constexpr (Scalar<T>) {
    value = json.get<T>();
  } else if constexpr (std::derived_from<T, ObjectId>) {
    value = T(json.get<std::string>());
  } else if constexpr (std::same_as<T, Finding::Kind>) {
    value = parse_finding_kind(json.get<std::string>()).value_or(Finding::Kind::unverified);
  } else if constexpr (std::same_as<T, Outcome>) {
    value = parse_outcome(json.get<std::string>()).value_or(Outcome::failed);
  } else if constexpr (Optional<T>) {
    read(json, value.emplace());
  } else if constexpr (List<T>) {
    for (const auto& item : json) read(item, value.emplace_back());
  } else if constexpr (std::same_as<T, TestReport>) {
    StoredReport stored;
    read(json, stored);
    value = TestReport(stored.separators);
    for (const auto& id : stored.passed) value.add({id, Outcome::passed});
    for (const auto& result : stored.others) value.add(result);
    for (const auto& fault : stored.faults) value.add_fault(fault);
  } else {
    fields(value, [&](const char* name, auto& field) { read(member(json, name), field); });
  }
}

template <std::size_t Index = 0>
std::optional<Event> read_event(const Json& json, std::string_view name) {
  if constexpr (Index == event_names.size()) {
    return std::nullopt;
  } else {
    if (name != event_names[Index]) return read_event<Index + 1>(json, name);
    std::variant_alternative_t<Index, Event> event;
    read(json, event);
    return event;
  }
}

}  // namespace

std::string encode(const Event& event, double time) {
  Json line{{"format", 1}, {"event", event_names.at(event.index())}, {"time", time}};
  line.update(std::visit([](const auto& each) { return write(each); }, event));
  return dump(line);
}

std::optional<Event> decode(std::string_view line) {
  const Json json = parse_object(line);
  if (json.is_null()) throw UsageError("the line is not a JSON object");
  if (member(json, "format") != 1)
    throw UsageError("the line is not of format 1", "Upgrade handoff.");
  try {
    return read_event(json, text_of(json, "event"));
  } catch (const std::exception& error) {
    throw UsageError(std::string("the line is damaged: ") + error.what());
  }
}

std::string encode(const StoredAnswer& answer) { return dump(write(answer)); }

std::optional<StoredAnswer> decode_answer(std::string_view text) {
  const Json json = parse_object(text);
  StoredAnswer answer;
  try {
    read(json, answer);
  } catch (const std::exception&) {
    return std::nullopt;
  }
  return json.is_null() ? std::nullopt : std::optional(std::move(answer));
}

}  // namespace handoff::record
