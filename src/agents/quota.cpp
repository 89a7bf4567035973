#include "agents/quota.hpp"

#include <thread>

#include "sys/error.hpp"
#include "sys/json.hpp"

namespace handoff::agents {

Charges Ledger::total() const {
  if (file.empty() || !sys::is_file(file)) return {};
  const Json stored = parse_object(sys::read_file(file));
  if (!member(stored, "tokens").is_number() || !member(stored, "cost").is_number()) {
    throw EnvironmentError(file.string() + " is damaged, so what has been spent is unknown",
                           "Delete it to count from zero.");
  }
  return {stored.at("tokens"), stored.at("cost")};
}

bool Ledger::is_spent() const {
  if (!tokens && !cost) return false;
  const Charges spent = total();
  return (tokens && spent.tokens >= *tokens) || (cost && spent.cost >= *cost);
}

void Ledger::charge(const ModelCall& call) const {
  if (file.empty() || !call.answered) return;
  // Not `wait_for`, which gives up on Ctrl-C: what was spent has to be counted even then.
  std::optional<sys::FileLock> lock;
  while (!(lock = sys::FileLock::try_to_take(file.string() + ".lock")))
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  const Charges spent = total();
  sys::write_file(file, dump({{"format", 1},
                              {"tokens", spent.tokens + call.charged_tokens},
                              {"cost", spent.cost + call.charged_cost}}) +
                            "\n");
}

std::optional<sys::FileLock> Slots::try_to_take() const {
  for (int slot = 0; slot < count; ++slot) {
    if (auto lock = sys::FileLock::try_to_take(folder / std::to_string(slot))) return lock;
  }
  return std::nullopt;
}

}  // namespace handoff::agents
