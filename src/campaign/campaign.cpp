#include "campaign/campaign.hpp"

#include <algorithm>
#include <limits>

#include "campaign/slurm.hpp"
#include "campaign/superseded.hpp"
#include "config/user_files.hpp"
#include "sys/error.hpp"

namespace handoff::campaign {
namespace {

constexpr double no_cap = std::numeric_limits<double>::infinity();

bool is_scripted(const config::Contender& contender) {
  return std::ranges::all_of(std::array{contender.agent, contender.manager, contender.reviewer},
                             [](const AgentChoice& choice) {
                               return choice.command.empty() &&
                                      has(Strings{"", "reference", "none"}, choice.name);
                             });
}

/// For one token, of the dearest kind and model.
double highest_price(const Cell& cell) {
  auto prices = cell.task->config.prices;
  prices.merge(config::user_prices());
  double highest = 0;
  if (cell.contender.agent.model.empty() && !is_scripted({.agent = cell.contender.agent}))
    return no_cap;
  for (const auto& choice :
       {cell.contender.agent, cell.contender.manager, cell.contender.reviewer}) {
    if (choice.model.empty()) continue;
    if (!prices.contains(choice.model)) return no_cap;
    const Price& price = prices.at(choice.model);
    highest = std::max({highest, price.input, price.cache_write, price.output});
  }
  return highest / 1e6;
}

void add_ceilings(const Matrix& matrix, CampaignResult& result) {
  double tokens = 0;
  double cost = 0;
  double price = 0;
  for (std::size_t index = 0; index < result.runs.size(); ++index) {
    const Cell& cell = matrix.cells()[index];
    if (result.runs[index].state.status == CellStatus::valid || is_scripted(cell.contender))
      continue;
    const Budget& budget = cell.task->config.budget;
    price = std::max(price, highest_price(cell));
    const double own_tokens = budget.tokens ? static_cast<double>(*budget.tokens) : no_cap;
    tokens += own_tokens;
    cost += std::min(budget.cost.value_or(no_cap),
                     budget.tokens ? own_tokens * highest_price(cell) : no_cap);
  }
  const config::Campaign& campaign = matrix.campaign();
  if (campaign.tokens) {
    tokens = std::min(tokens, static_cast<double>(std::max<std::int64_t>(
                                  0, *campaign.tokens - result.spent.tokens)));
    cost = std::min(cost, tokens == 0 ? 0 : tokens * price);
  }
  if (campaign.cost) cost = std::min(cost, std::max(0.0, *campaign.cost - result.spent.cost));
  if (tokens != no_cap) result.most_tokens = tokens;
  if (cost != no_cap) result.most_cost = cost;
}

config::Campaign load(const CampaignRequest& request) {
  config::Campaign campaign = config::load_campaign(request.file);
  if (!request.out.empty()) campaign.out = fs::absolute(request.out).lexically_normal();
  if (request.options.jobs > 0) campaign.jobs = request.options.jobs;
  return campaign;
}

}  // namespace

CampaignResult run_campaign(const CampaignRequest& request) {
  const Matrix matrix(load(request), request.options);
  CampaignResult result{.out = matrix.campaign().out, .dry_run = request.dry_run};
  if (request.dry_run) {
    result.notes = set_aside_superseded(matrix, true);
  } else {
    const auto lock = sys::FileLock::try_to_take(matrix.campaign().out / "campaign.lock");
    if (!lock) throw UsageError("another process is running the campaign in " + result.out);
    result.notes = set_aside_superseded(matrix, false);
    if (request.on_slurm) {
      append(result.notes, run_on_slurm(matrix, request.wait, request.watcher));
    } else {
      run_locally(matrix, request.watcher);
    }
  }
  for (const auto& cell : matrix.cells())
    result.runs.push_back({cell.task->name, cell.contender.name, cell.contender.agent.model,
                           cell.setting, cell.repeat, matrix.runs() / cell.place,
                           matrix.state_of(cell)});
  result.spent = matrix.ledger().total();
  if (matrix.ledger().is_spent() && result.count(CellStatus::valid) < result.runs.size())
    result.notes.emplace_back(
        "The budget is spent. To go on, raise it under [budget] and run this again.");
  add_ceilings(matrix, result);
  return result;
}

CellState run_batch_cell(const CampaignRequest& request, const Path& batch) {
  const Path place = place_in_batch(batch);
  config::Campaign campaign = load(request);
  campaign.out = batch.parent_path().parent_path();
  const Matrix matrix(std::move(campaign), request.options, place);
  if (matrix.cells().empty())
    throw UsageError("the campaign has changed since this job was submitted, and no longer has " +
                     place.string());
  matrix.run(matrix.cells().front());
  return matrix.state_of(matrix.cells().front());
}

}  // namespace handoff::campaign
