#pragma once

#include <vector>

#include "sys/files.hpp"

/// What differs between the back ends, sys/linux and sys/posix.
namespace handoff::sys {

/// Whether a sandbox and a private network are possible at all.
bool has_namespaces();
/// Whether a command can have an observation.
bool can_observe();

/// A file for reading and writing that is gone once it is closed. Empty if there can be none.
Descriptor unnamed_file();

/// To be called with argv[0], before the working folder changes.
void remember_own_program(const char* started_as);
/// It opens this program's file. Another process needs its canonical form.
Path own_program();
/// The shared libraries that this program needs inside a sandbox.
std::vector<Path> own_libraries();

}  // namespace handoff::sys
