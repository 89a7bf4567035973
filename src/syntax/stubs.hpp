#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/functions.hpp"

/// Making functions fail, while their signatures and documentation stay.
namespace handoff::syntax {

enum class StubStyle : std::uint8_t {
  erased,  ///< the failure takes the body's place: for a task's base
  /// The failure comes first, and the body stays, out of reach. Tests see no difference, but no
  /// import falls idle and no inferred type changes, so the compiler has nothing to object to.
  blocked,
};

struct StubbedSource {
  struct Stub {
    std::string message;
    int first_line = 0;  ///< in `text`
    int last_line = 0;
  };

  std::string text;
  std::vector<Stub> stubs;
};

/// What the stub says when it is called.
std::string stub_message(std::string_view path, const Function& function);
/// The messages of stubs that occur in `text`.
Strings stub_messages_in(std::string_view text);

/// `functions` are some of the file's outline, in its order.
StubbedSource stub(std::string_view path, std::string_view source,
                   const std::vector<Function>& functions, StubStyle style);

}  // namespace handoff::syntax
