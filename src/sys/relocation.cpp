#include "sys/relocation.hpp"

#include <algorithm>
#include <cctype>

#include "sys/write_guard.hpp"

namespace handoff::sys {
namespace {

bool is_of_a_name(char each) {
  const auto byte = static_cast<unsigned char>(each);
  return std::isalnum(byte) != 0 || byte > 127 ||
         std::string_view("._-+@~").find(each) != std::string_view::npos;
}

/// Whether a slash after `before` starts an absolute path, as in `-I/a` and `file:///a`, but not in
/// `b/a`, `"$B"/a` or `http://a`.
bool starts_a_path(std::string_view before) {
  if (before.ends_with("//")) return true;
  before = before.substr(0, before.find_last_not_of("'\"") + 1);
  std::size_t word = before.size();
  while (word > 0 && is_of_a_name(before[word - 1])) --word;
  if (word < before.size() && before[word] != '-') return false;
  constexpr std::string_view separators = " \t\r\n=:,;([{<>|&!`";
  return word == 0 || separators.find(before[word - 1]) != std::string_view::npos;
}

}  // namespace

void Relocation::add(const Path& from, const Path& to) {
  if (!from.is_absolute() || !from.has_relative_path()) return;
  moves_.try_emplace(from.has_filename() ? from : from.parent_path(), to);
  moves_.try_emplace(real_path(from), to);
}

std::optional<Relocation::Move> Relocation::move_as_written(std::string_view text) const {
  for (const auto& [from, to] : moves_) {
    if (text.starts_with(from) && (text.size() == from.size() || !is_of_a_name(text[from.size()])))
      return Move{from.size(), to};
  }
  return std::nullopt;
}

std::optional<Relocation::Move> Relocation::move_through_links(std::string_view text) const {
  const auto is_of_a_path = [](char each) { return each == '/' || is_of_a_name(each); };
  const std::string path(text.begin(), std::ranges::find_if_not(text, is_of_a_path));
  // From the longest, since an inner folder may have a move of its own.
  for (std::size_t end = path.size(); end > 0; end = path.rfind('/', end - 1)) {
    if (!is_folder(path.substr(0, end))) continue;
    const std::string real = real_path(path.substr(0, end));
    const auto move = move_as_written(real);
    if (!move) break;
    return Move{path[end - 1] == '/' ? end - 1 : end, move->to + real.substr(move->length)};
  }
  return std::nullopt;
}

std::string Relocation::of(std::string_view text) const {
  if (moves_.empty()) return std::string(text);
  std::string moved;
  for (std::size_t at = 0; at < text.size();) {
    std::optional<Move> move;
    if (text[at] == '/' && starts_a_path(text.substr(0, at))) {
      move = move_as_written(text.substr(at));
      if (!move) move = move_through_links(text.substr(at));
    }
    moved += move ? move->to : std::string(1, text[at]);
    at += move ? move->length : 1;
  }
  return moved;
}

void Relocation::apply_to(Environment& env) const {
  for (auto& [name, value] : env) value = of(value);
}

}  // namespace handoff::sys
