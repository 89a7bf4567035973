#include "regression/successors.hpp"

#include <algorithm>
#include <cctype>
#include <list>

#include "regression/test_ids.hpp"

namespace handoff::regression {
namespace {

/// Beyond this, tests are paired by name only. The rest are run as they were written.
constexpr std::size_t most_comparisons = 250'000;

struct Written {
  std::string id;
  std::string name;
  Strings tokens;  ///< less its own name
  syntax::Words words;
};

Strings tokens_of(std::string_view text) {
  Strings tokens;
  bool is_in_word = false;
  for (const char letter : text) {
    const bool is_word = std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
    if (is_word && is_in_word) {
      tokens.back() += letter;
    } else if (std::isspace(static_cast<unsigned char>(letter)) == 0) {
      tokens.emplace_back(1, letter);
    }
    is_in_word = is_word;
  }
  return tokens;
}

Written read(const std::string& id, Sources& sources, std::string_view separators) {
  const TestSource source = sources.find(id);
  Written test{id, last_name_of(id, separators)};
  if (source.declarations.size() != 1) return test;
  const std::string& own = source.file->declarations[source.declarations.front()].name;
  std::string text = source.text();
  if (const auto at = text.find(own); at != std::string::npos) text.erase(at, own.size());
  test.tokens = tokens_of(text);
  test.words = source.words();
  test.words.erase(own);
  return test;
}

bool shares_most_words(const Written& was, const Written& now) {
  const auto kept =
      std::ranges::count_if(was.words, [&](const auto& word) { return now.words.contains(word); });
  return 2 * static_cast<std::size_t>(kept) >= was.words.size();
}

/// As when a test is renamed, and what it expects is brought up to date.
bool differs_in_one_stretch(const Written& was, const Written& now) {
  const auto same_start = std::ranges::mismatch(was.tokens, now.tokens).in1 - was.tokens.begin();
  const auto same_end =
      std::mismatch(was.tokens.rbegin(), was.tokens.rend(), now.tokens.rbegin(), now.tokens.rend())
          .first -
      was.tokens.rbegin();
  const auto longer = std::max(std::ssize(was.tokens), std::ssize(now.tokens));
  return !was.tokens.empty() && 4 * (same_start + same_end) >= 3 * longer &&
         std::ranges::includes(now.words, was.words);
}

class Pairing {
 public:
  Pairing(std::list<Written> gone, std::list<Written> added)
      : gone_(std::move(gone)), added_(std::move(added)) {}

  /// Pairs those that have the same key, and fit.
  void pair(const std::function<std::string(const Written&)>& key_of,
            const std::function<bool(const Written&, const Written&)>& fits) {
    std::multimap<std::string, std::list<Written>::iterator> by_key;
    for (auto each = added_.begin(); each != added_.end(); ++each)
      by_key.emplace(key_of(*each), each);
    gone_.remove_if([&](const Written& was) {
      const std::string key = key_of(was);
      for (auto each = by_key.lower_bound(key); each != by_key.end() && each->first == key;
           ++each) {
        const Written& now = *each->second;
        if (!fits(was, now)) continue;
        found_[was.id] = {now.id, was.tokens != now.tokens};
        added_.erase(each->second);
        by_key.erase(each);
        return true;
      }
      return false;
    });
  }

  [[nodiscard]] std::size_t comparisons_left() const { return gone_.size() * added_.size(); }
  [[nodiscard]] const std::map<std::string, Successor>& found() const { return found_; }

 private:
  std::list<Written> gone_;
  std::list<Written> added_;
  std::map<std::string, Successor> found_;
};

}  // namespace

std::map<std::string, Successor> find_successors(const Strings& gone, Sources& before,
                                                 const Strings& added, Sources& after,
                                                 std::string_view separators) {
  if (gone.empty() || added.empty()) return {};
  const auto read_all = [&](const Strings& ids, Sources& sources) {
    sources.load(locations_of(ids));
    std::list<Written> tests;
    for (const auto& id : ids) tests.push_back(read(id, sources, separators));
    return tests;
  };
  Pairing pairing(read_all(gone, before), read_all(added, after));
  pairing.pair([&](const Written& test) { return family_of(test.id, separators); },
               [](const Written&, const Written&) { return true; });
  pairing.pair([](const Written& test) { return test.name; }, shares_most_words);
  if (pairing.comparisons_left() <= most_comparisons)
    pairing.pair([](const Written&) { return std::string(); }, differs_in_one_stretch);
  return pairing.found();
}

}  // namespace handoff::regression
