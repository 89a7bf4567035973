#pragma once

#include <string>

#include "author/history_chain.hpp"
#include "author/new_task.hpp"
#include "discover/audit.hpp"
#include "discover/init.hpp"
#include "render/page.hpp"

/// The results of `audit`, `init` and `task`.
namespace handoff::render {

Page audit_page(const discover::AuditResult& result);
Page init_page(const discover::InitResult& result);
Page new_task_page(const author::NewTask& task);
Page history_chain_page(const author::HistoryChain& chain);

std::string audit_json(const discover::AuditResult& result);
std::string init_json(const discover::InitResult& result);
std::string new_task_json(const author::NewTask& task);
std::string history_chain_json(const author::HistoryChain& chain);

}  // namespace handoff::render
