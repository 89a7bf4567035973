#include "author/subject.hpp"

#include "judge/letter_case.hpp"
#include "judge/protection.hpp"
#include "judge/repository_site.hpp"
#include "judge/task_site.hpp"
#include "judge/task_source.hpp"
#include "sys/error.hpp"

namespace handoff::author {

Subject::Subject(const Opened& opened, Config& config, const judge::Options& options) {
  const std::string tree = config.task
                               ? open_task(config, options)
                               : judge::working_tree(opened.repository(), config.tests.keep);
  if (!config.task) {
    judge::match_letter_case(config, opened.repository().store(), {tree});
    judge_ = std::make_unique<judge::SiteJudge>(
        judge::repository_site(opened.repository(), config, tree, options), options);
  }
  codebase_ = std::make_unique<Codebase>(judge_->site().store, tree, settings().runner);
}

std::string Subject::open_task(Config& config, const judge::Options& options) {
  const TaskSettings task = config.task.value_or(TaskSettings{});
  if (task.reference.empty()) {
    throw UsageError("the task has no reference, so there is no solved tree to stub",
                     "Name a commit that solves it: under [task], reference = \"6c78a8f\"");
  }
  judge::verify_patches(task);
  const judge::TaskSource source = judge::fetch_task(task, scratch_.path() / "store");
  judge::match_letter_case(config, source);
  base_tree_ = source.store.tree_of(source.base);
  judge::Site site =
      judge::task_site(source.store, config, base_tree_, {}, scratch_.path(), options);
  append(site.notes, source.notes);
  judge_ = std::make_unique<judge::SiteJudge>(std::move(site), options);
  const judge::Protection protection(source.store, base_tree_, settings(), config.graph,
                                     judge::Protection::Reach::suite);
  return protection.apply(source.reference_tree).tree;
}

}  // namespace handoff::author
