#include "render/report.hpp"

#include <fstream>

#include "cli/commands.hpp"
#include "record/json_parts.hpp"
#include "render/html.hpp"
#include "sys/error.hpp"

namespace handoff::cli {
namespace {

struct ReportArguments {
  Strings folders;
  Strings compared;
  Strings published;
  std::string out;
  std::string figure;
  std::optional<int> seed;
};

/// A name with no ending, such as /dev/stdout, gets text.
std::string format_of(const Path& file) {
  static const std::map<std::string, std::string> formats{
      {"", "text"},      {".txt", "text"}, {".html", "html"}, {".htm", "html"}, {".md", "markdown"},
      {".json", "json"}, {".csv", "csv"},  {".tex", "latex"}, {".svg", "svg"}};
  const auto found = formats.find(lower_case(file.extension().string()));
  if (found == formats.end()) {
    throw UsageError("no format has the ending " + file.extension().string(),
                     "Use .html, .md, .txt, .json, .csv, .tex or .svg, or give --format.");
  }
  return found->second;
}

std::string figures_of(const analysis::Report& report, const std::string& wanted) {
  std::vector<render::Figure> figures = render::report_figures(report);
  if (figures.empty()) throw UsageError("no valid run has a score to draw");
  Strings names;
  for (const auto& figure : figures) names.push_back(figure.name);
  if (wanted.empty()) return render::svg_of(figures);
  std::erase_if(figures, [&](const auto& figure) { return figure.name != lower_case(wanted); });
  if (figures.empty()) {
    throw UsageError("these runs give no figure '" + wanted + "'",
                     "Use one of: " + join(names, ", ") + ".");
  }
  return render::svg_of(figures);
}

std::string in_format(const analysis::Report& report, const std::string& format,
                      const std::string& figure) {
  if (format == "html") return render::report_html(report);
  if (format == "latex") return render::report_latex(report);
  if (format == "svg") return figures_of(report, figure);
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

ExitCode report(const ReportArguments& arguments, const Common& common) {
  if (arguments.folders.empty())
    throw UsageError("no folder of runs was given", "For example: handoff report handoff-runs");
  if (!arguments.compared.empty() && arguments.compared.size() != 2)
    throw UsageError("--compare takes two models or two protocols");
  if (sys::is_folder(arguments.out))
    throw UsageError(arguments.out + " is a folder", "--out names a file: --out report.html");
  const std::string format = common.format.empty() ? format_of(arguments.out) : common.format;
  if (!arguments.figure.empty() && format != "svg")
    throw UsageError("--figure goes with SVG", "For example: --figure adpr --out adpr.svg");
  analysis::Readings readings =
      analysis::read_runs({arguments.folders.begin(), arguments.folders.end()});
  const std::vector<analysis::Publication> published =
      analysis::read_published({arguments.published.begin(), arguments.published.end()}, readings);
  for (const auto& [folder, reason] : readings.damaged)
    complain("warning", folder.string() + " is left out: " + reason);
  if (readings.runs.empty()) {
    throw UsageError("there is no run that can be read in " + join(arguments.folders, ", "),
                     "A run's folder holds journal.jsonl, or AsynCodeBench's "
                     "dependency_probe_checkpoints.jsonl.");
  }
  const analysis::Report made =
      analysis::analyse(std::move(readings), published, arguments.compared,
                        static_cast<std::uint64_t>(arguments.seed.value_or(0)));
  if (!arguments.out.empty()) {
    write_to(arguments.out, in_format(made, format, arguments.figure));
  } else if (format == "text") {
    print(common, render::report_page(made), "");
  } else {
    print(in_format(made, format, arguments.figure));
  }
  return holds;
}

Action declare_report(Flags& flags) {
  const auto arguments = std::make_shared<ReportArguments>();
  flags.words("folders", arguments->folders, "DIR",
              "Searched for runs, chains and AsynCodeBench's bundles");
  flags.text("--out", arguments->out, "FILE", "Write it here; its ending gives the format");
  flags.words("--compare", arguments->compared, "NAME",
              "Two models or two protocols to test; by default every pair");
  flags.repeatable("--published", arguments->published, "PATH",
                   "AsynCodeBench's own runs, as a table or a folder, to show beside yours");
  flags.text("--figure", arguments->figure, "NAME", "The one figure of an SVG; by default all");
  flags.count("--seed", arguments->seed, 0, "For the bootstrap and the tests; by default 0");
  return [arguments](const Common& common) { return report(*arguments, common); };
}

}  // namespace

Command report_command() {
  return {"report",
          "Compare models and protocols over many runs",
          "handoff report plan-runs --out report.html",
          declare_report,
          false,
          {"markdown", "csv", "long-csv", "html", "latex", "svg"}};
}

}  // namespace handoff::cli
