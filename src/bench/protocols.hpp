#pragma once

#include <string>
#include <vector>

#include "core/text.hpp"

namespace handoff::bench {

class Stage;

struct Protocol {
  std::string name;
  void (*play)(Stage&);
  bool has_specialists = true;
  bool has_manager = false;
  bool is_async = true;  ///< its specialists all start from the base
};

const std::vector<Protocol>& protocols();
Strings protocol_names();
/// Throws UsageError for a name that is not one of them.
const Protocol& protocol_named(const std::string& name);

}  // namespace handoff::bench
