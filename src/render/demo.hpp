#pragma once

#include <string>
#include <vector>

#include "author/demo.hpp"
#include "core/chain_result.hpp"
#include "gate/collide.hpp"
#include "render/page.hpp"

namespace handoff::render {

struct DemoResults {
  author::Demo demo;
  std::vector<RunResult> runs;
  std::vector<ChainResult> chains;
  gate::CollideResult collision;
};

Page demo_page(const DemoResults& results);
std::string demo_json(const DemoResults& results);

}  // namespace handoff::render
