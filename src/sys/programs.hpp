#pragma once

#include <string>
#include <vector>

#include "sys/environment.hpp"

namespace handoff::sys {

/// What a program on the PATH of `env` needs in order to start: its own file, the prefix, npm
/// tree or virtual environment that it was installed into, and the same for its interpreter.
std::vector<Path> installation_of(const std::string& program, const Environment& env);

}  // namespace handoff::sys
