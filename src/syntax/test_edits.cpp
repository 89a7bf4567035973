#include "syntax/test_edits.hpp"

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "syntax/go_edits.hpp"
#include "syntax/language.hpp"

namespace handoff::syntax {
namespace {

void blank(std::string& text, std::size_t begin, std::size_t end) {
  std::replace_if(
      text.begin() + static_cast<std::ptrdiff_t>(begin),
      text.begin() + static_cast<std::ptrdiff_t>(end), [](char letter) { return letter != '\n'; },
      ' ');
}

/// An import goes whole if none of its items stays, or if one goes that stands in no list.
std::set<std::size_t> with_emptied_imports(const std::vector<Declaration>& all,
                                           std::set<std::size_t> dropped) {
  std::map<std::size_t, bool> keeps_an_item;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Declaration& item = all[index];
    if (!item.parent || all[*item.parent].kind != Declaration::Kind::import) continue;
    keeps_an_item[*item.parent] |= !dropped.contains(index);
    if (dropped.contains(index) && !item.is_listed) dropped.insert(*item.parent);
  }
  for (const auto& [statement, keeps] : keeps_an_item) {
    if (!keeps) dropped.insert(statement);
  }
  return dropped;
}

/// With the comma after it, or if it is the last to stay, the one before it.
void blank_item(std::string& text, const Declaration& item, const Declaration& statement) {
  blank(text, item.begin, item.end);
  const std::size_t next = text.find_first_not_of(" \t\r\n", item.end);
  const std::size_t previous = text.find_last_not_of(" \t\r\n", item.begin);
  if (next < statement.end && text[next] == ',') {
    text[next] = ' ';
  } else if (text[previous] == ',') {
    text[previous] = ' ';
  }
}

bool is_outermost_test(const SourceText& source, const Declaration& each) {
  return each.is_test && !(each.parent && source.declarations[*each.parent].is_test);
}

std::string doc_of(const SourceText& source, const Declaration& each) {
  return source.text.substr(each.doc_begin, each.doc_end - each.doc_begin);
}

/// A function that moved out leaves an import or a module of its name, which is not it.
using Identity = std::pair<Declaration::Kind, std::string>;

Identity identity_of(const SourceText& source, std::size_t index) {
  return {source.declarations[index].kind, source.qualified_name(index)};
}

struct Edit {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text;
};

/// Puts a documentation's examples back above, or in, the code that they were written for.
Edit restored_doc(const SourceText& changed, const Declaration& now, const std::string& doc) {
  if (language_of(changed.path) != Language::python || now.doc_end > now.doc_begin)
    return {now.doc_begin, now.doc_end, doc};
  const std::string before = changed.text.substr(0, now.doc_begin);
  const std::string indent = before.substr(before.rfind('\n') + 1);
  // A body on the line of its `def` gets the docstring as a statement beside it.
  return {now.doc_begin, now.doc_end, doc + (trim(indent).empty() ? "\n" + indent : "; ")};
}

}  // namespace

std::string without_declarations(const SourceText& source, const std::set<std::size_t>& dropped) {
  const std::vector<Declaration>& all = source.declarations;
  const Language language = language_of(source.path);
  std::string text = source.text;
  std::vector<std::size_t> places;
  std::size_t done = 0;
  for (const std::size_t index : with_emptied_imports(all, dropped)) {
    const Declaration& each = all[index];
    if (each.begin < done) continue;
    done = each.end;
    if (each.is_listed) {
      blank_item(text, each, all[*each.parent]);
      continue;
    }
    blank(text, language == Language::rust ? each.doc_begin : each.begin, each.end);
    places.push_back(each.begin);
  }
  // A block of Python cannot be empty.
  for (const std::size_t place : language == Language::python ? places : std::vector<std::size_t>{})
    text[place] = '0';
  return language == Language::go ? silence_idle_imports(source.text, text) : text;
}

std::string with_tests_of(const SourceText& changed, const SourceText& original) {
  std::vector<Edit> edits;
  std::map<Identity, const Declaration*> code;
  for (std::size_t index = 0; index < changed.declarations.size(); ++index) {
    const Declaration& each = changed.declarations[index];
    if (is_outermost_test(changed, each))
      edits.push_back({each.doc_end == each.begin ? each.doc_begin : each.begin, each.end, ""});
    if (!each.is_test) code[identity_of(changed, index)] = &each;
  }
  for (std::size_t index = 0; index < original.declarations.size(); ++index) {
    const Declaration& was = original.declarations[index];
    const std::string doc = doc_of(original, was);
    const auto same = code.find(identity_of(original, index));
    if (!was.is_test && !was.name.empty() && same != code.end() &&
        (contains(doc, "```") || contains(doc, ">>>")))
      edits.push_back(restored_doc(changed, *same->second, doc));
    if (!is_outermost_test(original, was)) continue;
    const std::string test = "\n" + std::string(original.text_of(index)) + "\n";
    const auto holder = was.parent ? code.find(identity_of(original, *was.parent)) : code.end();
    if (!was.parent) edits.push_back({changed.text.size(), changed.text.size(), test});
    if (holder != code.end() && changed.text[holder->second->end - 1] == '}')
      edits.push_back({holder->second->end - 1, holder->second->end - 1, test});
  }
  std::ranges::stable_sort(edits, {}, &Edit::begin);
  std::string text;
  std::size_t copied = 0;
  for (const auto& edit : edits) {
    if (edit.begin < copied) continue;
    text.append(changed.text, copied, edit.begin - copied).append(edit.text);
    copied = edit.end;
  }
  return text.append(changed.text, copied);
}

}  // namespace handoff::syntax
