// The moves that take statements away.
#include <algorithm>
#include <utility>

#include "dev/draft/author.h"
#include "dev/reduce/moves.h"

namespace uir {
namespace {

using Lines = std::vector<size_t>;
using Replacements = std::map<std::string, Replacement>;

constexpr int64_t kLongestStack = 16;

Draft replaced(const Specimen& specimen, Replacements replacements) {
  Draft draft = specimen.draft();
  replace(draft, std::move(replacements));
  return draft;
}

bool is_replaceable(const Specimen& specimen, size_t i) {
  return specimen.is_value(i) && specimen.line(i).name != kOutName;
}

bool same_type(const Node& a, const Node& b) {
  return a.dtype == b.dtype && same_shape(a.shape, b.shape) && is_memory(a.op) == is_memory(b.op);
}

Draft without(const Specimen& specimen, const Lines& lines) {
  Names doomed;
  for (const size_t i : lines) doomed.insert(specimen.line(i).name);
  Draft draft = specimen.draft();
  remove(draft, std::move(doomed));
  return draft;
}

// An `after` that gives way to its version takes a store out of the middle of a chain.
BulkMove by_operand(size_t position) {
  const auto applies = [=](const Specimen& specimen, size_t i) {
    const Line& line = specimen.line(i);
    if (line.operand_count() <= position || specimen.node(i) == nullptr) return false;
    if (line.name == kOutName) return false;
    const Node* operand = specimen.node(line.words[position]);
    return operand == nullptr ? line.op == Op::Const : same_type(*operand, *specimen.node(i));
  };
  const auto apply = [=](const Specimen& specimen, const Lines& lines) {
    Replacements replacements;
    for (const size_t i : lines) {
      replacements[specimen.line(i).name] = {specimen.line(i).words[position]};
    }
    return replaced(specimen, std::move(replacements));
  };
  return {applies, apply};
}

Replacement as_buffer(const Tensor& value, Author& author) {
  const Word buffer = author.buffer(value.dtype, element_count(value.shape), value.bits);
  Word loaded = author.add(Op::Load, {buffer});
  if (value.shape.size() > 1) loaded = author.shaped(Op::Reshape, {loaded}, value.shape);
  return {loaded, std::exchange(author.lines, {})};
}

Draft by_value(const Specimen& specimen, const Lines& lines) {
  // Only the values that the rest of the program uses need be worked out.
  Draft rest = specimen.draft();
  for (const size_t i : lines) rest.lines[i].words.clear();
  const Names used = used_names(rest);
  Lines needed = lines;
  std::erase_if(needed, [&](size_t i) { return !used.contains(specimen.line(i).name); });

  Author author(specimen.draft());
  Replacements replacements;
  const std::vector<std::optional<Tensor>> values = specimen.values(needed);
  for (size_t k = 0; k < needed.size(); ++k) {
    const std::optional<Tensor>& value = values[k];
    if (!value) continue;
    const bool is_short = value->shape.size() <= 1 && std::ssize(value->bits) <= kLongestStack;
    replacements[specimen.line(needed[k]).name] = is_short || specimen.program().buffers.empty()
                                                      ? spell(*value, author.names)
                                                      : as_buffer(*value, author);
  }
  return replaced(specimen, std::move(replacements));
}

// Where there is no value to compute, a param of that type will do, or else a constant.
BulkMove by_stand_in(bool prefers_param) {
  const auto applies = [](const Specimen& specimen, size_t i) {
    return is_replaceable(specimen, i) && specimen.node(i)->is_scalar();
  };
  const auto apply = [=](const Specimen& specimen, const Lines& lines) {
    std::map<DType, size_t> params;
    for (size_t i = 0; prefers_param && i < specimen.size(); ++i) {
      const bool is_param = specimen.line(i).op == Op::Param && specimen.node(i)->is_scalar();
      if (is_param) params.emplace(specimen.node(i)->dtype, i);
    }
    Replacements replacements;
    for (const size_t i : lines) {
      const DType dtype = specimen.node(i)->dtype;
      Word& word = replacements[specimen.line(i).name].word;
      word.text = dtype == DType::Bool ? "true" : dtype == DType::I32 ? "1" : "1.0";
      if (params.contains(dtype) && params[dtype] < i)
        word.text = specimen.line(params[dtype]).name;
    }
    return replaced(specimen, std::move(replacements));
  };
  return {applies, apply};
}

// In a kernel, work on constants alone would land outside it. So there a value gives way to a
// counter: the nth latest before it.
BulkMove by_counter(size_t nth) {
  const auto counter_for = [=](const Specimen& specimen, size_t i) -> std::optional<Word> {
    for (size_t left = nth; i-- > 0;) {
      if (specimen.line(i).op == Op::Range && left-- == 0) return Word{specimen.line(i).name};
    }
    return std::nullopt;
  };
  const auto applies = [=](const Specimen& specimen, size_t i) {
    return specimen.draft().header.week > kDefaultWeek && is_replaceable(specimen, i) &&
           specimen.node(i)->is_scalar() && specimen.line(i).op != Op::Range &&
           counter_for(specimen, i);
  };
  const auto apply = [=](const Specimen& specimen, const Lines& lines) {
    Author author(specimen.draft());
    Replacements replacements;
    for (const size_t i : lines) {
      const DType dtype = specimen.node(i)->dtype;
      Word word = counter_for(specimen, i).value_or(Word{"0"});
      if (dtype != DType::I32)
        word =
            author.add(Op::Cast, {word, {.text = std::string(spelling(dtype)), .key = Key::Dtype}});
      replacements[specimen.line(i).name] = {word, std::exchange(author.lines, {})};
    }
    return replaced(specimen, std::move(replacements));
  };
  return {applies, apply};
}

// The other moves keep %out's op. Without this, a bug that needs no op would keep one by chance,
// and look like a new bug each time.
BulkMove out_by_zero() {
  const auto applies = [](const Specimen& specimen, size_t i) {
    return specimen.line(i).name == kOutName;
  };
  const auto apply = [](const Specimen& specimen, const Lines& lines) {
    Draft draft = specimen.draft();
    draft.lines[lines.front()] = {std::string(kOutName), Op::Const, {Word{"0"}}};
    return draft;
  };
  return {applies, apply};
}

// A loop becomes its first trip.
Draft unlooped(const Specimen& specimen, const Lines& ends) {
  Replacements replacements;
  for (const size_t i : ends) {
    const Line& end = specimen.line(i);
    replacements[end.name] = {end.words.front()};
    replacements[end.words.back().text] = {{"0"}};
  }
  return replaced(specimen, std::move(replacements));
}

// The lines that `root` uses, and itself, without the bodies of other calls.
std::vector<bool> lines_of_body(const Specimen& specimen, size_t root) {
  std::vector<bool> reached(root + 1);
  reached[root] = true;
  for (size_t i = root + 1; i-- > 0;) {
    if (!reached[i]) continue;
    const Line& line = specimen.line(i);
    auto words = std::span(line.words).subspan(line.op == Op::Call ? 1 : 0);
    for_each_word(words, [&](const Word& word) {
      if (word.is_name()) reached[specimen.line_of(word)] = true;
    });
  }
  return reached;
}

Replacement inlined(const Specimen& specimen, const Line& call, FreshNames& names) {
  if (!call.words.front().is_name()) return {call.words.front()};
  const std::vector<bool> body = lines_of_body(specimen, specimen.line_of(call.words.front()));
  std::map<std::string, Word> copies;
  Replacement result;
  for (size_t i = 0; i < body.size(); ++i) {
    if (!body[i]) continue;
    Line copy = specimen.line(i);
    if (copy.op == Op::Param) {
      result.word = copies[copy.name] = call.words[specimen.node(i)->attribute + 1];
      continue;
    }
    auto words = std::span(copy.words).subspan(copy.op == Op::Call ? 1 : 0);
    for_each_word(words, [&](Word& word) { word = word.is_name() ? copies[word.text] : word; });
    copy.name = names.next("%t");
    result.word = copies[specimen.line(i).name] = {copy.name};
    result.lines.push_back(std::move(copy));
  }
  return result;
}

Draft by_body(const Specimen& specimen, const Lines& calls) {
  FreshNames names(specimen.draft());
  Replacements replacements;
  for (const size_t i : calls) {
    replacements[specimen.line(i).name] = inlined(specimen, specimen.line(i), names);
  }
  return replaced(specimen, std::move(replacements));
}

auto is_a(Op op) {
  return [=](const Specimen& specimen, size_t i) {
    return specimen.line(i).op == op && specimen.line(i).name != kOutName;
  };
}

}  // namespace

const std::vector<BulkMove>& bulk_moves() {
  static const std::vector<BulkMove> moves{
      {[](const Specimen&, size_t) { return true; }, without},
      by_operand(0),
      {is_replaceable, by_value},
      by_operand(1),
      by_operand(2),
      {is_a(Op::End), unlooped},
      {is_a(Op::Call), by_body},
      by_stand_in(true),
      by_stand_in(false),
      by_counter(0),
      by_counter(1),
      out_by_zero(),
  };
  return moves;
}

// Makes one value the program's only output: as an assert, as %out, or in a buffer, whichever the
// program had.
bool focus_on(const Specimen& specimen, size_t line, const Offer& offer) {
  if (!specimen.is_value(line) || specimen.line(line).op == Op::Const) return false;
  const Program& program = specimen.program();
  const auto offer_with = [&](const std::vector<Line>& added, bool is_out) {
    Draft draft = cone_of(specimen.draft(), specimen.line(line).name);
    if (is_out) draft.lines.back().name = kOutName;
    draft.lines.insert(draft.lines.end(), added.begin(), added.end());
    return offer(std::move(draft));
  };
  const Word value{specimen.line(line).name};
  if (program.out != kNoNode && offer_with({}, true)) return true;
  if (!program.asserts.empty()) {
    Author author(specimen.draft());
    if (const std::optional<Tensor> expected = specimen.values({line}).front()) {
      author.assert_equal(value, *expected);
      if (offer_with(author.lines, false)) return true;
    }
  }
  if (program.buffers.empty()) return false;
  Author author(specimen.draft());
  author.store_in_new_buffer(value, *specimen.node(line));
  return offer_with(author.lines, false);
}

}  // namespace uir
