#pragma once

#include <vector>

#include "author/demo.hpp"
#include "author/import.hpp"
#include "core/run_result.hpp"
#include "gate/check.hpp"
#include "gate/doctor.hpp"
#include "render/page.hpp"

/// Each command's result, for people.
namespace handoff::render {

Page check_page(const gate::CheckResult& result);
Page run_page(const RunResult& result, const Path& folder);
Page import_page(const std::vector<author::ImportedTask>& tasks);
Page doctor_page(const std::vector<gate::Finding>& findings);
Page demo_page(const std::vector<RunResult>& runs, const author::Demo& demo);

}  // namespace handoff::render
