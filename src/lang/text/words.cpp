#include "lang/text/words.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>

namespace uir {
namespace {

using Status = ParsedLiteral::Status;

constexpr auto kKeys = std::to_array<std::string_view>({"", "dtype", "shape", "slot", "data", "url",
                                                        "sha256", "op", "pop", "order", "pads",
                                                        "axis", "addrspace", "lda", "ldb", "ldc"});

ParsedLiteral parse_integer(std::string_view digits, int base) {
  int32_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value, base);
  if (stop != end || digits.empty()) return {};
  return {error == std::errc() ? Status::Fine : Status::OutOfRange, Scalar::of(value)};
}

// The language rounds to f64 and then to f32, which is not always the f32 nearest the text.
ParsedLiteral parse_float(std::string_view word) {
  const std::string_view magnitude = word.substr(word.starts_with('-') ? 1 : 0);
  if (magnitude.empty() || (!is_digit(magnitude[0]) && magnitude[0] != '.')) return {};
  if (magnitude.find_first_not_of("0123456789.eE+-") != std::string_view::npos) return {};
  const std::string terminated(word);
  char* stop = nullptr;
  const double value = std::strtod(terminated.c_str(), &stop);
  if (*stop != '\0') return {};
  return {Status::Fine, Scalar::of(static_cast<float>(value))};
}

std::vector<Key> split_keys(std::string_view words) {
  std::vector<Key> keys;
  while (!words.empty()) {
    const std::string_view word = words.substr(0, words.find(' '));
    keys.push_back(static_cast<Key>(std::ranges::find(kKeys, word) - kKeys.begin()));
    words.remove_prefix(std::min(word.size() + 1, words.size()));
  }
  return keys;
}

std::vector<std::vector<Key>> key_table(Dialect dialect) {
  std::vector<std::vector<Key>> table;
  for (const OpInfo& op : all_ops()) {
    std::vector<Key>& keys = table.emplace_back(split_keys(op.attributes));
    if (dialect == Dialect::Classic) continue;
    std::erase(keys, list_key(op.op));
    if (op.op == Op::Param) keys = {Key::Slot, Key::Dtype, Key::Addrspace};
  }
  return table;
}

}  // namespace

bool is_digits(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, is_digit);
}

std::string_view without_leading_zeros(std::string_view digits) {
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1));
}

ParsedLiteral parse_literal(std::string_view word, Dialect dialect) {
  if (is_digits(word.substr(word.starts_with('-') ? 1 : 0))) return parse_integer(word, 10);
  if (word == "true" || word == "false") return {Status::Fine, Scalar::of(word == "true")};
  if (word == "inf") return {Status::Fine, Scalar::of(INFINITY)};
  if (word == "-inf") return {Status::Fine, Scalar::of(-INFINITY)};
  if (word == "nan") return {Status::Fine, Scalar::of(NAN)};
  if (dialect == Dialect::Cmu10411 && word.starts_with("0x") && !word.starts_with("0x-")) {
    return parse_integer(word.substr(2), 16);
  }
  return parse_float(word);
}

std::optional<DType> parse_dtype(std::string_view word) {
  for (const DType dtype : kDTypes) {
    if (word == spelling(dtype)) return dtype;
  }
  return std::nullopt;
}

std::optional<Op> find_op(std::string_view word) {
  if (word.empty()) return std::nullopt;
  for (const OpInfo& op : all_ops()) {
    if (op.spelling.starts_with(word[0]) && op.spelling == word) return op.op;
  }
  return std::nullopt;
}

bool has_op(const Header& header, Op op) {
  using enum Op;
  constexpr std::array kWeekOne{Param, Call, Stack, Index, Cast,  Add,   Mul,   Shl,
                                Max,   Div,  Mod,   Xor,   CmpLt, Where, Assert};
  if (op == Mma) return header.has_gpu_features();
  if (header.dialect == Dialect::Classic) return true;
  if (header.has_loops()) return op != Const;
  return std::ranges::find(kWeekOne, op) != kWeekOne.end();
}

std::string_view spelling(Key key) { return kKeys[static_cast<size_t>(key)]; }

std::span<const Key> keys_of(Op op, Dialect dialect) {
  static const auto classic = key_table(Dialect::Classic);
  static const auto cmu = key_table(Dialect::Cmu10411);
  return (dialect == Dialect::Classic ? classic : cmu)[static_cast<size_t>(op)];
}

Key list_key(Op op) {
  switch (op) {
    case Op::Param:
    case Op::View:
    case Op::Window:
    case Op::Expand:
    case Op::Reshape: return Key::Shape;
    case Op::Buffer: return Key::Data;
    case Op::Permute: return Key::Order;
    case Op::Pad: return Key::Pads;
    default: return Key::None;  // it has no list
  }
}

// A short word is allowed one slip and a long one two, and the work on a very long word is bounded.
NearestWord::NearestWord(std::string_view typed)
    : typed_(typed),
      too_far_(typed.size() > 64 ? 0 : std::min<size_t>((typed.size() + 2) / 4, 2) + 1) {}

// The edit distance, in which swapping two neighbours is one edit.
void NearestWord::offer(std::string_view word) {
  if (std::max(word.size(), typed_.size()) >= std::min(word.size(), typed_.size()) + too_far_) {
    return;
  }
  const size_t width = word.size() + 1;
  distances_.resize((typed_.size() + 1) * width);
  const auto at = [&](size_t i, size_t j) -> size_t& { return distances_[i * width + j]; };
  for (size_t j = 0; j < width; ++j) at(0, j) = j;
  for (size_t i = 1; i <= typed_.size(); ++i) {
    size_t least = at(i, 0) = i;
    for (size_t j = 1; j < width; ++j) {
      const size_t replace = typed_[i - 1] == word[j - 1] ? 0 : 1;
      at(i, j) = std::min({at(i - 1, j) + 1, at(i, j - 1) + 1, at(i - 1, j - 1) + replace});
      if (i > 1 && j > 1 && typed_[i - 1] == word[j - 2] && typed_[i - 2] == word[j - 1]) {
        at(i, j) = std::min(at(i, j), at(i - 2, j - 2) + 1);
      }
      least = std::min(least, at(i, j));
    }
    if (least >= too_far_) return;
  }
  if (distances_.back() >= too_far_) return;
  too_far_ = distances_.back();
  best_ = word;
}

}  // namespace uir
