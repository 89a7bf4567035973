#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace handoff {

using Strings = std::vector<std::string>;

/// The non-empty pieces of `text` between separators.
Strings split(std::string_view text, char separator);
std::string join(std::span<const std::string> pieces, std::string_view separator);
std::string trim(std::string_view text);
std::string first_line(std::string_view text);
std::string lower_case(std::string_view text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
bool contains(std::string_view text, std::string_view part);
bool contains_any(std::string_view text, const Strings& parts);
bool has(std::span<const std::string> list, std::string_view item);
void append(Strings& list, std::span<const std::string> more);
/// `list` without any of `unwanted`.
Strings except(Strings list, std::span<const std::string> unwanted);
/// `list` without its repeats, in order of first appearance.
Strings distinct(std::span<const std::string> list);

/// `name`, or if that is taken, the first of `name`-2, `name`-3... that is not.
std::string unused_name(const std::string& name, std::span<const std::string> taken);

/// At most `limit` bytes from the start or the end, cut between characters and marked if cut.
std::string head(std::string_view text, std::size_t limit);
std::string tail(std::string_view text, std::size_t limit);

/// `text` without secrets, escape sequences and control characters: fit to show, store or send.
std::string printable(std::string_view text);
std::string shell_quote(std::string_view word);
std::string shell_join(std::span<const std::string> words);
/// The words of a shell command, with quotes removed. Nothing is expanded.
Strings shell_words(std::string_view command);
/// The program that a shell command starts, past any variable assignments.
std::string program_of(const std::string& command);
/// Escapes what is special in both Go's and JavaScript's regular expressions.
std::string regex_quote(std::string_view text);

/// "1 test", "2 tests".
std::string counted(std::size_t count, std::string_view noun);
/// The question to ask, if `name` looks like a misspelling of one of `known`.
std::optional<std::string> did_you_mean(std::string_view name, std::span<const std::string> known);
/// A remedy for a name that is not among `known`: the likely misspelling, or else the list.
std::string suggest(std::string_view name, std::span<const std::string> known);

}  // namespace handoff
