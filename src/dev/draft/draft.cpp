#include "dev/draft/draft.h"

#include <algorithm>

#include "lang/check/check.h"
#include "lang/text/directives.h"
#include "lang/text/parse.h"
#include "lang/text/pipe.h"
#include "lang/text/words.h"

namespace uir {
namespace {

Word word_of(const Source& source, const Atom& atom) {
  Word word{.key = atom.key};
  if (atom.kind == Atom::Kind::List) {
    for (const Atom& item : source.elements(atom)) word.items.push_back(word_of(source, item));
  } else if (atom.kind == Atom::Kind::Name) {
    word.text = "%" + std::string(source.name_of(atom.value));
  } else {
    word.text = source.at(atom.span);
  }
  return word;
}

void append(std::string& text, const Word& word) {
  if (word.key != Key::None) text.append(spelling(word.key)).append("=");
  text += word.text;
  if (!word.is_list()) return;
  text += '[';
  for (const Word& item : word.items) {
    if (&item != word.items.data()) text += ' ';
    append(text, item);
  }
  text += ']';
}

}  // namespace

size_t Line::operand_count() const { return std::ranges::count(words, Key::None, &Word::key); }

Draft draft_of(const Source& source) {
  Draft draft{source.header, source.data_folder, opening_comment(source.text)};
  for (const SourceStatement& statement : source.statements) {
    Line line{"%" + std::string(source.at(statement.name)), statement.op};
    for (const Atoms atoms : {source.operands(statement), source.attributes(statement)}) {
      for (const Atom& atom : atoms) line.words.push_back(word_of(source, atom));
    }
    draft.lines.push_back(std::move(line));
  }
  return draft;
}

std::string to_text(const Draft& draft) {
  std::string text = draft.opening;
  for (const Line& line : draft.lines) {
    text.append(line.name).append(" =");
    const bool is_alias = line.op == Op::Const && draft.header.dialect != Dialect::Classic;
    if (!is_alias) text.append(" ").append(spelling(line.op));
    for (const Word& word : line.words) {
      text += ' ';
      append(text, word);
    }
    text += '\n';
  }
  if (read_header_comment(draft.opening)) text.append(kTrailer).append("\n");
  return text;
}

std::optional<Program> checked(const Draft& draft) {
  Diagnostics errors;
  const std::string folder = draft.data_folder.empty() ? "." : draft.data_folder;
  try {
    const auto source =
        parse({.bytes = to_text(draft), .path = folder + "/draft.uir"}, errors, draft.header);
    if (errors.empty()) return check_source(source);
  } catch (const InvalidProgram&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace uir
