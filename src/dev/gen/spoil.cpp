#include "dev/gen/spoil.h"

#include <algorithm>

#include "dev/gen/maker.h"
#include "lang/text/print.h"
#include "lang/text/words.h"

namespace uir {
namespace {

Line& any_line(Draft& draft, Random& random) {
  return draft.lines[random.below(std::ssize(draft.lines))];
}

// An earlier statement with the op of `name`'s: the wrong version, counter or effect.
std::string look_alike(const Draft& draft, const Line& user, const std::string& name,
                       Random& random) {
  const Op op = std::ranges::find(draft.lines, name, &Line::name)->op;
  const bool any_will_do = random.percent(30);
  std::vector<std::string> names;
  for (const Line* line = draft.lines.data(); line != &user; ++line) {
    const bool are_memory = is_memory(line->op) && is_memory(op);
    if (any_will_do || line->op == op || are_memory) names.push_back(line->name);
  }
  return random.one_of(names);
}

void change_word(const Draft& draft, const Line& line, Word& word, Random& random) {
  if (word.is_list()) {
    if (word.items.empty() || random.percent(25)) return word.items.push_back({"1"});
    return change_word(draft, line, word.items[random.below(std::ssize(word.items))], random);
  }
  const Scalar literal = parse_literal(word.text, draft.header.dialect).value;
  if (word.is_name()) {
    word.text = look_alike(draft, line, word.text, random);
  } else if (word.key == Key::Dtype) {
    word.text = random.one_of({"i32", "f32", "bool"});
  } else if (word.key == Key::Axis) {
    word.text = random.one_of({"thread", "upcast"});
  } else if (literal.dtype == DType::I32 && random.percent(80)) {
    word.text = std::to_string(int64_t{literal.as_i32()} + random.one_of({1, -1}));
  } else {
    word.text = random.one_of({"1", "1.0", "true", "2147483648"});
  }
}

// False if the line has nothing of the kind.
bool spoil_line_for_gpu(Line& line, int week, Random& random) {
  if (line.words.empty()) return false;
  Word& last = line.words.back();
  const Scalar literal = parse_literal(last.text, Dialect::Cmu10411).value;
  const int64_t number = literal.as_i32();
  const bool is_digit = line.op == Op::Mul || line.op == Op::Div || line.op == Op::Mod;
  if (line.op == Op::Range && random.percent(60)) {
    const Axis newest = week >= week::kDevices       ? Axis::Device
                        : week >= week::kTensorCores ? Axis::Warp
                                                     : Axis::Local;
    const Word axis{
        .text = std::string(spelling(kAxes[random.between(0, static_cast<int>(newest))])),
        .key = Key::Axis};
    line.words = {line.words.front(), axis};
  } else if (line.op == Op::Range) {
    line.words.front().text = random.one_of({"0", "3", "17", "33", "1025"});
  } else if (line.op == Op::Mma) {
    line.words[random.between(3, 5)].text = random.one_of({"0", "8", "24", "64"});
  } else if (is_digit && literal.dtype == DType::I32) {
    last.text = std::to_string(random.one_of({number - 1, number / 2, -number, int64_t{0}}));
  } else if (line.op == Op::Cast && week >= week::kTensorCores) {
    last.text = "i8";
  } else {
    return false;
  }
  return true;
}

}  // namespace

void spoil_for_gpu(Draft& draft, Random& random) {
  for (size_t tries = draft.lines.size(); tries > 0; --tries) {
    if (spoil_line_for_gpu(any_line(draft, random), draft.header.week, random)) return;
  }
}

void spoil(Draft& draft, Random& random) {
  Line& line = any_line(draft, random);
  if (line.words.empty()) return;
  const auto word = line.words.begin() + random.below(std::ssize(line.words));
  switch (random.below(24)) {
    case 0: line.words.erase(word); break;
    case 1: line.words.insert(word, Word(*word)); break;
    case 2: line.op = any_line(draft, random).op; break;
    case 3: std::swap(line, any_line(draft, random)); break;
    case 4: line.name = any_line(draft, random).name; break;
    case 5:
    case 6: std::swap(*word, line.words.front()); break;
    case 7:
    case 8:
      if (line.op == Op::After || line.op == Op::End) {
        draft.lines.erase(draft.lines.begin() + (&line - draft.lines.data()));
      }
      break;
    default: change_word(draft, line, *word, random);  // most draws
  }
}

}  // namespace uir
