#include "render/overview.hpp"

#include "cli/commands.hpp"

namespace handoff::cli {

ExitCode show_overview(const Common& common) {
  const overview::Overview seen = overview::look_around();
  print(common, render::overview_page(seen, overview::next_steps(seen)), "");
  return seen.is_config_broken ? bad_usage : holds;
}

}  // namespace handoff::cli
