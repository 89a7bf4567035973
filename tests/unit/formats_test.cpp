#include <gtest/gtest.h>

#include <random>

#include "agents/attempt.hpp"
#include "bench/plan.hpp"
#include "config/config.hpp"
#include "record/codec.hpp"
#include "sys/error.hpp"

namespace handoff {
namespace {

TEST(Config, PropertyAnyTextSurvivesWritingAndReading) {
  std::mt19937 random(3);
  const Strings pieces{"a",  "\"", "\"\"\"", "'", "\\", "\n", "\r",
                       "\t", "é",  "\x01",   "#", "]",  " "};
  const auto text = [&] {
    std::string made = "<";
    for (auto length = random() % 8; length > 0; --length) made += pieces[random() % pieces.size()];
    return made + ">";
  };
  for (int round = 0; round < 200; ++round) {
    Config config{.tests = {.command = text(), .env = {{text(), text()}}}};
    config.graph.units = {{"z" + text(), {"src"}, text()}, {"a", {"lib"}}};
    config.graph.handoffs = {{.id = text(),
                              .producer = config.graph.units[0].name,
                              .consumer = "a",
                              .integrated = {"t::" + text()}}};
    const Config read = config::parse(config::to_toml(config), "test", "/");
    EXPECT_EQ(read.tests.command, config.tests.command);
    EXPECT_EQ(read.tests.env, config.tests.env);
    EXPECT_EQ(read.graph.unit_names(), config.graph.unit_names());
    EXPECT_EQ(read.graph.units[0].brief, config.graph.units[0].brief);
    EXPECT_EQ(read.graph.checkers(), config.graph.checkers());
  }
}

TEST(Journal, AJudgementKeepsEveryOutcome) {
  Judgement judgement{.kind = Judgement::checkpoint, .report = TestReport("/")};
  judgement.report.add({"p::A/one", Outcome::passed});
  judgement.report.add({"p::A/two", Outcome::timed_out, "slow"});
  judgement.report.add_fault({"q::", Outcome::unloadable, "broken", "q"});
  const auto decoded = record::decode(record::encode(judgement, 0));
  ASSERT_TRUE(decoded);
  const TestReport& report = std::get<Judgement>(*decoded).report;
  EXPECT_TRUE(report.passed("p::A/one"));
  EXPECT_EQ(report.failing(Strings{"p::A"}).at(0).message, "slow");
  EXPECT_EQ(report.select("q/r::B").at(0).outcome, Outcome::unloadable);
}

TEST(Journal, LaterAdditionsAreSkippedAndDamageIsNot) {
  EXPECT_FALSE(record::decode(R"({"format": 1, "event": "invented_later"})"));
  EXPECT_TRUE(record::decode(R"({"format": 1, "event": "run_ended", "invented_later": 1})"));
  EXPECT_THROW(record::decode(R"({"format": 2, "event": "run_ended"})"), UsageError);
  EXPECT_THROW(record::decode(R"({"format": 1, "event": "run_ended", "valid": "yes"})"),
               UsageError);
  EXPECT_THROW(
      record::decode(R"({"a": )" + std::string(100000, '[') + std::string(100000, ']') + "}"),
      UsageError);
}

TEST(Plan, IsTheLastJsonObjectOfAReply) {
  const std::string plan = R"({"assign": [{"unit": "a", "instruction": "Mind \"}\" and {"}]})";
  for (const auto& reply :
       {plan, "if (x) { ```json\n" + plan + "\n``` Done.", R"({"assign": []} No: )" + plan}) {
    const auto read = bench::read_plan(reply);
    ASSERT_EQ(read.size(), 1U) << reply;
    EXPECT_EQ(read[0].instruction, R"(Mind "}" and {)");
  }
  for (const auto& reply : {std::string(), plan + R"( {"other": 1})",
                            std::string(R"({"assign": null})"), std::string(2000, '{')}) {
    EXPECT_TRUE(bench::read_plan(reply).empty());
  }
}

TEST(ModelErrors, AreToldApartAsEachServerWordsThem) {
  using agents::classify;
  using agents::Trouble;
  for (const char* text : {"context_length_exceeded", "prompt is too long",
                           "This model's maximum context length is", "exceed_context_size_error"}) {
    EXPECT_EQ(classify(400, text), Trouble::context) << text;
  }
  for (const int status : {0, 200, 408, 409, 429, 500, 503, 529})
    EXPECT_EQ(classify(status, ""), Trouble::transient) << status;
  for (const int status : {301, 400, 404, 422})
    EXPECT_EQ(classify(status, ""), Trouble::rejected) << status;
  EXPECT_EQ(classify(429, "insufficient_quota"), Trouble::fatal);
}

TEST(Backoff, ObeysTheServerAndOtherwiseDoubles) {
  using agents::backoff;
  EXPECT_EQ(backoff({{"retry-after", "7"}}, 1), Seconds(7));
  EXPECT_EQ(backoff({{"retry-after", "7"}, {"retry-after-ms", "250"}}, 1), Seconds(0.25));
  EXPECT_EQ(backoff({{"retry-after", "Thu, 01 Jan 2015 00:00:00 GMT"}}, 5), Seconds(0));
  EXPECT_EQ(backoff({{"retry-after", "99999"}}, 1), Seconds(300));
  EXPECT_GT(backoff({{"retry-after", "soon"}}, 3), backoff({}, 2));
  EXPECT_LE(backoff({}, 50), Seconds(60));
}

}  // namespace
}  // namespace handoff
