#pragma once

#include <string>

#include "core/campaign_result.hpp"
#include "render/live.hpp"

namespace handoff::render {

void follow_campaign(Panel& panel, const Standing& standing);
Page campaign_page(const CampaignResult& result);
std::string campaign_json(const CampaignResult& result);

}  // namespace handoff::render
