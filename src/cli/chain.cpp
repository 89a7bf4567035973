#include "render/chain.hpp"

#include "chain/user_chain.hpp"
#include "cli/commands.hpp"
#include "cli/run_flags.hpp"
#include "config/config.hpp"
#include "config/user_files.hpp"
#include "projects/open_repository.hpp"
#include "record/run_folder.hpp"
#include "render/live.hpp"
#include "sys/error.hpp"

namespace handoff::cli {
namespace {

struct ChainArguments {
  RunFlags shared;
  std::string task;
  ChainSetup chain{.verify = ""};
  std::optional<int> repairs;
  std::optional<int> seed;
  std::optional<double> false_alarms;
  Strings accept;
  bool dry_run = false;
};

bool names_a_list(const Path& path) {
  if (!sys::path_exists(path)) throw UsageError("there is no file or folder " + path.string());
  return sys::is_file(path) && lower_case(path.extension().string()) != ".toml";
}

ChainSetup setup_from(const ChainArguments& arguments, const char* usual_verifier) {
  ChainSetup chain = arguments.chain;
  if (chain.verify.empty()) chain.verify = usual_verifier;
  if (chain.verify == verify::off && arguments.repairs.value_or(0) > 0)
    throw UsageError("--repairs needs a verifier", "Add --verify verdict or --verify tests.");
  chain.repairs = arguments.repairs.value_or(chain.repairs);
  chain.seed = arguments.seed.value_or(chain.seed);
  chain.false_alarms = arguments.false_alarms.value_or(0);
  return chain;
}

chain::UserChainResult chain_with_live_view(const ChainArguments& arguments, const Common& common) {
  render::Panel panel;
  const auto listener = std::bind_front(render::follow_run, std::ref(panel));
  if (names_a_list(arguments.task)) {
    bench::RunRequest run =
        arguments.shared.request(projects::OpenRepository(common.config).config(), common);
    run.listener = listener;
    return chain::run_user_chain(
        {run, setup_from(arguments, verify::tests), arguments.task, arguments.accept});
  }
  if (!arguments.chain.branch.empty() || !arguments.accept.empty())
    throw UsageError("--branch and --accept go with a Markdown list of requests");
  bench::RunRequest run = arguments.shared.task_request(config_file(arguments.task, common),
                                                        chain::chain_protocol, common);
  run.listener = listener;
  return {chain::run_chain({run, setup_from(arguments, verify::off)}), run.out};
}

ExitCode show_requests(const ChainArguments& arguments, const Common& common) {
  config::RequestList list;
  if (names_a_list(arguments.task)) {
    list = config::parse_request_list(config::read_text(arguments.task), arguments.task);
  } else {
    const Config config = config::load(config_file(arguments.task, common));
    list = {config.task.value_or(TaskSettings{}).instruction, config.requests};
  }
  if (common.format == "html") throw UsageError("--dry-run prints text or JSON");
  print(common, render::requests_page(list), render::requests_json(list));
  return holds;
}

Action declare_chain(Flags& flags) {
  const auto arguments = std::make_shared<ChainArguments>();
  ChainSetup& chain = arguments->chain;
  flags.required("task", arguments->task, "DIR|FILE",
                 "A benchmark chain's folder, or a Markdown list of requests for this repository");
  flags.choice("--verify", chain.verify, {verify::off, verify::verdict, verify::tests},
               "What a failed attempt is told; by default off for a benchmark, tests for a list");
  flags.count("--repairs", arguments->repairs, 0, "Further attempts at one request; by default 1");
  flags.number("--false-alarms", arguments->false_alarms, 0, 1,
               "Benchmark: the share of correct attempts that the verifier rejects");
  flags.count("--seed", arguments->seed, 0, "Benchmark: decides which; by default 0");
  flags.toggle("--isolated", chain.isolated,
               "Benchmark: start each request from the previous reference");
  flags.text("--branch", chain.branch, "NAME",
             "List: the new branch; by default handoff/<the list's name>");
  flags.repeatable(
      "--accept", arguments->accept, "ID|TEST",
      "List: let this handoff's contract change, or these tests go or stay unverified");
  flags.toggle("--dry-run", arguments->dry_run,
               "Show the requests as they are read, and run nothing");
  arguments->shared.declare(flags, "reviewer");
  return [arguments](const Common& common) {
    if (arguments->dry_run) return show_requests(*arguments, common);
    const auto [result, folder] = chain_with_live_view(*arguments, common);
    const std::string json = sys::read_file(record::RunFolder{folder}.result());
    print(common, render::chain_page(result, folder), json);
    if (!result.valid) {
      complain("error", result.reason);
      return no_verdict;
    }
    return result.chain.branch.empty() || result.final_pass() ? holds : does_not_hold;
  };
}

}  // namespace

Command chain_command() {
  return {"chain",
          "Run dependent requests in turn, with an outside check between them",
          "handoff chain requests.md --agent claude",
          declare_chain,
          true,
          {"html"}};
}

}  // namespace handoff::cli
