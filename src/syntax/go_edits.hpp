#pragma once

#include <string>
#include <string_view>

/// What Go needs beside its stubs. No edit moves a line.
namespace handoff::syntax {

/// Go refuses an import that nothing uses. Those that only `before` used are renamed to `_`.
std::string silence_idle_imports(std::string_view before, std::string_view after);

/// A panic ends the whole test binary. With this edit to a test file, a stub's panic fails only
/// the test that met it.
std::string catch_stub_panics(std::string_view test_source);

}  // namespace handoff::syntax
