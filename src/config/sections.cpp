#include "config/sections.hpp"

#include <cmath>

#include "core/paths.hpp"
#include "sys/environment.hpp"

namespace handoff::config {

std::string machine_path(const std::string& written, const Path& folder) {
  const std::string path = replace_all(written, "\\", "/");
  const Path full =
      path.starts_with("~/") ? Path(sys::variable("HOME")) / path.substr(2) : folder / path;
  return normalize_path(fs::absolute(full).string());
}

Strings machine_paths(const Table& table, std::string_view key, const Path& folder) {
  Strings paths = table.list(key);
  for (auto& path : paths) path = machine_path(path, folder);
  return paths;
}

std::map<std::string, std::string> read_variables(const Table& parent) {
  std::map<std::string, std::string> variables;
  const auto env = parent.table("env");
  if (!env) return variables;
  for (const auto& [name, value] : env->scalars()) {
    if (name.empty() || contains(name, "=")) {
      parent.fail("env", "'" + name + "' cannot name a variable",
                  "Write env = { NAME = \"value\" }.");
    }
    variables[name] = value;
  }
  return variables;
}

std::map<std::string, Price> read_prices(const Table& parent) {
  std::map<std::string, Price> prices;
  const auto models = parent.table("prices");
  if (!models) return prices;
  for (const auto& [model, table] : models->named_tables()) {
    const auto input = table.number("input");
    const auto output = table.number("output");
    if (!input || !output) {
      table.fail("", "the price of '" + model + "' needs 'input' and 'output'",
                 "Give each for a million tokens. A model's name with a dot needs quotes: "
                 "[prices.\"gpt-4.1\"]");
    }
    table.allow({"input", "output", "cached", "cache_write"});
    prices[model] = {*input, table.number("cached").value_or(*input),
                     table.number("cache_write").value_or(*input), *output};
  }
  return prices;
}

Budget read_budget(const Table& parent, std::string_view name, Budget budget) {
  const auto table = parent.table(name);
  if (!table) return budget;
  table->allow({"responses", "seconds", "rounds", "tokens", "cost", "repairs", "repair_responses",
                "repair_seconds", "manager_responses", "manager_seconds", "manager_tokens"});
  const auto whole = [&](std::string_view key, auto& field) {
    const auto value = table->positive_number(key);
    constexpr double largest = 1e15;
    if (!value) return;
    if (*value != std::floor(*value) || *value > largest)
      table->fail(key, "'" + std::string(key) + "' must be a whole number", "For example: 10");
    field = static_cast<std::int64_t>(*value);
  };
  whole("responses", budget.responses);
  whole("rounds", budget.rounds);
  whole("tokens", budget.tokens);
  whole("repairs", budget.repairs);
  whole("repair_responses", budget.repair_responses);
  whole("manager_responses", budget.manager_responses);
  whole("manager_tokens", budget.manager_tokens);
  if (table->has("cost")) budget.cost = table->positive_number("cost");
  budget.seconds = table->positive_number("seconds").value_or(budget.seconds);
  budget.repair_seconds = table->positive_number("repair_seconds").value_or(budget.repair_seconds);
  budget.manager_seconds =
      table->positive_number("manager_seconds").value_or(budget.manager_seconds);
  return budget;
}

void require_format(const Table& root) {
  if (root.positive_number("format").value_or(1) != 1) {
    root.fail("format", "this version of handoff reads only format 1",
              "Upgrade handoff, or write format = 1.");
  }
}

}  // namespace handoff::config
