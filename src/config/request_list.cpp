#include "config/request_list.hpp"

#include <algorithm>

#include "sys/error.hpp"

namespace handoff::config {
namespace {

constexpr std::size_t nested_indent = 2;

struct Item {
  int line = 0;
  std::size_t indent = 0;  ///< of its marker
  std::size_t margin = 0;  ///< where its text starts
  std::string text;
};

std::size_t indent_of(const std::string& line) {
  return std::min(line.find_first_not_of(' '), line.size());
}

/// "---" and "* * *".
bool is_rule(const std::string& line) {
  const std::string marks = replace_all(trim(line), " ", "");
  return marks.size() >= 3 && contains("-*_", marks.substr(0, 1)) &&
         marks.find_first_not_of(marks.front()) == std::string::npos;
}

/// Where the text after a list marker starts; 0 if the line has no marker.
std::size_t margin_of(const std::string& line) {
  const std::size_t start = indent_of(line);
  const std::size_t end = std::min(line.find(' ', start), line.size());
  const std::string marker = line.substr(start, end - start);
  const bool is_number = marker.size() > 1 && (marker.ends_with('.') || marker.ends_with(')')) &&
                         marker.find_first_not_of("0123456789") == marker.size() - 1;
  if (is_rule(line) || (!is_number && !has(Strings{"-", "*", "+", "•"}, marker))) return 0;
  return std::min(line.find_first_not_of(' ', end), line.size());
}

class Reader {
 public:
  void read(const std::string& line) {
    ++number_;
    const bool is_blank = trim(line).empty();
    const bool is_indented = in_item_ && indent_of(line) >= items_.back().indent + nested_indent;
    const bool is_verbatim = !closer_.empty();
    if (!is_verbatim && !is_indented && margin_of(line) > 0) {
      items_.push_back(
          {number_, indent_of(line), margin_of(line), line.substr(margin_of(line)) + "\n"});
      in_item_ = true;
    } else {
      // As in Markdown, a line that directly follows an item goes on with it, indented or not.
      const bool goes_on = !after_blank_ && !line.starts_with('#') && !is_rule(line);
      in_item_ = in_item_ && (is_blank || is_indented || is_verbatim || goes_on);
      add(line);
    }
    follow_verbatim(trim(line));
    after_blank_ = is_blank;
  }

  [[nodiscard]] const std::vector<Item>& items() const { return items_; }
  [[nodiscard]] std::string context() const { return trim(context_); }

 private:
  void add(const std::string& line) {
    if (in_item_) {
      items_.back().text += line.substr(std::min(indent_of(line), items_.back().margin)) + "\n";
    } else if (closer_ != "-->" && !trim(line).starts_with("<!--")) {
      context_ += line + "\n";
    }
  }

  /// Inside a code fence or a comment there are no items.
  void follow_verbatim(const std::string& line) {
    if (closer_ == "-->" ? contains(line, closer_)
                         : !closer_.empty() && line.starts_with(closer_)) {
      closer_.clear();
    } else if (closer_.empty() && line.starts_with("<!--") && !contains(line, "-->")) {
      closer_ = "-->";
    } else if (closer_.empty() && (line.starts_with("```") || line.starts_with("~~~"))) {
      const std::string fence = line.substr(0, line.find_first_not_of(line.front()));
      if (!contains(line.substr(fence.size()), fence)) closer_ = fence;
    }
  }

  std::vector<Item> items_;
  std::string context_;
  std::string closer_;
  int number_ = 0;
  bool in_item_ = false;
  bool after_blank_ = true;
};

}  // namespace

RequestList parse_request_list(const std::string& text, const std::string& origin) {
  Reader reader;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find('\n', at), text.size());
    std::string line = replace_all(text.substr(at, end - at), "\u00A0", " ");
    const std::size_t lead = std::min(line.find_first_not_of(" \t-*+.)0123456789"), line.size());
    reader.read(replace_all(line.substr(0, lead), "\t", "    ") + line.substr(lead));
    at = end + 1;
  }
  RequestList list{.context = reader.context()};
  int number = 0;
  for (const auto& item : reader.items()) {
    std::string instruction = trim(item.text);
    const std::string box = lower_case(instruction.substr(0, 4));
    ++number;
    if (box == "[x] ") continue;
    if (instruction.starts_with("[ ]")) instruction = trim(instruction.substr(3));
    if (instruction.empty()) {
      throw UsageError(origin + ":" + std::to_string(item.line) + ": this request is empty",
                       "Say what is to be done, or delete the line.");
    }
    list.requests.push_back({.id = std::to_string(number), .instruction = instruction});
  }
  if (list.requests.empty()) {
    throw UsageError(
        origin + (number == 0 ? " holds no list" : " has no request that is not ticked"),
        "Start each request on a line of its own, with \"- \" or \"1. \".");
  }
  return list;
}

}  // namespace handoff::config
