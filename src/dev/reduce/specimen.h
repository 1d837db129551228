// The smallest failing program so far: its words, and what checking and running it tell of them.
#pragma once

#include <optional>
#include <unordered_map>

#include "dev/draft/draft.h"
#include "run/interpreter.h"

namespace uir {

// No run of a candidate takes more steps than this.
constexpr uint64_t kStepsWhileReducing = 100'000'000;

class Specimen {
 public:
  Specimen(Draft draft, Program program);

  const Draft& draft() const { return draft_; }
  const Program& program() const { return program_; }
  const Line& line(size_t i) const { return draft_.lines[i]; }
  size_t size() const { return draft_.lines.size(); }

  // Null for a statement that is only a list, or a word that is not a name.
  const Node* node(size_t i) const;
  const Node* node(const Word& word) const;
  size_t line_of(const Word& name) const { return lines_.at(name.text); }
  bool is_value(size_t i) const { return node(i) != nullptr && node(i)->is_value(); }

  // In a loop, the last trip's. Nothing for one that needs a param, or has a runtime error.
  std::vector<std::optional<Tensor>> values(const std::vector<size_t>& lines) const;

 private:
  Draft draft_;
  Program program_;
  std::unordered_map<std::string, size_t> lines_;
};

}  // namespace uir
