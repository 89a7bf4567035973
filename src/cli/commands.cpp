#include "cli/commands.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "config/config.hpp"
#include "core/inert.hpp"
#include "record/masking.hpp"
#include "render/html.hpp"
#include "render/summary.hpp"

namespace handoff::cli {
namespace {

std::string safe_json(const std::string& json) { return inert_json(record::masked_json(json)); }

void write_out(const std::string& text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  // A reader that has had enough, like `head`, does not change the verdict.
  if (!written && errno != EPIPE) sys::throw_errno("cannot write the result");
}

}  // namespace

Path config_file(const std::string& task, const Common& common) {
  return common.config.empty() && !task.empty() ? config::task_file(task) : Path(common.config);
}

judge::Options judge_options(const Common& common) {
  return {.sandbox = common.sandbox != "off",
          .cache = !common.no_cache,
          .jobs = static_cast<unsigned>(common.jobs.value_or(0))};
}

void print(const Common& common, const render::Page& page, const std::string& json,
           const render::Summary* summary) {
  const auto text_in = [&](const std::string& format, bool colour) {
    if (format == "json") return safe_json(json);
    if (format == "html") return render::result_html(common.command, safe_json(json));
    if (summary == nullptr || format.empty() || format == "text") return page.text(colour);
    if (format == "junit") return render::summary_junit(*summary);
    return format == "markdown" ? render::summary_markdown(*summary)
                                : render::summary_annotations(*summary);
  };
  for (const auto& [format, file] : common.also) {
    // All the commands of a step share its summary.
    const bool is_shared = file == sys::variable("GITHUB_STEP_SUMMARY");
    const std::string earlier = is_shared ? sys::read_untrusted(file).value_or("") : "";
    sys::write_file(fs::weakly_canonical(file),
                    earlier + (earlier.empty() ? "" : "\n") + text_in(format, false));
  }
  write_out(text_in(common.format, render::wants_colour(STDOUT_FILENO)));
}

void print(const std::string& text) { write_out(text.starts_with('{') ? safe_json(text) : text); }

void complain(const std::string& level, const std::string& message, const std::string& remedy) {
  const std::string text = trim(message) + (remedy.empty() ? "" : "\n" + trim(remedy));
  const std::string lines = replace_all(inert_in_logs(printable(text)), "\n", "\n  ");
  (void)std::fputs(("handoff: " + level + ": " + lines + "\n").c_str(), stderr);
}

}  // namespace handoff::cli
