#include "dev/draft/edits.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "lang/text/print.h"
#include "run/interpreter.h"

namespace uir {
namespace {

// Spells the part of `value` that starts at element `first` and has the axes from `axis` on.
Word spell_part(const Tensor& value, size_t axis, int64_t first, FreshNames& names,
                std::vector<Line>& lines) {
  if (axis == value.shape.size() && value.dtype == DType::I8) {
    lines.push_back(
        {names.next("%k"), Op::Cast, {{to_text(value[first])}, {.text = "i8", .key = Key::Dtype}}});
    return {lines.back().name};
  }
  if (axis == value.shape.size()) return {to_text(value[first])};
  const int64_t stride = element_count(Dims(value.shape).subspan(axis + 1));
  Line stack{.op = Op::Stack};
  for (int64_t i = 0; i < value.shape[axis]; ++i) {
    stack.words.push_back(spell_part(value, axis + 1, first + i * stride, names, lines));
  }
  stack.name = names.next("%k");
  lines.push_back(std::move(stack));
  return {lines.back().name};
}

bool uses_any(const Line& line, const Names& names) {
  bool found = false;
  for_each_word(line.words, [&](const Word& word) { found = found || names.contains(word.text); });
  return found;
}

}  // namespace

Names used_names(const Draft& draft) {
  Names used;
  for (const Line& line : draft.lines) {
    for_each_word(line.words, [&](const Word& word) {
      if (word.is_name()) used.insert(word.text);
    });
  }
  return used;
}

void sweep(Draft& draft, const Names& once_used) {
  absl::flat_hash_set<std::string> used;
  std::vector<Line> kept;
  for (auto line = draft.lines.rbegin(); line != draft.lines.rend(); ++line) {
    const bool is_output = line->op == Op::After || line->name == kOutName;
    if (!is_output && !used.contains(line->name) && once_used.contains(line->name)) continue;
    for_each_word(line->words, [&](const Word& word) {
      if (word.is_name()) used.insert(word.text);
    });
    kept.push_back(std::move(*line));
  }
  std::ranges::reverse(kept);
  draft.lines = std::move(kept);
}

Draft cone_of(Draft draft, const std::string& name) {
  absl::flat_hash_set<std::string> needed{name};
  for (auto line = draft.lines.rbegin(); line != draft.lines.rend(); ++line) {
    if (!needed.contains(line->name)) continue;
    for_each_word(line->words, [&](const Word& word) { needed.insert(word.text); });
  }
  std::erase_if(draft.lines, [&](const Line& line) { return !needed.contains(line.name); });
  return draft;
}

void remove(Draft& draft, Names doomed) {
  const Names once_used = used_names(draft);
  const auto is_doomed = [&](const Word& word) { return doomed.contains(word.text); };
  for (Line& line : draft.lines) {
    if (line.op == Op::End && line.words.size() > 1 && !is_doomed(line.words.back())) {
      std::erase_if(line.words, is_doomed);
      if (line.words.size() == 1) doomed.insert(line.name);
    }
    if (uses_any(line, doomed)) doomed.insert(line.name);
  }
  std::erase_if(draft.lines, [&](const Line& line) { return doomed.contains(line.name); });
  sweep(draft, once_used);
}

void replace(Draft& draft, std::map<std::string, Replacement> replacements) {
  Names once_used = used_names(draft);
  const auto redirect = [&](Word& word) {
    const auto found = word.is_name() ? replacements.find(word.text) : replacements.end();
    if (found != replacements.end()) word = found->second.word;
  };
  std::vector<Line> lines;
  for (Line& line : draft.lines) {
    const auto found = replacements.find(line.name);
    if (found == replacements.end()) {
      for_each_word(line.words, redirect);
      lines.push_back(std::move(line));
      continue;
    }
    redirect(found->second.word);
    for (Line& added : found->second.lines) {
      for_each_word(added.words, redirect);
      once_used.insert(added.name);
      lines.push_back(std::move(added));
    }
  }
  draft.lines = std::move(lines);
  sweep(draft, once_used);
}

FreshNames::FreshNames(const Draft& draft) {
  for (const Line& line : draft.lines) taken_.insert(line.name);
}

std::string FreshNames::next(std::string_view stem) {
  std::string name;
  do {
    name = std::string(stem) + std::to_string(number_++);
  } while (!taken_.insert(name).second);
  return name;
}

Replacement spell(const Tensor& value, FreshNames& names) {
  Replacement spelled;
  spelled.word = spell_part(value, 0, 0, names, spelled.lines);
  return spelled;
}

bool settle_asserts(Draft& draft, const Program& program, uint64_t max_steps) {
  std::vector<NodeId> watched;
  for (const NodeId id : program.asserts) {
    const NodeIds sides = program.graph[id].operands;
    watched.insert(watched.end(), sides.begin(), sides.end());
  }
  Interpreter interpreter(program, watched);
  const RunInputs inputs{.max_steps = max_steps};
  if (interpreter.check_asserts(inputs).kind != Verdict::Kind::Fails) return false;

  const Names once_used = used_names(draft);
  FreshNames names(draft);
  std::vector<Line> lines;
  size_t side = 0;
  for (Line line : draft.lines) {
    if (line.op == Op::Assert) {
      const Tensor found = interpreter.value_of(watched[side++], inputs);
      if (found != interpreter.value_of(watched[side++], inputs)) {
        Replacement expected = spell(found, names);
        lines.insert(lines.end(), expected.lines.begin(), expected.lines.end());
        line.words[1] = std::move(expected.word);
      }
    }
    lines.push_back(std::move(line));
  }
  draft.lines = std::move(lines);
  sweep(draft, once_used);
  return true;
}

}  // namespace uir
