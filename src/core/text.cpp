#include "core/text.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <unordered_set>

#include "core/inert.hpp"
#include "core/secrets.hpp"

namespace handoff {
namespace {

constexpr std::string_view blanks = " \t\r\n";

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

std::size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<std::size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : left) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replaced = diagonal + (letter == right[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

Strings split(std::string_view text, char separator) {
  Strings pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (end > 0) pieces.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
  std::string text;
  for (const auto& piece : pieces) {
    if (&piece != pieces.data()) text += separator;
    text += piece;
  }
  return text;
}

std::string trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(blanks) - first + 1));
}

std::string first_line(std::string_view text) {
  const std::string trimmed = trim(text);
  return trimmed.substr(0, trimmed.find_first_of("\r\n"));
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lowered;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  // Not in place, which moves the rest of the text at each match.
  std::string replaced;
  std::size_t done = 0;
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, done)) {
    replaced.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  if (done == 0) return text;
  replaced.append(text, done);
  return replaced;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool contains_any(std::string_view text, const Strings& parts) {
  return std::ranges::any_of(parts, [&](const auto& part) { return contains(text, part); });
}

bool has(std::span<const std::string> list, std::string_view item) {
  return std::ranges::find(list, item) != list.end();
}

void append(Strings& list, std::span<const std::string> more) {
  list.insert(list.end(), more.begin(), more.end());
}

Strings except(Strings list, std::span<const std::string> unwanted) {
  std::erase_if(list, [&](const std::string& item) { return has(unwanted, item); });
  return list;
}

Strings distinct(std::span<const std::string> list) {
  Strings kept;
  std::unordered_set<std::string_view> seen;
  for (const auto& item : list) {
    if (seen.insert(item).second) kept.push_back(item);
  }
  return kept;
}

std::string unused_name(const std::string& name, std::span<const std::string> taken) {
  std::string free = name;
  for (int number = 2; has(taken, free); ++number) free = name + "-" + std::to_string(number);
  return free;
}

std::string head(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return std::string(text);
  while (limit > 0 && continues_character(text[limit])) --limit;
  return std::string(text.substr(0, limit)) + " [...]";
}

std::string tail(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return std::string(text);
  text.remove_prefix(text.size() - limit);
  while (!text.empty() && continues_character(text.front())) text.remove_prefix(1);
  return "[...] " + std::string(text);
}

std::string printable(std::string_view text) {
  std::string kept;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (text.substr(at).starts_with("\x1b[")) {
      at += 2;
      while (at < text.size() && text[at] >= ' ' && text[at] < '@') ++at;
    } else if (byte == '\n' || byte == '\t' || (byte >= ' ' && byte != 0x7F)) {
      kept += text[at];
    }
  }
  // Here, since all that is shown comes through here before it is cut or escaped for its format.
  return escape_invisible(known_secrets().mask(kept));
}

std::string shell_quote(std::string_view word) {
  const bool plain = !word.empty() && std::ranges::all_of(word, [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           contains("_-+=:,./@%", {&letter, 1});
  });
  return plain ? std::string(word) : "'" + replace_all(std::string(word), "'", "'\\''") + "'";
}

std::string shell_join(std::span<const std::string> words) {
  Strings quoted;
  for (const auto& word : words) quoted.push_back(shell_quote(word));
  return join(quoted, " ");
}

Strings shell_words(std::string_view command) {
  Strings words;
  bool inside_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char letter = command[at];
    if (quote == 0 && contains(" \t\r\n;", {&letter, 1})) {
      inside_word = false;
      continue;
    }
    if (!inside_word) words.emplace_back();
    inside_word = true;
    if (letter == '\\' && quote != '\'' && at + 1 < command.size()) {
      words.back() += command[++at];
    } else if (quote != 0 && letter == quote) {
      quote = 0;
    } else if (quote == 0 && (letter == '\'' || letter == '"')) {
      quote = letter;
    } else {
      words.back() += letter;
    }
  }
  return words;
}

std::string program_of(const std::string& command) {
  for (auto& word : shell_words(command)) {
    if (!contains(word, "=") && word != "env" && word != "exec") return std::move(word);
  }
  return "";
}

std::string regex_quote(std::string_view text) {
  std::string quoted;
  for (const char letter : text) {
    if (contains(R"(\.+*?()|[]{}^$)", {&letter, 1})) quoted += '\\';
    quoted += letter;
  }
  return quoted;
}

std::string counted(std::size_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::optional<std::string> did_you_mean(std::string_view name, std::span<const std::string> known) {
  if (known.empty()) return std::nullopt;
  const auto distance = [&](const std::string& other) {
    return edit_distance(lower_case(name), lower_case(other));
  };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) > std::max<std::size_t>(2, name.size() / 3)) return std::nullopt;
  return "Did you mean '" + nearest + "'?";
}

std::string suggest(std::string_view name, std::span<const std::string> known) {
  if (known.empty()) return "None is declared.";
  return did_you_mean(name, known).value_or("Use one of: " + join(known, ", ") + ".");
}

}  // namespace handoff
