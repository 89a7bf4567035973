#include "judge/answer_cache.hpp"

#include <unistd.h>

#include <algorithm>

#include "core/paths.hpp"
#include "judge/cache_folder.hpp"
#include "record/masking.hpp"
#include "sys/hash.hpp"

namespace handoff::judge {
namespace {

/// A test may depend on the date.
constexpr std::chrono::days life(7);
/// File times come from a clock that lags by up to one tick of the scheduler.
constexpr std::chrono::milliseconds tick(10);

std::string hash_of(const Strings& parts) { return sys::sha256(git::null_terminated(parts)); }

std::string identity_of(const TestEnvironment& environment) {
  const TestSettings& settings = environment.settings;
  const sys::Sandbox& sandbox = environment.sandbox;
  // The program itself, since it holds the plugins.
  struct stat program{};
  stat("/proc/self/exe", &program);
  Strings parts{HANDOFF_VERSION,
                std::to_string(sys::stamp_of(program)),
                std::to_string(getuid()),
                settings.runner,
                settings.command,
                settings.build,
                settings.incremental ? "incremental" : "",
                hash_of(settings.reports),
                hash_of(settings.expose),
                std::to_string(settings.timeout.count()),
                std::to_string(settings.process_timeout.count()),
                std::string(to_string(sandbox.isolation)),
                sandbox.image,
                environment.conversions,
                environment.originals.identity()};
  // A shell's own, and a benchmark's padding.
  const Strings meaningless{"_", "PWD", "OLDPWD", "SHLVL",
                            "HYPERFINE_RANDOMIZED_ENVIRONMENT_OFFSET"};
  for (const auto& [name, value] : sandbox.env) {
    if (!has(meaningless, name)) parts.push_back(name + "=" + value);
  }
  for (const auto& mount : sandbox.mounts) {
    if (mount.kind != sys::Mount::Kind::empty)
      parts.insert(parts.end(), {mount.source, mount.target});
  }
  for (const auto& view : environment.views) {
    parts.push_back(view.path);
    for (const auto& [source, path] : view.dependencies) parts.insert(parts.end(), {source, path});
  }
  return hash_of(parts);
}

/// What any runner's tests may read: ignored inputs, exposed folders, and the system's packages.
Strings common_inputs(const TestEnvironment& environment) {
  Strings paths{"/var/lib/dpkg/status", "/etc/ld.so.cache", "/etc/localtime"};
  append(paths, environment.settings.expose);
  for (const auto& view : environment.views) {
    for (const auto& dependency : view.dependencies) paths.push_back(dependency.source);
  }
  for (const auto& folder : split(sys::variable("PATH", environment.sandbox.env), ':')) {
    if (file_name_of(folder) == "shims") paths.push_back(parent_of(folder) + "/version");
  }
  const std::string home = sys::variable("HOME");
  paths.insert(paths.end(), {home + "/.tool-versions", home + "/.config/mise"});
  return paths;
}

/// Tests that can reach this machine's network may meet another server, or none, the next time.
bool is_repeatable(const TestEnvironment& environment) {
  return environment.sandbox.has_private_network();
}

bool disagree(const TestReport& one, const TestReport& other) {
  const auto differs = [&](const auto& test) {
    const auto same = other.tests().find(test.first);
    return same != other.tests().end() && same->second.outcome != test.second.outcome;
  };
  return one.faults().size() != other.faults().size() || one.has_failure() != other.has_failure() ||
         std::ranges::any_of(one.tests(), differs);
}

}  // namespace

AnswerCache::AnswerCache(const TestEnvironment& environment)
    : environment_(&environment),
      blobs_(answers_folder(), answers_limit(), life),
      began_(std::chrono::system_clock::now() - tick),
      identity_(identity_of(environment)),
      history_(hash_of(
          {environment.history.head, environment.history.refs, environment.history.remotes})) {}

std::string AnswerCache::key_of(const Question& question) const {
  return hash_of({identity_, question.tree, hash_of(question.selection.selectors)});
}

std::optional<sys::Stamp> AnswerCache::stamp_of(const Strings& inputs) {
  const std::scoped_lock lock(stamping_);
  const auto add = [](sys::Stamp& whole, const sys::Stamp& part) {
    whole = {std::hash<std::string>()(std::to_string(whole.hash) + " " + std::to_string(part.hash)),
             std::max(whole.newest, part.newest)};
  };
  if (!programs_) {
    programs_ = sys::stamp_programs("/etc/alternatives");
    for (const auto& folder :
         distinct(split(sys::variable("PATH", environment_->sandbox.env), ':'))) {
      if (folder.starts_with('/')) add(*programs_, sys::stamp_programs(folder));
    }
  }
  // A link into a checkout leads into the judged tree, or to a dependency that is listed itself.
  std::vector<Path> trees;
  for (const auto& view : environment_->views) trees.push_back(view.path);
  Strings paths = common_inputs(*environment_);
  for (const auto& path : inputs) {
    if (std::ranges::none_of(trees, [&](const Path& tree) { return sys::is_inside(path, tree); }))
      paths.push_back(path);
  }
  sys::Stamp whole = *programs_;
  for (const auto& path : paths) {
    if (!stamps_.contains(path)) stamps_[path] = sys::stamp_tree(path, trees);
    if (!stamps_[path]) return std::nullopt;
    add(whole, *stamps_[path]);
  }
  return whole;
}

std::optional<record::StoredAnswer> AnswerCache::stored(const Question& question) {
  if (!is_repeatable(*environment_)) return std::nullopt;
  const std::string key = key_of(question);
  {
    const std::scoped_lock lock(mutex_);
    keys_[question.tree].insert(key);
  }
  auto answer = record::decode_answer(blobs_.find(key).value_or(""));
  if (!answer || (!answer->history.empty() && answer->history != history_)) return std::nullopt;
  const auto stamp = stamp_of(answer->inputs);
  if (!stamp || std::to_string(stamp->hash) != answer->stamp) return std::nullopt;
  return answer;
}

std::optional<Trial> AnswerCache::find(const Question& question) {
  auto answer = stored(question);
  if (!answer || answer->mixed) return std::nullopt;
  return Trial{.report = std::move(answer->report), .notes = std::move(answer->notes)};
}

bool AnswerCache::contradicts(const Question& question, const Trial& trial) {
  auto earlier = stored(question);
  if (!earlier || earlier->mixed) return earlier.has_value();
  if (!disagree(earlier->report, trial.report)) return false;
  const std::string key = key_of(question);
  earlier->report = {};
  earlier->mixed = true;
  blobs_.put(key, record::encode(*earlier));
  const std::scoped_lock lock(mutex_);
  doubted_.insert(key);
  for (const auto& other : keys_[question.tree]) {
    if (!doubted_.contains(other)) blobs_.erase(other);
  }
  return true;
}

void AnswerCache::expect(const Strings& inputs) {
  const std::scoped_lock lock(mutex_);
  if (!stamper_.valid() && is_repeatable(*environment_))
    stamper_ = std::async(std::launch::async, [this, inputs] { stamp_of(inputs); });
}

void AnswerCache::compare(const Question& question, const Trial& trial) {
  contradicts(question, trial);
}

void AnswerCache::keep(const Question& question, const Trial& trial) {
  if (contradicts(question, trial) || !trial.inputs || !is_repeatable(*environment_)) return;
  // What changed while this command ran may have been seen by the tests as it was before.
  const auto stamp = stamp_of(*trial.inputs);
  if (!stamp || stamp->newest >= began_) return;
  const std::string text =
      record::encode({trial.report, trial.notes, *trial.inputs, std::to_string(stamp->hash),
                      trial.saw_history ? history_ : ""});
  // Messages are masked by now. An id with a secret in it has to stay whole, to select its test.
  if (record::masked_json(text) == text) blobs_.put(key_of(question), text);
}

}  // namespace handoff::judge
