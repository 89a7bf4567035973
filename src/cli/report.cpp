#include "render/report.hpp"

#include <fstream>

#include "cli/commands.hpp"
#include "record/json_parts.hpp"
#include "render/html.hpp"
#include "sys/error.hpp"

namespace handoff::cli {
namespace {

struct Arguments {
  Strings folders;
  Strings compared;
  std::string out;
  std::optional<int> seed;
};

std::string format_of(const Path& file) {
  static const std::map<std::string, std::string> formats{
      {".html", "html"}, {".htm", "html"}, {".md", "markdown"}, {".json", "json"}, {".csv", "csv"}};
  const auto found = formats.find(lower_case(file.extension().string()));
  return found == formats.end() ? "text" : found->second;
}

std::string in_format(const analysis::Report& report, const std::string& format) {
  if (format == "html") return render::report_html(report);
  if (format == "markdown") return render::report_markdown(report);
  if (format == "json") return record::document(render::report_fields(report));
  if (format == "csv") return render::report_csv(report);
  if (format == "long-csv") return render::report_long_csv(report);
  return render::report_page(report).text(false);
}

void write_to(const Path& file, const std::string& text) {
  // To replace /dev/stdout or a pipe, as a plain file is replaced, would destroy it.
  if (!sys::path_exists(file) || sys::is_file(file))
    return sys::write_file(fs::weakly_canonical(fs::absolute(file)), text);
  if (!(std::ofstream(file) << text << std::flush))
    sys::throw_errno("cannot write " + file.string());
}

ExitCode report(const Arguments& arguments, const Common& common) {
  if (arguments.folders.empty())
    throw UsageError("no folder of runs was given", "For example: handoff report handoff-runs");
  if (!arguments.compared.empty() && arguments.compared.size() != 2)
    throw UsageError("--compare takes two models");
  if (sys::is_folder(arguments.out))
    throw UsageError(arguments.out + " is a folder", "--out names a file: --out report.html");
  analysis::Readings readings =
      analysis::read_runs({arguments.folders.begin(), arguments.folders.end()});
  for (const auto& [folder, reason] : readings.damaged)
    complain("warning", folder.string() + " is left out: " + reason);
  if (readings.runs.empty()) {
    throw UsageError("there is no run that can be read in " + join(arguments.folders, ", "),
                     "A run's folder holds journal.jsonl, or AsynCodeBench's "
                     "dependency_probe_checkpoints.jsonl.");
  }
  const analysis::Report made =
      analysis::analyse(std::move(readings), arguments.compared,
                        static_cast<std::uint64_t>(arguments.seed.value_or(0)));
  const std::string format = common.format.empty() ? format_of(arguments.out) : common.format;
  if (!arguments.out.empty()) {
    write_to(arguments.out, in_format(made, format));
  } else if (format == "text") {
    print(common, render::report_page(made), "");
  } else {
    print(in_format(made, format));
  }
  return holds;
}

Action declare(Flags& flags) {
  const auto arguments = std::make_shared<Arguments>();
  flags.words("folders", arguments->folders, "DIR",
              "Searched for runs, chains and AsynCodeBench's bundles");
  flags.text("--out", arguments->out, "FILE", "Write it here; its ending gives the format");
  flags.words("--compare", arguments->compared, "MODEL",
              "Two models to pair; by default every pair");
  flags.count("--seed", arguments->seed, 0, "For the bootstrap; by default 0");
  return [arguments](const Common& common) { return report(*arguments, common); };
}

}  // namespace

Command report_command() {
  return {"report",
          "Compare models and protocols over many runs",
          "handoff report plan-runs --out report.html",
          declare,
          false,
          {"markdown", "csv", "long-csv", "html"}};
}

}  // namespace handoff::cli
