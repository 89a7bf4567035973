#include "regression/successors.hpp"

#include <algorithm>
#include <cctype>
#include <list>
#include <memory>

#include "regression/test_ids.hpp"

namespace handoff::regression {
namespace {

/// Beyond this, tests are paired by name only. The rest are run as they were written.
constexpr std::size_t most_comparisons = 250'000;

/// A test's text, less its own name.
struct Body {
  Strings tokens;
  std::size_t hash = 0;
  syntax::Words words;
};

struct Written {
  std::string id;
  std::string name;
  std::shared_ptr<const Body> body;  ///< shared by the cases of one test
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

Body body_of(const TestSource& source) {
  if (source.text().empty()) return {};
  const syntax::Declaration& own = source.file->declarations[source.declarations.front()];
  std::string text(source.text());
  if (const auto at = text.find(own.name); at != std::string::npos) text.erase(at, own.name.size());
  Body body{.tokens = tokens_of(text), .words = own.words};
  body.hash = std::hash<std::string>()(join(body.tokens, " "));
  body.words.erase(own.name);
  return body;
}

std::list<Written> read(const Strings& ids, Sources& sources, std::string_view separators) {
  sources.load(locations_of(ids));
  std::map<const char*, std::shared_ptr<const Body>> bodies;
  std::list<Written> tests;
  for (const auto& id : ids) {
    const TestSource source = sources.find(id);
    auto& body = bodies[source.text().data()];
    if (!body) body = std::make_shared<const Body>(body_of(source));
    tests.push_back({id, last_name_of(id, separators), body});
  }
  return tests;
}

/// The share of the old test's words that the new one has.
double words_kept(const Written& was, const Written& now) {
  const syntax::Words& words = was.body->words;
  const auto kept = std::ranges::count_if(
      words, [&](const auto& word) { return now.body->words.contains(word); });
  return words.empty() ? 1 : static_cast<double>(kept) / static_cast<double>(words.size());
}

/// As when a test is renamed, and what it expects is brought up to date.
bool differs_in_one_stretch(const Written& was, const Written& now) {
  const Strings& one = was.body->tokens;
  const Strings& other = now.body->tokens;
  if (one.empty() || was.body->hash == now.body->hash) return !one.empty();
  const auto same_start = std::ranges::mismatch(one, other).in1 - one.begin();
  const auto same_end =
      std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend()).first - one.rbegin();
  return 4 * (same_start + same_end) >= 3 * std::max(std::ssize(one), std::ssize(other)) &&
         words_kept(was, now) == 1;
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
        found_[was.id] = {now.id, was.body->hash != now.body->hash};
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
  Pairing pairing(read(gone, before, separators), read(added, after, separators));
  pairing.pair([&](const Written& test) { return family_of(test.id, separators); },
               [](const Written&, const Written&) { return true; });
  pairing.pair([](const Written& test) { return test.name; },
               [](const Written& was, const Written& now) { return words_kept(was, now) >= 0.75; });
  if (pairing.comparisons_left() <= most_comparisons)
    pairing.pair([](const Written&) { return std::string(); }, differs_in_one_stretch);
  return pairing.found();
}

}  // namespace handoff::regression
