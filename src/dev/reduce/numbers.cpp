// The moves that keep the statements, and shrink what is in them: literals, data, trip counts and
// shapes.
#include <algorithm>

#include "dev/draft/edits.h"
#include "dev/reduce/moves.h"
#include "lang/text/print.h"
#include "lang/text/words.h"

namespace uir {
namespace {

// Longer data is only simplified as a whole, until the shapes have shrunk.
constexpr size_t kLongestDataByElement = 16;

Scalar literal_of(const Word& word) { return parse_literal(word.text, Dialect::Cmu10411).value; }

std::vector<Scalar> simpler_than(Scalar value) {
  if (value.dtype == DType::Bool) return {Scalar::of(false)};
  if (value.dtype == DType::F32) {
    return {Scalar::of(0.0F), Scalar::of(1.0F), Scalar::of(2.0F), Scalar::of(-1.0F)};
  }
  if (value.dtype != DType::I32) return {};
  const int32_t number = value.as_i32();
  const int32_t sign = number < 0 ? -1 : 1;
  std::vector<Scalar> simpler;
  for (const int32_t other : {0, 1, sign, 2 * sign, 3 * sign, number / 2}) {
    simpler.push_back(Scalar::of(other));
  }
  if (number > -64 && number < 64) simpler.push_back(Scalar::of(number - sign));
  return simpler;
}

// A buffer whose size has changed needs as much data.
void fit_data(Line& line) {
  if (line.op != Op::Buffer) return;
  const Scalar size = literal_of(line.words.front());
  for (Word& word : line.words) {
    if (size.dtype == DType::I32 && word.items.size() > size.bits) word.items.resize(size.bits);
  }
}

// Calls visit(word) on each word of the line that is an extent, a trip count or a storage's size.
template <typename Visit>
void for_each_size(Line& line, Visit visit) {
  if (line.op == Op::Range || is_storage(line.op)) visit(line.words.front());
  if (line.op != Op::View && line.op != Op::Expand && line.op != Op::Reshape) return;
  for_each_word(line.words.back().items, visit);
}

struct Resizing {
  int32_t from;
  int32_t to;
  bool in_multiples;  // a flat buffer's size is a product of extents
  bool in_strides;    // and so is a stride that is written by hand

  void operator()(Word& word) const {
    const Scalar size = literal_of(word);
    if (size.dtype != DType::I32 || size.as_i32() % from != 0) return;
    if (in_multiples || size.as_i32() == from)
      word.text = std::to_string(size.as_i32() / from * to);
  }
};

Draft resized(Draft draft, const Resizing& resizing) {
  for (Line& line : draft.lines) {
    if (line.words.empty()) continue;
    const bool is_flat = is_storage(line.op) || line.words.back().items.size() == 1;
    Resizing here = resizing;
    here.in_multiples = resizing.in_multiples && (is_flat || resizing.in_strides);
    for_each_size(line, here);
    if (resizing.in_strides && line.op == Op::Mul) for_each_word(line.words, resizing);
    fit_data(line);
    if (line.op != Op::Stack) continue;
    Word length{std::to_string(line.words.size())};
    resizing(length);
    line.words.resize(literal_of(length).bits);
  }
  return draft;
}

std::vector<Line> with_simpler_data(const Line& line, DType dtype) {
  const auto data = std::ranges::find_if(line.words, &Word::is_list);
  if (data == line.words.end()) return {};
  std::vector<Line> lines(2, line);
  for (size_t i = 0; i < data->items.size(); ++i) {
    const auto spelled = [&](size_t number) {
      if (dtype == DType::Bool) return std::string(number % 2 == 0 ? "false" : "true");
      return std::to_string(number) + (dtype == DType::F32 ? ".0" : "");
    };
    lines[0].words[data - line.words.begin()].items[i].text = spelled(1);
    lines[1].words[data - line.words.begin()].items[i].text = spelled(i % 7 + 1);
  }
  return lines;
}

// The line with one word less, or with one literal or name made simpler.
std::vector<Line> variants_of(const Line& line) {
  std::vector<Line> variants;
  const bool is_variadic = line.op == Op::Stack || line.op == Op::End || line.op == Op::Call;
  for (size_t i = 0; i < line.words.size(); ++i) {
    const Word& word = line.words[i];
    const bool is_optional = word.key == Key::Axis || (word.is_list() && line.op == Op::Buffer);
    if (!is_optional && !(is_variadic && line.words.size() <= kLongestDataByElement)) continue;
    variants.push_back(line);
    variants.back().words.erase(variants.back().words.begin() + static_cast<int64_t>(i));
  }
  for (size_t i = line.operand_count(); line.op == Op::Mma && i < line.words.size(); ++i)
    variants.emplace_back(line).words[i].text = std::to_string(kTileSide);
  Line changed = line;
  size_t count = 0;
  for_each_word(changed.words, [&](Word&) { ++count; });
  size_t seen = 0;
  for_each_word(changed.words, [&](Word& word) {
    if ((seen++ > 0 && count > kLongestDataByElement + 3) || word.key != Key::None) return;
    const Word original = word;
    const bool is_offset = word.is_name() && line.op == Op::View && seen > 1;
    for (const Scalar simpler : simpler_than(is_offset ? Scalar::of(1) : literal_of(original))) {
      word.text = to_text(simpler);
      variants.push_back(changed);
      fit_data(variants.back());
    }
    word = original;
  });
  return variants;
}

}  // namespace

bool shrink_words(const Specimen& specimen, size_t line, const Offer& offer) {
  const Line& original = specimen.line(line);
  std::vector<Line> variants = variants_of(original);
  if (original.op == Op::Buffer) {
    const std::vector<Line> simpler = with_simpler_data(original, specimen.node(line)->dtype);
    variants.insert(variants.begin(), simpler.begin(), simpler.end());
  }
  const Names once_used = used_names(specimen.draft());
  return std::ranges::any_of(variants, [&](const Line& variant) {
    Draft draft = specimen.draft();
    draft.lines[line] = variant;
    sweep(draft, once_used);
    return offer(std::move(draft));
  });
}

bool shrink_sizes(const Specimen& specimen, size_t line, const Offer& offer) {
  std::vector<Resizing> resizings;
  Line copy = specimen.line(line);
  for_each_size(copy, [&](const Word& word) {
    const int32_t from = literal_of(word).as_i32();
    if (from < 2) return;
    for (const int32_t to : {1, 2, from / 2, from - 1}) {
      if (to < 1 || to >= from) continue;
      resizings.insert(resizings.end(),
                       {{from, to, true, false}, {from, to, true, true}, {from, to, false, false}});
    }
  });
  return std::ranges::any_of(resizings, [&](const Resizing& resizing) {
    return offer(resized(specimen.draft(), resizing));
  });
}

}  // namespace uir
