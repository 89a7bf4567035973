#include "render/cache.hpp"

#include "cli/commands.hpp"
#include "judge/cache_folder.hpp"
#include "sys/error.hpp"

namespace handoff::cli {
namespace {

struct CacheArguments {
  std::string action = "show";
  bool all = false;
};

Action declare_cache(Flags& flags) {
  const auto arguments = std::make_shared<CacheArguments>();
  flags.choice("action", arguments->action, {"show", "clear"},
               "Show what is kept, or remove the answers and the snapshots");
  flags.toggle("--all", arguments->all, "With clear: also tasks' clones and environments");
  return [arguments](const Common& common) {
    const bool clears = arguments->action == "clear";
    if (arguments->all && !clears) throw UsageError("--all goes with clear");
    if (clears) judge::clear_cache(arguments->all);
    const judge::CacheState state = judge::survey_cache();
    print(common, render::cache_page(state), render::cache_json(state));
    return holds;
  };
}

}  // namespace

Command cache_command() {
  return {"cache", "Show or clear what is kept between commands", "handoff cache clear",
          declare_cache, false};
}

}  // namespace handoff::cli
