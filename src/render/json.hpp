#pragma once

#include <string>
#include <vector>

#include "author/import.hpp"
#include "gate/check.hpp"
#include "gate/collide.hpp"
#include "gate/doctor.hpp"
#include "gate/hook_install.hpp"

/// Each command's result, for programs. The field names are a contract: add to them, never rename.
namespace handoff::render {

std::string check_json(const gate::CheckResult& result);
std::string collide_json(const gate::CollideResult& result);
std::string study_json(const gate::PairStudy& study);
std::string tasks_json(const std::vector<author::WrittenTask>& tasks);
std::string installation_json(const gate::Installation& installation);
std::string doctor_json(const std::vector<gate::Finding>& findings);

}  // namespace handoff::render
