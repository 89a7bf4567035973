#include "agents/attempt.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <random>

#include "agents/server_events.hpp"

namespace handoff::agents {
namespace {

constexpr std::size_t body_limit = std::size_t{64} << 20U;

std::string header(const sys::Headers& headers, const std::string& name) {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

bool is_event_stream(const sys::HttpResponse& response) {
  return response.status == 200 &&
         contains(header(response.headers, "content-type"), "text/event-stream");
}

std::optional<double> number_in(const std::string& text) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != 0 || !std::isfinite(value)) return std::nullopt;
  return value;
}

void appraise(Attempt& attempt, const AnswerReader& reader) {
  const sys::HttpResponse& response = attempt.response;
  const bool cut_off = response.status == 200 && !response.failure.empty() && !attempt.body.empty();
  attempt.answered = reader.complete() || attempt.streamed || cut_off;
  attempt.usage = reader.usage();
  attempt.served_model = reader.model();
  if (reader.complete()) {
    if (reader.context_full()) attempt.trouble = Trouble::context;
    return;
  }
  for (const std::string& cause :
       {reader.error(), response.failure, attempt.body, std::string("the answer ended early")}) {
    if (attempt.error.empty()) attempt.error = head(trim(cause), 1000);
  }
  attempt.trouble =
      response.is_untrusted ? Trouble::fatal : classify(response.status, attempt.error);
}

}  // namespace

Attempt attempt_call(
    Api api, const sys::HttpRequest& request,
    const std::function<void(const std::string& event, const std::string& data)>& on_event,
    const std::function<bool()>& should_stop) {
  Attempt attempt;
  AnswerReader reader(api);
  ServerEvents events([&](const std::string& event, const std::string& data) {
    if (!data.empty()) reader.read_event(data);
    if (!data.empty() && attempt.bytes < body_limit) attempt.events.push_back(data);
    attempt.streamed = attempt.streamed || (!data.empty() && reader.error().empty());
    if (attempt.streamed) on_event(event, data);
  });
  const auto on_body = [&](const sys::HttpResponse& response, std::string_view bytes) {
    attempt.bytes += bytes.size();
    if (is_event_stream(response)) {
      events.read(bytes);
    } else if (attempt.body.size() < body_limit) {
      attempt.body += bytes;
    }
  };
  attempt.response = sys::send(request, on_body, should_stop);

  const sys::HttpResponse& response = attempt.response;
  if (is_event_stream(response)) {
    if (response.failure.empty()) events.finish();
  } else if (response.status == 200 && response.failure.empty()) {
    reader.read_body(attempt.body);
  }
  appraise(attempt, reader);
  return attempt;
}

Seconds backoff(const sys::Headers& headers, int next) {
  constexpr double longest_asked = 300;
  constexpr double longest_own = 60;
  std::optional<double> asked = number_in(header(headers, "retry-after"));
  std::tm date{};
  if (strptime(header(headers, "retry-after").c_str(), "%a, %d %b %Y %H:%M:%S GMT", &date) !=
      nullptr) {
    asked = std::difftime(timegm(&date), std::time(nullptr));
  }
  if (const auto milliseconds = number_in(header(headers, "retry-after-ms")))
    asked = *milliseconds / 1000;
  if (asked) return Seconds(std::clamp(*asked, 0.0, longest_asked));
  // With jitter, so that agents throttled together do not return together.
  std::random_device random;
  return Seconds(std::min(std::pow(2.0, next - 1), longest_own) *
                 std::uniform_real_distribution(0.75, 1.0)(random));
}

}  // namespace handoff::agents
