#pragma once

#include <map>
#include <string>

#include "config/table.hpp"
#include "core/settings.hpp"
#include "sys/files.hpp"

/// Keys and tables that more than one kind of file has.
namespace handoff::config {

/// A path on this machine, made absolute.
std::string machine_path(const std::string& written, const Path& folder);
Strings machine_paths(const Table& table, std::string_view key, const Path& folder);
/// The `env` of `parent`.
std::map<std::string, std::string> read_variables(const Table& parent);
std::map<std::string, Price> read_prices(const Table& parent);
/// `budget`, with what the table `name` of `parent` sets.
Budget read_budget(const Table& parent, std::string_view name = "budget", Budget budget = {});
/// Refuses a `format` that this version cannot read.
void require_format(const Table& root);

}  // namespace handoff::config
