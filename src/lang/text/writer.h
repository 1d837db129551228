// The one place where canonical text is laid out. Printing a Source and printing a Program both
// come down to these calls, which is why uir-parse gives back a pass's output unchanged.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "lang/text/source.h"

namespace uir {

class Writer {
 public:
  explicit Writer(Dialect dialect) : dialect_(dialect) {}

  void header(const Header& header, const Source* source, bool was_checked);
  void trailer();

  // For the buffer that comes next.
  void marks(const Marks& marks);
  // Op::Const starts a constant or an alias, whichever the dialect has.
  void begin(std::string_view name, Op op, size_t indent = 0);
  // A statement that could not be read.
  void begin_verbatim(std::string_view text);
  void name(std::string_view name);
  void literal(Scalar value);
  void word(std::string_view word);
  // The next word or list is that attribute's value.
  void key(Key key);
  void open_list();
  void close_list();
  // Ends the statement with its annotation and its origin, where it has them.
  void end(uint32_t line, std::string_view annotation = "");

  void verbatim(std::string_view text) { text_ += text; }
  std::string take() { return std::move(text_); }

 private:
  void separate();

  std::string text_;
  Dialect dialect_;
  size_t line_start_ = 0;
  bool is_joined_ = false;  // the next word follows without a space
};

}  // namespace uir
