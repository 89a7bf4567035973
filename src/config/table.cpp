#include "config/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "config/limits.hpp"
#include "config/user_files.hpp"
#include "sys/error.hpp"

namespace handoff::config {
namespace {

std::string canonical(std::string_view key) { return replace_all(lower_case(trim(key)), "-", "_"); }

std::string syntax_remedy(std::string_view description, std::string_view text) {
  if (contains(description, "escape sequence")) {
    return "Write paths with forward slashes, or put them in 'single quotes'.";
  }
  if (contains(description, "redefine")) return "Remove or rename one of the two.";
  if (contains(text, "\u201C") || contains(text, "\u2018")) {
    return "The file has curly quotes, which TOML does not take. Use straight ones.";
  }
  if (contains(text, "\u00A0")) return "The file has a no-break space. Use a plain one.";
  if (text.starts_with("```")) return "Take out the lines of Markdown's code fence.";
  return "Correct the TOML there. Text needs quotes, and a list needs commas.";
}

/// Where the string or the comment that starts at `at` ends; `at` + 1 for any other character.
std::size_t end_of_token(std::string_view text, std::size_t at) {
  const char first = text[at];
  if (first == '#') return std::min(text.find('\n', at), text.size());
  if (first != '"' && first != '\'') return at + 1;
  const std::string triple(3, first);
  const std::string quote = text.substr(at).starts_with(triple) ? triple : triple.substr(2);
  for (at += quote.size(); at < text.size() && !text.substr(at).starts_with(quote); ++at) {
    if (first == '"' && text[at] == '\\') ++at;
  }
  // A long string may itself end in quotes.
  return std::min(quote == triple ? text.find_first_not_of(first, at) : at + 1, text.size());
}

/// toml++ limits nested values but not a key's parts: 100,000 of them overflow its stack.
void refuse_deep_keys(std::string_view text, const std::string& origin) {
  int parts = 1;
  for (std::size_t at = 0; at < text.size(); at = end_of_token(text, at)) {
    if (contains("\n=,", text.substr(at, 1))) parts = 1;
    if (text[at] == '.' && ++parts > most_key_parts) {
      throw UsageError(fmt::format("{}:{}: a key has more than {} parts", origin,
                                   1 + std::ranges::count(text.substr(0, at), '\n'),
                                   most_key_parts));
    }
  }
}

}  // namespace

toml::table parse_toml(std::string_view bytes, const std::string& origin) {
  const std::string text = as_saved(bytes, origin);
  refuse_deep_keys(text, origin);
  try {
    return toml::parse(text, std::string_view(origin));
  } catch (const toml::parse_error& error) {
    throw UsageError(
        fmt::format("{}:{}: {}", origin, error.source().begin.line, error.description()),
        syntax_remedy(error.description(), text));
  }
}

const toml::node* Table::find(std::string_view key) const {
  for (const auto& [name, node] : *table_) {
    if (canonical(name) == key) return &node;
  }
  return nullptr;
}

unsigned Table::line_of(std::string_view key) const {
  const toml::node* node = find(key);
  return (node != nullptr ? node : table_)->source().begin.line;
}

void Table::fail_at(const toml::node& node, const std::string& problem,
                    const std::string& remedy) const {
  throw UsageError(fmt::format("{}:{}: {}", origin_, node.source().begin.line, problem), remedy);
}

void Table::fail(std::string_view key, const std::string& problem,
                 const std::string& remedy) const {
  const toml::node* node = find(key);
  fail_at(node != nullptr ? *node : *table_, problem, remedy);
}

void Table::wrong_type(std::string_view key, std::string_view type,
                       std::string_view example) const {
  fail(key, fmt::format("'{}' must be {}", key, type),
       fmt::format("For example: {} = {}", key, example));
}

void Table::require_few(std::size_t tables, const std::string& title) const {
  if (tables > most_tables)
    throw UsageError(fmt::format("{}: there are more than {} of {}", origin_, most_tables, title));
}

void Table::allow(const Strings& keys) const {
  std::set<std::string> seen;
  for (const auto& [name, node] : *table_) {
    if (!handoff::has(keys, canonical(name))) {
      fail_at(node, fmt::format("unknown key '{}' in {}", name.str(), title_), suggest(name, keys));
    }
    if (!seen.insert(canonical(name)).second) {
      fail_at(node, fmt::format("'{}' is set twice in {}", canonical(name), title_),
              "Remove one of the two.");
    }
  }
}

std::string Table::text(std::string_view key) const {
  const toml::node* node = find(key);
  if (node == nullptr) return "";
  if (!node->is_string()) wrong_type(key, "text in quotes", "\"...\"");
  return trim(node->as_string()->get());
}

std::string Table::required_text(std::string_view key, std::string_view example) const {
  std::string value = text(key);
  if (value.empty()) {
    fail(key, fmt::format("{} needs '{}'", title_, key),
         fmt::format("For example: {} = \"{}\"", key, example));
  }
  return value;
}

Strings Table::list(std::string_view key) const {
  const toml::node* node = find(key);
  if (node == nullptr) return {};
  Strings items;
  const auto take = [&](const toml::node& item) {
    if (!item.is_string()) wrong_type(key, "a list of texts", R"(["a", "b"])");
    items.push_back(trim(item.as_string()->get()));
    if (items.back().empty())
      fail_at(item, fmt::format("'{}' has an empty item", key), "Fill it in or remove it.");
  };
  if (const toml::array* array = node->as_array()) {
    for (const auto& item : *array) take(item);
  } else {
    take(*node);
  }
  return items;
}

bool Table::flag(std::string_view key, bool fallback) const {
  const toml::node* node = find(key);
  if (node == nullptr) return fallback;
  if (!node->is_boolean()) wrong_type(key, "true or false, without quotes", "true");
  return node->as_boolean()->get();
}

std::optional<double> Table::number(std::string_view key) const {
  const toml::node* node = find(key);
  if (node == nullptr) return std::nullopt;
  const double value = node->is_number() ? node->value_or(-1.0) : -1.0;
  if (!std::isfinite(value) || value < 0)
    wrong_type(key, "a number, with no quotes, sign or unit", "1");
  return value;
}

std::optional<double> Table::positive_number(std::string_view key) const {
  const auto value = number(key);
  if (value == 0.0) wrong_type(key, "above 0", "1");
  return value;
}

std::optional<Table> Table::table(std::string_view key) const {
  const toml::node* node = find(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_table()) {
    fail(key, fmt::format("'{}' must be a table", key),
         fmt::format("Write it as [{0}] or as {0} = {{ ... }}.", key));
  }
  return Table(*node->as_table(), fmt::format("[{}]", key), origin_);
}

bool Table::holds_tables(std::string_view key) const {
  const toml::node* node = find(key);
  return node != nullptr && (node->is_table() || node->is_array_of_tables());
}

std::vector<Table> Table::tables(std::string_view key) const {
  const toml::node* node = find(key);
  if (node == nullptr) return {};
  if (node->is_array()) require_few(node->as_array()->size(), fmt::format("[[{}]]", key));
  std::vector<Table> items;
  const auto take = [&](const toml::node& item) {
    if (!item.is_table()) {
      fail_at(item, fmt::format("'{}' must be a list of tables", key),
              fmt::format("Start each with [[{}]].", key));
    }
    items.emplace_back(*item.as_table(), fmt::format("[[{}]]", key), origin_);
  };
  if (const toml::array* array = node->as_array()) {
    for (const auto& item : *array) take(item);
  } else {
    take(*node);
  }
  return items;
}

std::vector<std::pair<std::string, Table>> Table::named_tables() const {
  require_few(table_->size(), title_);
  const std::string parent = title_.substr(1, title_.size() - 2);
  std::vector<std::pair<std::string, Table>> items;
  for (const auto& [name, node] : *table_) {
    const std::string title = fmt::format("[{}.{}]", parent, name.str());
    if (!node.is_table())
      fail_at(node, fmt::format("'{}' must be a table", name.str()),
              "Start it with " + title + ".");
    items.emplace_back(name.str(), Table(*node.as_table(), title, origin_));
  }
  std::ranges::sort(items, [](const auto& left, const auto& right) {
    return left.second.table_->source().begin < right.second.table_->source().begin;
  });
  return items;
}

std::string Table::as_text(const toml::node& node, std::string_view key) const {
  if (node.is_string()) return node.as_string()->get();
  if (node.is_integer()) return std::to_string(node.as_integer()->get());
  if (node.is_boolean()) return node.as_boolean()->get() ? "true" : "false";
  fail_at(node, fmt::format("'{}' in {} must be text", key, title_), "Put it in quotes.");
}

std::string Table::scalar(std::string_view key) const {
  return has(key) ? as_text(*find(key), key) : "";
}

std::vector<std::pair<std::string, std::string>> Table::scalars() const {
  std::vector<std::pair<std::string, std::string>> items;
  for (const auto& [name, node] : *table_)
    items.emplace_back(name.str(), as_text(node, name.str()));
  return items;
}

}  // namespace handoff::config
