#pragma once

#include "judge/cache_folder.hpp"
#include "render/page.hpp"

namespace handoff::render {

Page cache_page(const judge::CacheState& state);
std::string cache_json(const judge::CacheState& state);

}  // namespace handoff::render
