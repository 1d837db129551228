// A program as it was written: the text, and its statements with their names resolved.
//
// Both dialects are read into this one form. It is flat, and points into the text instead of
// copying it, so that a million statements cost little and an error can mark any word of them.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/program.h"

namespace uir {

// Byte offsets into Source::text.
struct Span {
  static constexpr uint32_t kNowhere = UINT32_MAX;

  uint32_t begin = kNowhere;
  uint32_t end = kNowhere;

  bool exists() const { return begin != kNowhere; }
};

// clang-format off
enum class Key : uint8_t {
  None, Dtype, Shape, Slot, Data, Url, Sha256, Op, Pop, Order, Pads, Axis, Addrspace,
  Lda, Ldb, Ldc,
};
// clang-format on

// An operand, an element of a list, or an attribute's value.
struct Atom {
  enum class Kind : uint8_t { Name, Literal, List, Word };

  Kind kind = Kind::Word;
  Key key = Key::None;        // an attribute's
  DType dtype = DType::Void;  // a literal's
  uint32_t value = 0;         // a name's statement, a literal's bits, or a list's index
  Span span;

  Scalar literal() const { return {dtype, value}; }
};
using Atoms = std::span<const Atom>;

// A run of Source::atoms.
struct AtomRun {
  uint32_t first = 0;
  uint32_t count = 0;
};

// `%name = op operand... key=value...`. Op::Const also stands for 10-411's aliases, and Op::View
// for every shrink. Div, Mod, Shl and Cast stand for the op of that spelling in either dialect.
struct SourceStatement {
  Span span;
  Span name;          // without the %
  uint32_t line = 0;  // in the user's file; 0 if a pass left no origin
  AtomRun operands;
  uint8_t attribute_count = 0;  // they follow the operands
  Op op = Op::Const;
  bool is_broken = false;  // it has a syntax error, so its op and atoms may be incomplete
};

struct Source {
  std::string text;  // UTF-8
  std::string name;  // what was really read: a path, or <stdin>
  Header header;
  std::string data_folder;   // where a relative url= starts; empty for the current folder
  bool has_header = false;   // a tool wrote the text, so its lines are not the user's
  bool was_checked = false;  // and that tool, or one before it, has given the warnings

  std::vector<SourceStatement> statements;
  std::vector<Atom> atoms;
  std::vector<AtomRun> lists;
  std::map<StatementId, Marks> marks;  // of the buffers that have any

  std::string_view at(Span span) const {
    return std::string_view(text).substr(span.begin, span.end - span.begin);
  }
  std::string_view name_of(StatementId id) const { return at(statements[id].name); }
  Atoms operands(const SourceStatement& statement) const { return of(statement.operands); }
  Atoms attributes(const SourceStatement& statement) const {
    return of({statement.operands.first + statement.operands.count, statement.attribute_count});
  }
  Atoms elements(const Atom& list) const { return of(lists[list.value]); }
  // Null if the statement does not give that attribute.
  const Atom* attribute(const SourceStatement& statement, Key key) const;
  // The statement called `wanted` (without the %), or kNoStatement. It searches them all.
  StatementId find(std::string_view wanted) const;

 private:
  Atoms of(AtomRun run) const { return Atoms(atoms).subspan(run.first, run.count); }
};

}  // namespace uir
