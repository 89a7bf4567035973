#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "merges/landable.hpp"
#include "sys/scratch.hpp"

// Generated fleets, with real merges and a fake judge. Member n adds the file "n".
namespace handoff::merges {
namespace {

/// A test that fails where all of `cause` are merged, unless `mask` is too.
struct Rule {
  std::string test;
  Group cause;
  std::optional<std::size_t> mask;
  double chance = 1;
  std::optional<bool> in_whole_suite;  ///< if set, it holds only there, or only elsewhere

  [[nodiscard]] bool applies_to(const Group& group) const {
    return std::ranges::includes(group, cause) && !(mask && holds(group, *mask));
  }
};

class RuleJudge final : public judge::Judge {
 public:
  RuleJudge(git::Store store, std::vector<Rule> rules, unsigned seed)
      : store_(std::move(store)), rules_(std::move(rules)), random_(seed) {}

  TestReport ask(const judge::Question& question) override {
    const auto [entry, is_new] = groups_.try_emplace(question.tree);
    for (const auto& file : is_new ? store_.list(question.tree) : std::vector<git::Entry>{}) {
      if (file.path.size() == 1) entry->second = with(entry->second, std::stoul(file.path));
    }
    TestReport report;
    if (question.selection.includes("u::green")) report.add({"u::green", Outcome::passed});
    for (const auto& rule : rules_) {
      const bool fails = rule.applies_to(entry->second) &&
                         std::bernoulli_distribution(rule.chance)(random_) &&
                         rule.in_whole_suite != !question.selection.everything();
      if (question.selection.includes(rule.test))
        report.add({rule.test, fails ? Outcome::failed : Outcome::passed});
    }
    return report;
  }
  [[nodiscard]] int test_runs() const override { return 0; }
  [[nodiscard]] Strings notes() const override { return {}; }

 private:
  git::Store store_;
  std::vector<Rule> rules_;
  std::mt19937 random_;
  std::map<TreeId, Group> groups_;
};

constexpr std::size_t members = 6;

/// Members in `clashing` also write one shared file, each in its own way.
MergeSet make_set(const git::Store& store, const Group& clashing) {
  const TreeId empty = store.empty_tree();
  const CommitId base = store.commit(empty, {}, "Base");
  std::vector<MergeSet::Member> all;
  for (std::size_t member = 0; member < members; ++member) {
    const std::string name = std::to_string(member);
    const std::string blob = store.line({"hash-object", "-w", "--stdin"}, {.input = name});
    std::vector<git::Entry> files{{"100644", blob, name}};
    if (holds(clashing, member)) files.push_back({"100644", blob, "shared"});
    all.push_back({name, store.commit(store.edit(empty, files), {base}, name)});
  }
  return {store, base, all};
}

regression::Comparison compare_on(MergeSet& set, judge::Judge& judge) {
  return {
      judge, set.store(), {set.tree_of({}), {.tests = {.runner = "pytest"}}}, {}, set.tree_of({})};
}

bool found_a_flake(const Bisector& bisector) {
  return std::ranges::any_of(bisector.asides(), [](const auto& each) {
    return !of_kind(each.second, Finding::Kind::flaky).empty();
  });
}

std::vector<Rule> random_rules(unsigned seed, bool with_masks) {
  std::mt19937 random(seed);
  std::vector<Rule> rules{{"t::red"}, {"t::flaky", {}, {}, 0.2}};
  for (auto count = random() % 4; count > 0; --count) {
    Rule rule{"t::" + std::to_string(random() % 2)};
    for (auto size = 1 + random() % 3; size > 0; --size)
      rule.cause = with(rule.cause, random() % members);
    if (with_masks && random() % 2 == 0) rule.mask = random() % members;
    rules.push_back(rule);
  }
  return rules;
}

bool truly_fails(const std::vector<Rule>& rules, const std::string& test, const Group& group) {
  return std::ranges::any_of(rules, [&](const Rule& rule) {
    return !rule.cause.empty() && selects(test, rule.test) && rule.applies_to(group);
  });
}

void expect_no_false_blame(Bisector& bisector, const std::vector<Rule>& rules) {
  for (const auto& [group, cause] : bisector.causes()) {
    for (const auto& [test, finding] : cause.findings) {
      EXPECT_TRUE(truly_fails(rules, test, group)) << test;
      for (const std::size_t member : group) {
        EXPECT_FALSE(truly_fails(rules, test, without(group, member)));
        EXPECT_FALSE(group.size() > 1 && truly_fails(rules, test, {member}));
      }
    }
  }
}

/// What `--pairs` does: every pair is tested by itself.
std::set<Group> small_causes(MergeSet& set, Bisector& bisector, bool test_every_pair) {
  for (std::size_t one = 0; test_every_pair && one < members; ++one) {
    for (std::size_t other = 0; other <= one; ++other) {
      if (set.merges(with({one}, other))) bisector.examine(with({one}, other));
    }
  }
  std::set<Group> found;
  for (const auto& [group, cause] : bisector.causes()) {
    if (group.size() <= 2) found.insert(group);
  }
  return found;
}

class MergeSets : public testing::Test {
 protected:
  sys::ScratchFolder scratch;
  git::Store store = git::Store::own(scratch.path(), "sha1");
};

TEST_F(MergeSets, PropertyNoFalseBlameALandableSetThatPassesAndEveryUnmaskedPair) {
  for (const Group& clashing : {Group{}, Group{0, 3}, Group{1, 2, 5}}) {
    MergeSet set = make_set(store, clashing);
    const std::vector<Group> batches = cover_with_batches(set);
    for (unsigned seed = 0; seed < 50; ++seed) {
      SCOPED_TRACE("seed " + std::to_string(seed) + ", clashing " +
                   testing::PrintToString(clashing));
      const bool with_masks = seed % 2 == 1;
      const std::vector<Rule> rules = random_rules(seed, with_masks);
      RuleJudge judge(store, rules, seed);
      regression::Comparison comparison = compare_on(set, judge);
      Bisector bisector(set, comparison);
      const Group landable = find_landable(set, bisector, batches);

      expect_no_false_blame(bisector, rules);
      EXPECT_TRUE(set.merges(landable) && !truly_fails(rules, "t", landable));
      for (std::size_t member = 0; member < members; ++member) {
        const Group larger = with(landable, member);
        EXPECT_TRUE(larger == landable || !set.merges(larger) || truly_fails(rules, "t", larger))
            << member;
      }
      const std::set<Group> from_batches = small_causes(set, bisector, false);
      EXPECT_TRUE(with_masks || from_batches == small_causes(set, bisector, true));
    }
  }
}

TEST_F(MergeSets, ATestThatNeedsTheWholeSuiteIsNotCalledFlaky) {
  MergeSet set = make_set(store, {});
  const Rule in_company{.test = "t::order", .cause = {1, 4}, .in_whole_suite = true};
  const Rule always_when_alone{.test = "t::order", .in_whole_suite = false};
  for (const auto& rules : {std::vector{in_company}, std::vector{in_company, always_when_alone}}) {
    RuleJudge judge(store, rules, 0);
    regression::Comparison comparison = compare_on(set, judge);
    Bisector bisector(set, comparison);
    EXPECT_THAT(bisector.examine({0, 1, 2, 3, 4, 5}), testing::ElementsAre(Group{1, 4}));
    EXPECT_FALSE(found_a_flake(bisector));
  }
}

TEST_F(MergeSets, PassingOnARetryDoesNotClearAnIntermittentInteraction) {
  MergeSet set = make_set(store, {});
  int noticed = 0;
  int held = 0;
  for (unsigned seed = 0; seed < 50; ++seed) {
    RuleJudge judge(store, {{"t::racy", {1, 4}, {}, 0.4}}, seed);
    regression::Comparison comparison = compare_on(set, judge);
    Bisector bisector(set, comparison);
    const auto causes = bisector.examine({0, 1, 2, 3, 4, 5});
    noticed += static_cast<int>(!causes.empty() || found_a_flake(bisector));
    held += static_cast<int>(!causes.empty());
    EXPECT_THAT(causes, testing::Each(Group{1, 4}));
  }
  EXPECT_GT(noticed, 10);
  EXPECT_GE(held * 5, noticed * 4) << held << " of " << noticed;
}

}  // namespace
}  // namespace handoff::merges
