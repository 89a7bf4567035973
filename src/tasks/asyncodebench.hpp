#pragma once

#include <string>
#include <vector>

#include "core/settings.hpp"
#include "sys/files.hpp"

namespace handoff::tasks {

/// The tasks of an AsynCodeBench checkout. Their patches' paths are relative to the checkout.
std::vector<Config> read_asyncodebench(const Path& checkout);

}  // namespace handoff::tasks
