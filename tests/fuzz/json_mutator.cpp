// Nearly every change of a byte only breaks the JSON, and so tests its library and not our code.
// Most of these changes keep it whole.

#include <algorithm>
#include <cstdint>
#include <random>

#include "core/text.hpp"
#include "sys/json.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace handoff::fuzz {
namespace {

using Random = std::minstd_rand;

std::ptrdiff_t below(std::size_t count, Random& random) {
  return static_cast<std::ptrdiff_t>(random() % count);
}

std::string mutated(std::string text) {
  const std::size_t size = text.size();
  text.resize(size + 16);
  text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
  return text;
}

void mutate(Json& value, Random& random) {
  static const Json odd = Json::parse(
      R"([null, true, false, 0, 1, 2, 7, -1, 0.5, 2147483647, 1e15, 1e99, "", ".", [], {}, [{}]])");
  if (value.is_structured() && !value.empty() && random() % 8 != 0) {
    const auto child = std::next(value.begin(), below(value.size(), random));
    if (random() % 6 != 0) return mutate(*child, random);
    if (value.is_array() && random() % 2 == 0) return value.push_back(Json(*child));
    value.erase(child);
  } else if (value.is_string() && random() % 3 != 0) {
    value = mutated(value.get<std::string>());
  } else {
    value = *std::next(odd.begin(), below(odd.size(), random));
  }
}

/// Empty if the line that it chose holds no JSON.
std::string with_a_line_changed(std::string_view text, Random& random) {
  // A space stands for a blank line, which ends a server's event.
  Strings lines = split(replace_all(std::string(text), "\n\n", "\n \n"), '\n');
  if (lines.empty()) return "";
  const auto line = lines.begin() + below(lines.size(), random);
  const std::size_t start = std::min(line->find('{'), line->size());
  Json value = parse_object(line->substr(start));
  if (value.is_null()) return "";
  if (const auto kind = random() % 12; kind == 0) {
    lines.erase(line);
  } else if (kind == 1) {
    lines.insert(lines.begin() + below(lines.size(), random), std::string(*line));
  } else {
    mutate(value, random);
    *line = line->substr(0, start) + dump(value);
  }
  return replace_all(join(lines, "\n") + "\n", "\n \n", "\n\n");
}

}  // namespace
}  // namespace handoff::fuzz

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  handoff::fuzz::Random random(seed);
  const std::string changed =
      random() % 8 == 0
          ? ""
          : handoff::fuzz::with_a_line_changed({reinterpret_cast<const char*>(data), size}, random);
  if (changed.empty() || changed.size() > room) return LLVMFuzzerMutate(data, size, room);
  std::ranges::copy(changed, data);
  return changed.size();
}
