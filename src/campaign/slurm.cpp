#include "campaign/slurm.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "sys/error.hpp"
#include "sys/hash.hpp"
#include "sys/platform.hpp"
#include "sys/privacy.hpp"

namespace handoff::campaign {
namespace {

constexpr std::size_t usual_largest_array = 1001;

/// A user's SQUEUE_* variables could hide our jobs from us.
sys::Exit call(const Strings& argv) {
  sys::Command command{.argv = argv};
  std::erase_if(command.env,
                [](const auto& variable) { return variable.first.starts_with("SQUEUE_"); });
  return sys::run(command, {.timeout = std::chrono::minutes(3)});
}

std::optional<std::size_t> number_in(const std::string& text) {
  if (text.empty() || text.size() > 9 || text.find_first_not_of("0123456789") != std::string::npos)
    return std::nullopt;
  return std::stoul(text);
}

/// MaxArraySize limits an array's indices, and max_array_tasks may limit their number further.
std::size_t largest_array() {
  constexpr std::string_view parameter = "max_array_tasks=";
  std::size_t indices = usual_largest_array;
  std::optional<std::size_t> tasks;
  for (const auto& line : split(lower_case(call({"scontrol", "show", "config"}).out), '\n')) {
    const std::string value = trim(line.substr(line.find('=') + 1));
    if (line.starts_with("maxarraysize")) indices = number_in(value).value_or(indices);
    if (!line.starts_with("schedulerparameters")) continue;
    for (const auto& each : split(value, ',')) {
      if (trim(each).starts_with(parameter)) tasks = number_in(trim(each).substr(parameter.size()));
    }
  }
  return std::min(indices, tasks.value_or(indices));
}

/// The queue is full, for this user or for all, and will have room later.
bool is_limit(const std::string& refusal) {
  return contains(refusal, "SubmitJob") || contains(refusal, "temporarily");
}

}  // namespace

Slurm::Slurm(const Matrix& matrix)
    : matrix_(&matrix),
      folder_(matrix.campaign().out / "slurm"),
      job_name_("handoff-" +
                sys::short_hash(fs::weakly_canonical(folder_).string()).substr(0, 10)) {
  for (const char* program : {"sbatch", "squeue", "scontrol"}) {
    if (!sys::which(program)) {
      throw EnvironmentError(std::string("Slurm's ") + program + " is not on PATH",
                             "Run this on the cluster's login node, or leave out --engine slurm.");
    }
  }
  largest_array_ = largest_array();
  if (largest_array_ == 0)
    throw EnvironmentError(
        "this cluster allows no job arrays: MaxArraySize or max_array_tasks is 0",
        "Leave out --engine slurm, and run the campaign inside one job.");
}

std::string Slurm::cancel_command() const { return "scancel --name=" + job_name_; }

std::optional<std::set<Path>> Slurm::queued() {
  // The array's id, the task's index, and the comment, in which we name the batch.
  const sys::Exit exit =
      call({"squeue", "--noheader", "--array", "--all", "--name=" + job_name_,
            "--user=" + std::to_string(getuid()), "--sort=i", "--format=%F %K %k"});
  if (!exit.ok()) return std::nullopt;
  std::set<Path> places;
  std::map<std::string, Strings> batches;
  live_arrays_.clear();
  for (const auto& line : split(exit.out, '\n')) {
    const Strings words = split(line, ' ');
    if (words.size() != 3) continue;
    if (!batches.contains(words[2]))
      batches[words[2]] = split(sys::read_untrusted(folder_ / words[2]).value_or(""), '\n');
    const Strings& batch = batches.at(words[2]);
    if (const auto index = number_in(words[1]); index && *index < batch.size())
      places.insert(batch[*index]);
    if (!has(live_arrays_, words[0])) live_arrays_.push_back(words[0]);
  }
  return places;
}

std::optional<std::string> Slurm::submit_array(std::span<const Path> places) {
  const config::Campaign& campaign = matrix_->campaign();
  const Path batch = sys::unused_path(folder_ / "batch");
  std::string lines;
  for (const auto& place : places) lines += place.string() + "\n";
  sys::make_private_folder(folder_);
  sys::write_file(batch, lines);
  fs::create_directories(logs());

  Strings worker{fs::canonical(sys::own_program()), "campaign", campaign.file, "--batch", batch};
  if (!matrix_->options().sandbox) worker.emplace_back("--sandbox=off");
  if (!matrix_->options().cache) worker.emplace_back("--no-cache");
  if (matrix_->options().pull) worker.emplace_back("--pull");
  Strings argv{"sbatch"};
  append(argv, campaign.sbatch_options);
  append(argv, Strings{"--parsable", "--requeue", "--open-mode=append", "--job-name=" + job_name_,
                       "--comment=" + batch.filename().string(), "--chdir=" + logs().string(),
                       "--output=%A_%a.log",
                       fmt::format("--array=0-{}{}", places.size() - 1,
                                   campaign.jobs > 0 ? fmt::format("%{}", campaign.jobs) : ""),
                       "--wrap=exec " + shell_join(worker)});
  // The limit after % holds for one array, so arrays have to take turns.
  if (campaign.jobs > 0 && !live_arrays_.empty())
    argv.push_back("--dependency=afterany:" + join(live_arrays_, ":"));
  const sys::Exit exit = call(argv);
  if (!exit.ok()) {
    // After any other failure the controller may have taken the jobs all the same.
    if (is_limit(exit.err)) fs::remove(batch);
    return trim(exit.err);
  }
  live_arrays_.push_back(trim(exit.out.substr(0, exit.out.find(';'))));
  return std::nullopt;
}

std::size_t Slurm::submit(const std::vector<Path>& places) {
  std::size_t taken = 0;
  for (std::size_t size = largest_array_; taken < places.size();) {
    size = std::min(size, places.size() - taken);
    const auto refusal = submit_array(std::span(places).subspan(taken, size));
    if (!refusal) {
      taken += size;
    } else if (is_limit(*refusal) && !live_arrays_.empty()) {
      break;
    } else if (is_limit(*refusal) && size > 1) {
      size /= 2;
    } else {
      throw EnvironmentError("Slurm refused the jobs: " + *refusal,
                             "Check [slurm] in the campaign's file.");
    }
  }
  return taken;
}

Path place_in_batch(const Path& batch) {
  const Strings places = split(sys::read_file(batch), '\n');
  const auto index = number_in(sys::variable("SLURM_ARRAY_TASK_ID"));
  if (!index || *index >= places.size())
    throw UsageError("--batch is for the jobs that --engine slurm submits");
  return places[*index];
}

}  // namespace handoff::campaign
