#include "render/html.hpp"

#include <algorithm>
#include <numeric>

#include "core/inert.hpp"
#include "core/paths.hpp"
#include "record/dialogue.hpp"
#include "record/json_parts.hpp"
#include "record/run_folder.hpp"
#include "render/report.hpp"
#include "sys/assets.hpp"

namespace handoff::render {
namespace {

using record::array_of;

/// For prompts, logs and diffs; for one message and one round's messages; and for all together.
constexpr std::size_t longest_text = 100'000;
constexpr std::size_t longest_utterance = 16'000;
constexpr std::size_t longest_dialogue = 1'000'000;
constexpr std::size_t room_for_turns = 16'000'000;
/// For failing tests' messages.
constexpr std::size_t room_for_messages = 8'000'000;
constexpr std::size_t most_page_failures = 200;

std::string script(std::string_view code) {
  return "<script>" +
         replace_all(replace_all(std::string(code), "</script", "<\\/script"), "<!--", "\\x3C!--") +
         "</script>\n";
}

std::string page_with(const std::string& data, bool has_charts) {
  std::string page = replace_all(std::string(sys::asset("page/head.html")), "/* page.css */",
                                 sys::asset("page/page.css"));
  page += R"(<script type="application/json" id="data">)" +
          replace_all(inert_json(data), "<", "\\u003c") + "</script>\n";
  for (const auto& library : has_charts ? Strings{"vega", "vega-lite"} : Strings{}) {
    page += script("/* " + library + ":\n" + std::string(sys::asset(library + "/LICENSE")) +
                   "*/\n" + std::string(sys::asset(library + "/build/" + library + ".min.js")));
  }
  for (const char* part : {"dom", "graph", "run", "fleet", "collide", "charts", "report", "main"})
    page += script(sys::asset("page/" + std::string(part) + ".js"));
  return page + "</body>\n</html>\n";
}

std::string both_ends(const std::string& text, std::size_t limit) {
  return printable(text.size() > limit ? head(text, limit / 2) + "\n" + tail(text, limit / 2)
                                       : text);
}

/// Turns runs into the page's JSON, until the room for their long texts is used up.
class Packer {
 public:
  Json pack(const analysis::Observation& run, const std::string& name) {
    Json fields{
        {"path", run.folder.string()},
        {"task", run.task},
        {"name", name},
        {"setting", run.setting},
        {"scripted", run.scripted},
        {"valid", run.valid},
        {"reason", run.reason},
        {"success", or_null(run.success)},
        {"adpr", run.valid ? or_null(run.adpr()) : Json()},
        {"test_pass_rate", run.valid ? or_null(run.test_pass_rate) : Json()},
        {"tokens", or_null(run.tokens)},
        {"checkpoints", run.checkpoints},
        {"failing", failures(run.failing)},
        {"handoffs", array_of(run.edges,
                              [&](const analysis::Edge& edge) {
                                return Json{{"id", edge.id},
                                            {"producer", edge.producer},
                                            {"consumer", edge.consumer},
                                            {"states", edge.states},
                                            {"resolved", edge.resolved()},
                                            {"failing", failures(edge.failing)}};
                              })},
        {"steps", array_of(run.chain.value_or(analysis::ChainFacts{}).steps, [&](const auto& step) {
           return Json{{"id", step.id},
                       {"passed", step.passed},
                       {"repairs", step.repairs},
                       {"failing", failures(step.failing)}};
         })}};
    fields["turns"] =
        turn_bytes_ < room_for_turns || run.turns.empty()
            ? array_of(
                  run.turns, [&](const std::string& turn) { return texts_of({run.folder}, turn); })
            : Json();
    return fields;
  }

 private:
  Json failures(const std::vector<TestResult>& failing) {
    return array_of(failing, [&](TestResult test) {
      message_bytes_ += test.message.size();
      if (message_bytes_ > room_for_messages) test.message = head(first_line(test.message), 80);
      return record::failure(test);
    });
  }

  Json texts_of(const record::RunFolder& folder, const std::string& turn) {
    Json texts{{"name", turn}};
    if (contains(turn, "/") || turn == "..") return texts;
    for (const auto& [key, file] : {std::pair{"prompt", folder.prompt(turn)},
                                    {"reply", folder.reply(turn)},
                                    {"log", folder.log(turn)},
                                    {"diff", folder.diff(turn)}}) {
      const std::string text = both_ends(sys::read_untrusted(file).value_or(""), longest_text);
      turn_bytes_ += text.size();
      texts[key] = text;
    }
    texts["transcript"] = dialogue_of(folder.transcript(turn));
    return texts;
  }

  /// A long one loses its middle.
  Json dialogue_of(const Path& transcript) {
    constexpr std::size_t around_each = 30;
    auto dialogue = record::dialogue_in(sys::read_untrusted(transcript).value_or(""));
    std::size_t total = 0;
    for (auto& each : dialogue) {
      each.text = both_ends(each.text, longest_utterance);
      total += each.text.size() + around_each;
    }
    const std::size_t room = turn_bytes_ < room_for_turns ? longest_dialogue : 0;
    Json shown = Json::array();
    std::size_t before = 0;
    bool is_skipping = false;
    for (const auto& [kind, text] : dialogue) {
      const bool fits = before < room / 2 || total - before <= room / 2;
      before += text.size() + around_each;
      if (fits) turn_bytes_ += text.size() + around_each;
      if (fits || !is_skipping)
        shown.push_back({{"kind", fits ? kind : "skipped"}, {"text", fits ? text : ""}});
      is_skipping = !fits;
    }
    return shown;
  }

  std::size_t turn_bytes_ = 0;
  std::size_t message_bytes_ = 0;
};

}  // namespace

std::string report_html(const analysis::Report& report) {
  const std::vector<analysis::Observation>& runs = report.readings.runs;
  // Runs that went wrong have the first claim on the room.
  std::vector<std::size_t> order(runs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(order,
                                [&](std::size_t index) { return runs[index].success != true; });
  Packer packer;
  Strings packed(runs.size());
  for (const std::size_t index : order)
    packed[index] = dump(packer.pack(runs[index], report.names[index]));

  const Json tables = array_of(report_tables(report), [](const ReportTable& table) {
    return Json{{"title", table.title},
                {"note", table.note},
                {"headings", table.headings},
                {"rows", table.rows}};
  });
  return page_with(R"({"command":"report","result":)" + dump(report_fields(report)) +
                       R"(,"tables":)" + dump(tables) + R"(,"runs":[)" + join(packed, ",") + "]}",
                   true);
}

std::string result_html(const std::string& command, const std::string& json) {
  const Json result = parse_object(json);
  Json runs = Json::array();
  if (command != "collide" && command != "land") {
    analysis::Observation run = analysis::observe(result, most_page_failures);
    run.folder = text_of(result, "path");
    runs.push_back(Packer().pack(run, run.model));
  }
  return page_with(dump({{"command", command}, {"result", result}, {"runs", runs}}), false);
}

}  // namespace handoff::render
