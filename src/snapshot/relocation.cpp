#include "snapshot/relocation.hpp"

#include <algorithm>
#include <cctype>

#include "sys/write_guard.hpp"

namespace handoff::snapshot {
namespace {

bool is_of_a_name(char each) {
  const auto byte = static_cast<unsigned char>(each);
  return std::isalnum(byte) != 0 || byte > 127 ||
         std::string_view("._-+@~").find(each) != std::string_view::npos;
}

}  // namespace

void Relocation::add(const Path& from, const Path& to) {
  if (!from.is_absolute() || !from.has_relative_path()) return;
  moves_.try_emplace(from.has_filename() ? from : from.parent_path(), to);
  moves_.try_emplace(sys::real_path(from), to);
}

std::string Relocation::of(const std::string& text) const {
  std::string moved;
  for (std::size_t at = 0; at < text.size();) {
    const auto is_here = [&](const auto& move) {
      const std::size_t end = at + move.first.size();
      return text.compare(at, move.first.size(), move.first) == 0 &&
             (end == text.size() || !is_of_a_name(text[end]));
    };
    const bool starts_a_path = text[at] == '/' && (at == 0 || !is_of_a_name(text[at - 1]));
    const auto move = starts_a_path ? std::ranges::find_if(moves_, is_here) : moves_.end();
    if (move == moves_.end()) {
      moved += text[at++];
    } else {
      moved += move->second;
      at += move->first.size();
    }
  }
  return moved;
}

void Relocation::apply_to(sys::Environment& env) const {
  for (auto& [name, value] : env) {
    std::string all;
    for (std::size_t at = 0; at <= value.size();) {
      const std::size_t end = std::min(value.find(':', at), value.size());
      const std::string part = value.substr(at, end - at);
      const std::string moved = of(part);
      all += at == 0 ? "" : ":";
      all += moved == part || (sys::path_exists(part) && !sys::path_exists(moved)) ? part : moved;
      at = end + 1;
    }
    value = std::move(all);
  }
}

}  // namespace handoff::snapshot
