// Writes new statements for a draft, in its dialect.
#pragma once

#include <vector>

#include "dev/draft/edits.h"

namespace uir {

class Author {
 public:
  explicit Author(const Draft& draft);

  // These return the new statement's name.
  Word add(Op op, std::vector<Word> words);
  Word shaped(Op op, std::vector<Word> words, Dims shape);
  Word buffer(DType dtype, int64_t size, const Bits& data = {});

  void assert_equal(const Word& value, const Tensor& expected);
  // `node` gives the value's type.
  void store_in_new_buffer(Word value, const Node& node);

  FreshNames names;
  std::vector<Line> lines;

 private:
  Word list(Op op) const;

  bool is_classic_;
  Names slots_;
};

}  // namespace uir
