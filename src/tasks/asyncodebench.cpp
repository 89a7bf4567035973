#include "tasks/asyncodebench.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "sys/encoding.hpp"
#include "sys/error.hpp"
#include "sys/json.hpp"

namespace handoff::tasks {
namespace {

constexpr auto index_file = "manifests/release/v0.4/task_index.json";
constexpr auto images_file = "configs/environments/official_task_images.v0.4.json";
constexpr auto pull_requests_file = "configs/tasks/pr_hard_candidates.v0.4.json";
constexpr auto builds_file = "configs/environments/pr_hard_tvm.v0.4.json";
/// A first build of TVM takes far longer than the default allows.
constexpr Seconds native_build_time{4 * 3600};

Json read_manifest(const Path& checkout, const std::string& name) {
  const Path file = checkout / name;
  if (leaves_tree(normalize_path(name)) || !sys::is_file(file)) {
    throw UsageError("there is no " + name + " in the AsynCodeBench source",
                     "Give the root of a checkout of release v0.4, or its git URL.");
  }
  Json manifest = parse_object(sys::decode_text(sys::read_file(file)).value_or(""));
  if (manifest.is_null())
    throw UsageError(file.string() + " is not a JSON object", "Restore it from the release.");
  return manifest;
}

Strings strings(const Json& object, std::string_view key) {
  const Json& list = member(object, key);
  return list.is_null() ? Strings{} : list.get<Strings>();
}

/// The item of `list` whose `key` is `value`, or null.
Json item_with(const Json& list, std::string_view key, const std::string& value) {
  for (const auto& item : list) {
    if (text_of(item, key) == value) return item;
  }
  return nullptr;
}

/// The evaluator's paths become the suite, and the rest of it the command.
TestSettings tests_from(const Strings& evaluator) {
  const Strings with_value{"-m", "-k",       "-p",         "-o",           "-c",
                           "-W", "--ignore", "--deselect", "--ignore-glob"};
  TestSettings tests{.runner = "pytest", .env = {{"PYTHONPATH", "src:."}}};
  Strings command;
  for (std::size_t at = 0; at < evaluator.size(); ++at) {
    const bool is_path =
        at > 0 && !evaluator[at].starts_with('-') && !has(with_value, evaluator[at - 1]);
    (is_path ? tests.suite : command).push_back(evaluator[at]);
  }
  tests.command = shell_join(command);
  return tests;
}

Graph graph_from(const Json& scenarios, const Json& metrics) {
  Graph graph;
  const Json scenario =
      item_with(scenarios.at("scenarios"), "execution_mode", "serial_specialists");
  for (const auto& each : scenario.at("assignments")) {
    graph.units.push_back({each.at("subproblem_id"), strings(each, "writable_paths"),
                           text_of(each, "role"), strings(each, "primary_test_targets")});
  }
  for (const auto& edge : metrics.at("dependency_points")) {
    graph.handoffs.push_back(
        {edge.at("dependency_id"), edge.at("producer_subproblem"), edge.at("consumer_subproblem"),
         text_of(edge, "dependency_type"), text_of(edge, "contract_summary"),
         strings(edge, "upstream_probe_tests"), strings(edge, "downstream_probe_tests"),
         strings(edge, "integrated_probe_tests")});
    // Some edges end at code that no specialist writes.
    for (const std::string side : {"producer", "consumer"}) {
      const std::string name = edge.at(side + "_subproblem");
      if (!has(graph.unit_names(), name))
        graph.units.push_back(
            {.name = name, .paths = strings(edge, side + "_files"), .staffed = false});
    }
  }
  return graph;
}

void add_native_build(const Path& checkout, const Json& pull_request, Config& config) {
  const Json builds = read_manifest(checkout, builds_file);
  const Json& common = builds.at("common");
  const Json& profile = builds.at("profiles").at(text_of(pull_request, "environment_profile"));
  config.tests.build = shell_join(strings(profile, "configure")) + " && " +
                       shell_join(strings(common, "rebuild_before_evaluation"));
  config.tests.env = {{"PYTHONPATH", text_of(common, "python_import_root")},
                      {"TVM_LIBRARY_PATH", text_of(common, "runtime_library_root")}};
  config.tests.incremental = true;
  config.tests.process_timeout = native_build_time;
}

Config task_from(const Path& checkout, const Json& entry, const Json& images) {
  const auto manifest = [&](const char* kind) {
    return read_manifest(checkout, entry.at("artifacts").at(kind).at("path"));
  };
  const Json record = manifest("task");
  const Json& source = entry.at("source");
  const std::string id = entry.at("task_id");
  Config config{.tests = tests_from(strings(record, "evaluator_command")),
                .graph = graph_from(manifest("scenarios"), manifest("metrics"))};

  TaskSettings task{.name = id.substr(id.find(':') + 1),
                    .base = source.at("base_sha"),
                    .instruction = text_of(record, "problem_statement")};
  for (const auto& overlay : member(source, "overlays"))
    task.patches.push_back({overlay.at("path"), overlay.at("sha256")});
  if (const Json image = item_with(member(images, "records"), "task_id", id); !image.is_null()) {
    task.image = text_of(image, "image") +
                 (text_of(image, "digest").empty() ? "" : "@" + text_of(image, "digest"));
  }
  const std::string origin = entry.at("source_task_id");
  if (origin.starts_with("commit0:")) {
    // Commit0 makes a task by emptying the functions of its parent commit.
    task.repo = "https://github.com/commit-0/" + file_name_of(text_of(record, "repository"));
    task.reference = task.base + "^";
  } else {
    const Json pull_request =
        item_with(read_manifest(checkout, pull_requests_file).at("records"), "task_id", origin);
    task.repo = pull_request.at("repository_url");
    task.reference = pull_request.at("gold_sha");
    add_native_build(checkout, pull_request, config);
  }
  config.task = std::move(task);
  return config;
}

}  // namespace

std::vector<Config> read_asyncodebench(const Path& checkout) {
  const Json index = read_manifest(checkout, index_file);
  const Json images = read_manifest(checkout, images_file);
  std::vector<Config> tasks;
  for (const auto& entry : member(index, "tasks")) {
    try {
      tasks.push_back(task_from(checkout, entry, images));
    } catch (const Json::exception& error) {
      throw UsageError("the manifests of " + text_of(entry, "task_id") +
                       " are not as in release v0.4: " + error.what());
    }
  }
  if (tasks.empty()) throw UsageError(std::string(index_file) + " lists no tasks");
  return tasks;
}

}  // namespace handoff::tasks
