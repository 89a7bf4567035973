#pragma once

#include <string>

#include "author/audit.hpp"
#include "author/history_chain.hpp"
#include "author/init.hpp"
#include "author/new_task.hpp"
#include "render/page.hpp"

/// The results of `audit`, `init` and `task`.
namespace handoff::render {

Page audit_page(const author::AuditResult& result);
Page init_page(const author::InitResult& result);
Page new_task_page(const author::NewTask& task);
Page history_chain_page(const author::HistoryChain& chain);

std::string audit_json(const author::AuditResult& result);
std::string init_json(const author::InitResult& result);
std::string new_task_json(const author::NewTask& task);
std::string history_chain_json(const author::HistoryChain& chain);

}  // namespace handoff::render
