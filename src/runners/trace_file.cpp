#include "runners/trace_file.hpp"

#include "sys/json.hpp"

namespace handoff::runners {
namespace {

void add_record(const Json& record, Trace& trace) {
  const std::string id = text_of(record, "id");
  std::set<Trace::Call>& calls = id.empty() ? trace.loading : trace.tests[id].calls;
  for (const auto& call : member(record, "calls"))
    calls.insert({call.at(0), call.at(1), call.at(2)});
  for (const auto& [file, lines] : member(record, "lines").items())
    trace.tests[id].lines[file] = lines.get<std::vector<int>>();
}

}  // namespace

Trace read_trace(const RunContext& context) {
  Trace trace;
  sys::Descriptor file = sys::open_untrusted(context.io.host / trace_file);
  sys::LineBuffer lines;
  for (std::string bytes; file && file.read_some(bytes); bytes.clear()) {
    lines.feed(bytes, [&](std::string_view line) {
      try {
        add_record(parse_object(line), trace);
      } catch (const Json::exception&) {  // NOLINT(bugprone-empty-catch): a test wrote there too
      }
    });
  }
  return trace;
}

}  // namespace handoff::runners
