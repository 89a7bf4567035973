#include "judge/run_inputs.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "sys/write_guard.hpp"

namespace handoff::judge {
namespace {

using sys::Access;

Input::Aspect aspect_of(const Access& access) {
  if (access.kind == Access::Kind::list) return Input::Aspect::names;
  if (access.kind == Access::Kind::move) return Input::Aspect::all_below;
  const bool is_content = access.kind == Access::Kind::read || access.kind == Access::Kind::look;
  return is_content ? Input::Aspect::content : Input::Aspect::presence;
}

/// One name for it, though the tree has two paths in a worktree's sandbox.
const std::string& path_of(const Access& access, const Places::Found& found) {
  return found.in_tree.empty() ? access.path : found.in_tree;
}

class AccessSorter {
 public:
  AccessSorter(std::string project, const runners::RunContext& run, Surroundings& surroundings)
      : project_(std::move(project)), around_(&surroundings) {
    if (!run.grouping) return;
    reads_builds_ = run.grouping->runs_built_programs;
    for (const auto& group : run.grouping->found) inputs_.groups.try_emplace(group.name);
  }

  void add(const Access& access) {
    if (access.kind == Access::Kind::connect && around_->has_servers &&
        (access.path.empty() || access.existed))
      inputs_.gap = "it used the network or a service";
    if (access.path.empty()) return;
    const std::optional<Places::Found> found = around_->places->find(access.path);
    const bool is_cache =
        found ? found->place == Input::Place::built && !reads_builds_ : is_bookkeeping(access.path);
    if (is_cache) return;
    const std::string& path = found ? path_of(access, *found) : access.path;
    const Writes::Writer* writer = around_->writes.find(path);
    if (writer != nullptr) note_dependence(access, *writer);
    if (found) add_input(access, *found, writer);
    if (access.kind != Access::Kind::write) return;
    around_->writes.add(path, {project_, access.scope, found ? found->in_tree : ""});
    if (RunInputs::Group* group = group_of(access.scope); group != nullptr && found)
      group->writes_tree = group->writes_tree || !found->in_tree.empty();
  }

  RunInputs take() {
    for (const auto& path : come_or_gone_) {
      if (around_->writes.find(path) == nullptr) inputs_.gap = path + " came or went meanwhile";
    }
    return std::move(inputs_);
  }

 private:
  RunInputs::Group* group_of(const std::string& scope) {
    const auto found = inputs_.groups.find(scope);
    return found == inputs_.groups.end() ? nullptr : &found->second;
  }

  void note_dependence(const Access& access, const Writes::Writer& writer) {
    if (writer.project != project_) {
      if (!writer.in_tree.empty() && access.kind != Access::Kind::probe)
        inputs_.sources.insert(writer.project);
      return;
    }
    RunInputs::Group* maker = group_of(writer.scope);
    if (maker != nullptr && writer.scope != access.scope && group_of(access.scope) != nullptr &&
        access.kind == Access::Kind::read && access.existed)
      maker->is_needed = true;
  }

  void add_input(const Access& access, const Places::Found& found, const Writes::Writer* writer) {
    InputKey key{found.place, aspect_of(access), found.path};
    if (found.place == Input::Place::outside) {
      add_outside(access, found, writer != nullptr);
      if (writer == nullptr || found.in_tree.empty()) return;
    }
    if (found.place == Input::Place::history) {
      if (access.kind == Access::Kind::read) inputs_for(access).insert(key);
      return;
    }
    if (found.place != Input::Place::built && (writer != nullptr || is_made(access, found.path)))
      key = {Input::Place::made, key.aspect, found.in_tree};
    if (key.place == Input::Place::tree) {
      if (access.scope == runners::loading_scope && access.kind == Access::Kind::look)
        key.aspect = Input::Aspect::presence;
    } else if (is_by_the_same_hand(access, writer)) {
      return;
    }
    inputs_for(access).insert(std::move(key));
  }

  void add_outside(const Access& access, const Places::Found& found, bool was_written) {
    const InputKey key{found.place, aspect_of(access), found.path};
    if (!inputs_.outside.insert(outside_input(key.aspect, key.path)).second || was_written) return;
    std::error_code absent;
    const fs::file_status now = fs::symlink_status(key.path, absent);
    // What a private home has copied from a link was read from the link's target.
    if (fs::is_symlink(now) && found.in_tree.empty() && sys::is_file(key.path))
      inputs_.outside.insert(outside_input(key.aspect, sys::real_path(key.path)));
    // A pipe, a socket or a device gives what no stamp tells.
    const bool is_a_stream = fs::is_other(now) && key.aspect != Input::Aspect::presence;
    if (is_a_stream || key.aspect == Input::Aspect::all_below ||
        (access.kind == Access::Kind::connect && access.existed))
      inputs_.gap = "it used " + key.path + ", which is no plain file";
    if (fs::exists(now) != access.existed) come_or_gone_.push_back(path_of(access, found));
  }

  /// Whether it is, or would be, in what an earlier build has left.
  [[nodiscard]] bool is_made(const Access& access, const std::string& path) const {
    return !around_->tree->has(path) && (access.existed || !around_->tree->has(parent_of(path)));
  }

  /// Whether what made it is sure to run whenever this does.
  bool is_by_the_same_hand(const Access& access, const Writes::Writer* writer) {
    if (access.scope == runners::start_scope) return true;
    if (writer == nullptr || writer->project != project_) return false;
    return writer->scope == access.scope ||
           (group_of(access.scope) == nullptr && writer->scope != runners::start_scope);
  }

  InputKeys& inputs_for(const Access& access) {
    if (access.scope == runners::start_scope) return inputs_.start;
    if (access.scope == runners::loading_scope) return inputs_.loading;
    RunInputs::Group* group = group_of(access.scope);
    return group == nullptr ? inputs_.shared : group->reads;
  }

  std::string project_;
  Surroundings* around_;
  bool reads_builds_ = false;
  RunInputs inputs_;
  Strings come_or_gone_;  ///< outside the tree, since the run looked; only it may have done that
};

}  // namespace

const Writes::Writer* Writes::find(std::string path) const {
  for (; !path.empty() && !by_path_.empty(); path.erase(std::min(path.rfind('/'), path.size()))) {
    if (const auto found = by_path_.find(path); found != by_path_.end()) return &found->second;
    if (path.find('/') == std::string::npos) break;
  }
  return nullptr;
}

bool RunInputs::saw_history() const {
  const auto has_it = [](const InputKeys& keys) {
    return std::ranges::count(keys, Input::Place::history, &InputKey::place) > 0;
  };
  return has_it(shared) || has_it(loading) || has_it(start) ||
         std::ranges::any_of(groups, [&](const auto& group) { return has_it(group.second.reads); });
}

RunInputs sort_accesses(const std::string& project, const runners::RunContext& run,
                        Surroundings& surroundings) {
  AccessSorter sorter(project, run, surroundings);
  const sys::Accesses& accesses = run.accesses.value();
  for (const auto& access : accesses.all) sorter.add(access);
  RunInputs inputs = sorter.take();
  if (!accesses.is_complete) inputs.gap = "not all that it did could be observed";
  return inputs;
}

}  // namespace handoff::judge
