#pragma once

#include <optional>
#include <string>

#include "sys/sandbox.hpp"

namespace handoff::sys {

/// The engines that are installed and answer: podman, docker.
std::vector<std::string> container_engines();
/// The first of them that has the image.
std::optional<std::string> engine_with(const std::string& image);
void pull_image(const std::string& engine, const std::string& image);
/// The variables that the image sets, its PATH among them.
Environment image_environment(const std::string& engine, const std::string& image);

/// The command that runs `command` in a new container of the sandbox's image.
Command in_container(const Sandbox& sandbox, Command command);

}  // namespace handoff::sys
