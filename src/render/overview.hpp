#pragma once

#include "overview/overview.hpp"
#include "render/page.hpp"

namespace handoff::render {

Page overview_page(const overview::Overview& seen, const std::vector<overview::Step>& steps);

}  // namespace handoff::render
