// A program's statements as words that can be edited.
//
// A graph would not do for shrinking or spoiling a test: it has no sugar, merges twins, and cannot
// be invalid. A draft keeps what was written, and need not be valid until it is checked.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lang/text/source.h"

namespace uir {

// An operand, an attribute, or an element of a list.
struct Word {
  std::string text;  // %name, a literal, or an attribute's value; empty for a list
  std::vector<Word> items;
  Key key = Key::None;

  bool is_list() const { return text.empty(); }
  bool is_name() const { return text.starts_with('%'); }
  friend bool operator==(const Word&, const Word&) = default;
};

struct Line {
  std::string name;  // with its %
  Op op = Op::Const;
  std::vector<Word> words;  // operands, then attributes

  size_t operand_count() const;
};

// Line i is statement i of the checked program.
struct Draft {
  Header header;
  std::string data_folder;
  std::string opening;  // comment lines that go first
  std::vector<Line> lines;
};

constexpr std::string_view kOutName = "%out";

// The source must have no syntax errors.
Draft draft_of(const Source& source);
std::string to_text(const Draft& draft);
// Nothing if the draft is not valid.
std::optional<Program> checked(const Draft& draft);

// Calls visit(word) on each word that is not a list, those within lists too.
template <typename Words, typename Visit>
void for_each_word(Words& words, Visit&& visit) {
  for (auto& word : words) {
    if (word.is_list()) {
      for_each_word(word.items, visit);
    } else {
      visit(word);
    }
  }
}

}  // namespace uir
