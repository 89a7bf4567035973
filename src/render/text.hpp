#pragma once

#include <vector>

#include "author/import.hpp"
#include "core/run_result.hpp"
#include "gate/check.hpp"
#include "gate/collide.hpp"
#include "gate/doctor.hpp"
#include "render/page.hpp"

/// Each command's result, for people.
namespace handoff::render {

Page check_page(const gate::CheckResult& result);
Page collide_page(const gate::CollideResult& result);
Page study_page(const gate::PairStudy& study);
Page run_page(const RunResult& result, const Path& folder);
Page tasks_page(const std::vector<author::WrittenTask>& tasks);
Page doctor_page(const std::vector<gate::Finding>& findings);

}  // namespace handoff::render
