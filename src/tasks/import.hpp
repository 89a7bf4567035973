#pragma once

#include <string>
#include <vector>

#include "core/text.hpp"
#include "sys/files.hpp"

namespace handoff::tasks {

struct WrittenTask {
  std::string name;
  Path folder;
  std::size_t specialists = 0;
  std::size_t handoffs = 0;
  Strings missing_overlays;
};

/// Writes `out/<name>/handoff.toml`, and the overlays beside it, for each task of a checkout or a
/// git URL. It writes nothing if any task is unsound or, without `force`, would replace a different
/// file.
std::vector<WrittenTask> import_asyncodebench(const std::string& source, const Path& out,
                                              bool force);

}  // namespace handoff::tasks
