#pragma once

#include <toml++/toml.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/text.hpp"

namespace handoff::config {

/// Parses a file as people save it. `origin` names it in errors.
toml::table parse_toml(std::string_view bytes, const std::string& origin);

/// Typed access to one TOML table. Every error gives the file, the line and a remedy.
/// Keys match in any letter case, and with '-' for '_'.
class Table {
 public:
  Table(const toml::table& table, std::string title, std::string origin)
      : table_(&table), title_(std::move(title)), origin_(std::move(origin)) {}

  /// Refuses any key but these.
  void allow(const Strings& keys) const;

  [[nodiscard]] bool has(std::string_view key) const { return find(key) != nullptr; }
  [[nodiscard]] std::string text(std::string_view key) const;
  [[nodiscard]] std::string required_text(std::string_view key, std::string_view example) const;
  /// A string stands for a list of one.
  [[nodiscard]] Strings list(std::string_view key) const;
  [[nodiscard]] bool flag(std::string_view key, bool fallback) const;
  /// Zero or more.
  [[nodiscard]] std::optional<double> number(std::string_view key) const;
  [[nodiscard]] std::optional<double> positive_number(std::string_view key) const;

  [[nodiscard]] std::optional<Table> table(std::string_view key) const;
  /// The items of a list of tables.
  [[nodiscard]] std::vector<Table> tables(std::string_view key) const;
  [[nodiscard]] bool holds_tables(std::string_view key) const;
  /// This table's own tables, in the order written.
  [[nodiscard]] std::vector<std::pair<std::string, Table>> named_tables() const;
  /// Text, a whole number or a boolean, as text.
  [[nodiscard]] std::string scalar(std::string_view key) const;
  /// This table's values, each as text.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> scalars() const;

  /// Points at `key` if it is there, or else at the table.
  [[noreturn]] void fail(std::string_view key, const std::string& problem,
                         const std::string& remedy) const;
  [[nodiscard]] unsigned line_of(std::string_view key) const;

 private:
  [[nodiscard]] const toml::node* find(std::string_view key) const;
  [[nodiscard]] std::string as_text(const toml::node& node, std::string_view key) const;
  void require_few(std::size_t tables, const std::string& title) const;
  [[noreturn]] void fail_at(const toml::node& node, const std::string& problem,
                            const std::string& remedy) const;
  [[noreturn]] void wrong_type(std::string_view key, std::string_view type,
                               std::string_view example) const;

  const toml::table* table_;
  std::string title_;
  std::string origin_;
};

}  // namespace handoff::config
