#include "dev/draft/author.h"

#include "lang/text/print.h"
#include "lang/text/words.h"

namespace uir {

Author::Author(const Draft& draft)
    : names(draft), is_classic_(draft.header.dialect == Dialect::Classic) {
  for (const Line& line : draft.lines) {
    for (const Word& word : line.words) {
      if (line.op == Op::Buffer && word.key == Key::Slot)
        slots_.emplace(without_leading_zeros(word.text));
    }
  }
}

Word Author::add(Op op, std::vector<Word> words) {
  lines.push_back({names.next("%t"), op, std::move(words)});
  return {lines.back().name};
}

Word Author::shaped(Op op, std::vector<Word> words, Dims shape) {
  words.push_back(list(op));
  for (const int64_t extent : shape) words.back().items.push_back({std::to_string(extent)});
  return add(op, std::move(words));
}

Word Author::buffer(DType dtype, int64_t size, const Bits& data) {
  std::vector<Word> words{{std::to_string(size)}};
  if (!data.empty()) words.push_back(list(Op::Buffer));
  for (const uint32_t bits : data) words.back().items.push_back({to_text(Scalar{dtype, bits})});
  size_t slot = 0;
  while (!slots_.insert(std::to_string(slot)).second) ++slot;
  words.push_back({.text = std::string(spelling(dtype)), .key = Key::Dtype});
  words.push_back({.text = std::to_string(slot), .key = Key::Slot});
  return add(Op::Buffer, std::move(words));
}

void Author::assert_equal(const Word& value, const Tensor& expected) {
  const Replacement spelled = spell(expected, names);
  lines.insert(lines.end(), spelled.lines.begin(), spelled.lines.end());
  lines.push_back({names.next("%ok"), Op::Assert, {value, spelled.word}});
}

void Author::store_in_new_buffer(Word value, const Node& node) {
  const Word memory = buffer(node.dtype, node.size());
  const Word place = node.is_scalar() ? shaped(Op::View, {memory, {"0"}}, {}) : memory;
  if (node.shape.size() > 1) value = shaped(Op::Reshape, {value}, Shape{node.size()});
  add(Op::After, {memory, add(Op::Store, {place, value})});
}

Word Author::list(Op op) const { return {.key = is_classic_ ? list_key(op) : Key::None}; }

}  // namespace uir
