// The short notation of the .traps files, written out as .uir in either dialect.
//
// A line is a classic statement, with these liberties:
//
//   add (mul %a 2) 1         an operand may be a statement in parentheses, and a name is optional
//   %m = after %m ...        a name may be defined again, and then means the latest
//   at %m 3                  is `shrink %m 3 shape=[]`
//   buffer 4 dtype=i32       without a slot it gets the next, and varied data unless it has some
//   param 0 ... limits=[0 7] for 10-411
//   repeat 9: LINE           the line, nine times
//   verbatim TEXT            the text as it is
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "ir/op.h"

namespace uir {

class Notation {
 public:
  explicit Notation(Dialect dialect) : dialect_(dialect) {}

  // From now on, `name` is written as `word`.
  void bind(const std::string& name, const std::string& word) { meanings_[name] = word; }
  // A name that means nothing yet is a param: %i %j %k of i32, %x %y %z of f32, %p %q of bool.
  void add(std::string_view line);
  const std::string& text() const { return text_; }

 private:
  using Words = std::vector<std::string>;
  struct Statement {
    std::string op;
    Words operands;
    Words attributes;
  };

  Statement read(std::deque<std::string>& tokens);
  std::string meaning_of(const std::string& word);
  void complete(Statement& statement);
  std::string write(const std::string& stem, Statement statement);

  Dialect dialect_;
  std::string text_;
  std::map<std::string, std::string> meanings_;
  std::set<std::string> taken_;
  int buffers_ = 0;
  int params_ = 0;
};

}  // namespace uir
