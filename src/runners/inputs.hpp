#pragma once

#include <optional>

#include "runners/run_context.hpp"

/// What an answer rests on, besides the tree. It is kept only as long as none of that changes.
namespace handoff::runners {

/// Files and folders, which need not exist. Nothing if they cannot be known.
using Inputs = std::optional<Strings>;

/// The files by which pyenv, asdf, mise and their like choose a version.
const Strings& version_manager_files();
/// Each of `names` in each folder that holds the tree.
Strings above_the_tree(const RunContext& context, const Strings& names);
/// Where a tool keeps its files: `variable` if it is set, or else `usual` in the home folder.
Path home_of(const RunContext& context, const std::string& variable, const Path& usual);
/// Whether a file of the tree with one of these names holds a path that leads out of it.
bool points_outside(const RunContext& context, const Strings& manifests);

}  // namespace handoff::runners
