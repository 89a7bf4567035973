#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <random>

#include "brute_force.hpp"
#include "merges/landable.hpp"
#include "sys/scratch.hpp"

// Generated fleets, with real merges and a fake judge. Member n adds the file "n".
namespace handoff::merges {
namespace {

/// A test that fails where all of `cause` are merged, unless all of `menders` are too.
struct Rule {
  std::string test;
  Group cause;
  Group menders;
  double chance = 1;
  std::optional<bool> in_whole_suite;  ///< if set, it holds only there, or only elsewhere

  [[nodiscard]] bool applies_to(const Group& group) const {
    return includes(group, cause) && (menders.empty() || !includes(group, menders));
  }
};

std::ostream& operator<<(std::ostream& out, const Rule& rule) {
  return out << rule.test << testing::PrintToString(rule.cause) << " unless "
             << testing::PrintToString(rule.menders);
}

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
        report.add({rule.test, fails ? Outcome::failed : Outcome::passed,
                    std::string("rule_") + static_cast<char>('a' + (&rule - rules_.data()))});
    }
    return report;
  }
  [[nodiscard]] Setup setup_of(const TreeId& /*tree*/) const override {
    return setup_of_root({.runner = "pytest"});
  }
  [[nodiscard]] Strings suite() const override { return {}; }
  [[nodiscard]] int test_runs() const override { return 0; }
  [[nodiscard]] Strings notes() const override { return {}; }

 private:
  git::Store store_;
  std::vector<Rule> rules_;
  std::mt19937 random_;
  std::map<TreeId, Group> groups_;
};

constexpr std::size_t member_count = 6;

/// Members in `clashing` also write one shared file, each in its own way.
MergeSet make_set(const git::Store& store, const Group& clashing) {
  const TreeId empty = store.empty_tree();
  const CommitId base = store.commit(empty, {}, "Base");
  std::vector<MergeSet::Member> all;
  for (std::size_t member = 0; member < member_count; ++member) {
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

/// Collisions and faults; with needs, also branches that pass only beside others, or only together.
std::vector<Rule> random_rules(unsigned seed, bool with_needs) {
  std::mt19937 random(seed);
  const auto some = [&](std::size_t size) {
    Group group;
    for (; size > 0; --size) group = with(group, random() % member_count);
    return group;
  };
  const auto a_test = [&] { return "t::" + std::to_string(random() % 3); };
  std::vector<Rule> rules{{"t::red"}, {"t::flaky", {}, {}, 0.2}};
  for (auto count = random() % 4; count > 0; --count)
    rules.push_back({a_test(), some(1 + random() % 3)});
  for (auto count = with_needs ? random() % 3 : 0; count > 0; --count) {
    const Group group = some(2 + random() % 2);
    const bool is_mutual = random() % 3 == 0;
    for (const std::size_t member : is_mutual ? group : Group{group[random() % group.size()]})
      rules.push_back({a_test(), {member}, without(group, member)});
  }
  return rules;
}

bool truly_fails(const std::vector<Rule>& rules, const std::string& test, const Group& group) {
  return std::ranges::any_of(rules, [&](const Rule& rule) {
    return !rule.cause.empty() && selects(test, rule.test) && rule.applies_to(group);
  });
}

bool blames_the_flake(const Bisector& bisector) {
  return std::ranges::any_of(bisector.causes(), [](const auto& each) {
    return each.second.findings.contains("t::flaky");
  });
}

/// A cause fails. Without needs, which make a part fail for want of the rest, no part of it does.
void expect_no_false_blame(const Bisector& bisector, const std::vector<Rule>& rules,
                           bool with_needs) {
  for (const auto& [group, cause] : bisector.causes()) {
    for (const auto& [test, finding] : cause.findings) {
      EXPECT_TRUE(truly_fails(rules, test, group)) << test;
      for (const std::size_t member : with_needs ? Group{} : group)
        EXPECT_FALSE(truly_fails(rules, test, without(group, member)));
    }
  }
}

/// What `--pairs` does: every pair is tested by itself.
std::set<Group> small_causes(MergeSet& set, Bisector& bisector, bool test_every_pair) {
  for (std::size_t one = 0; test_every_pair && one < member_count; ++one) {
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

/// HANDOFF_TEST_FLEETS makes more of them.
TEST_F(MergeSets, PropertyTheLandableSetIsThatOfBruteForceAndNobodyIsFalselyBlamed) {
  const char* asked = std::getenv("HANDOFF_TEST_FLEETS");
  const unsigned long fleets = asked == nullptr ? 150 : std::stoul(asked);
  unsigned long unlucky = 0;
  unsigned long unproven = 0;
  const std::vector<Group> clashes{{}, {0, 3}, {1, 2, 5}};
  for (unsigned kind = 0; kind < clashes.size(); ++kind) {
    MergeSet set = make_set(store, clashes[kind]);
    const std::vector<Group> batches = cover_with_batches(set);
    const Relations textual = textual_relations(set);
    for (unsigned seed = kind; seed < fleets; seed += 3) {
      SCOPED_TRACE("seed " + std::to_string(seed));
      const bool with_needs = seed % 4 != 0;
      const std::vector<Rule> rules = random_rules(seed, with_needs);
      RuleJudge judge(store, rules, seed);
      regression::Comparison comparison = compare_on(set, judge);
      Bisector bisector(set, [&](const Group&) -> auto& { return comparison; });
      // `collide` tests batches first, and `land` does not.
      for (const auto& batch : seed % 2 == 0 ? batches : std::vector<Group>{})
        bisector.examine(batch);
      const Landable landable = find_landable(set, bisector, textual);

      const auto passes = [&](const Group& group) {
        return !truly_fails(rules, "t", group) && set.merges(group);
      };
      EXPECT_TRUE(passes(landable.group));
      const std::set<Group> from_batches = small_causes(set, bisector, false);
      const std::set<Group> from_pairs = small_causes(set, bisector, !with_needs);
      if (blames_the_flake(bisector)) {
        ++unlucky;
        continue;
      }
      unproven += landable.is_largest ? 0U : 1U;
      EXPECT_EQ(landable.group, by_brute_force(member_count, passes))
          << testing::PrintToString(rules);
      expect_no_false_blame(bisector, rules, with_needs);
      EXPECT_EQ(from_batches, from_pairs);
    }
  }
  // No number of repeats rules chance out.
  EXPECT_LE(1000 * unlucky, fleets);
  EXPECT_LE(1000 * unproven, fleets);
  if (asked != nullptr)
    std::cout << unlucky << " blamed the flake; " << unproven << " are not proven\n";
}

TEST_F(MergeSets, ATestThatNeedsTheWholeSuiteIsNotCalledFlaky) {
  MergeSet set = make_set(store, {});
  const Rule in_company{.test = "t::order", .cause = {1, 4}, .in_whole_suite = true};
  const Rule always_when_alone{.test = "t::order", .in_whole_suite = false};
  for (const auto& rules : {std::vector{in_company}, std::vector{in_company, always_when_alone}}) {
    RuleJudge judge(store, rules, 0);
    regression::Comparison comparison = compare_on(set, judge);
    Bisector bisector(set, [&](const Group&) -> auto& { return comparison; });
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
    Bisector bisector(set, [&](const Group&) -> auto& { return comparison; });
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
