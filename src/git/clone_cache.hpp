#pragma once

#include <string>

#include "core/text.hpp"
#include "sys/files.hpp"

namespace handoff::git {

/// A bare clone of `url` in the cache. It is made once, and fetched again only if it lacks one of
/// `revisions`, or if `refresh` is set.
Path cached_clone(const std::string& url, const Strings& revisions, bool refresh = false);

/// Resolves a submodule's URL, which may be relative to that of its parent.
std::string submodule_url(const std::string& parent_url, const std::string& url);

}  // namespace handoff::git
