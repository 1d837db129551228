#include "dev/reduce/specimen.h"

#include <utility>

namespace uir {

Specimen::Specimen(Draft draft, Program program)
    : draft_(std::move(draft)), program_(std::move(program)) {
  for (size_t i = 0; i < size(); ++i) lines_[line(i).name] = i;
}

const Node* Specimen::node(size_t i) const {
  const NodeId id = program_.node_of_statement[i];
  return id == kNoNode ? nullptr : &program_.graph[id];
}

const Node* Specimen::node(const Word& word) const {
  return word.is_name() ? node(line_of(word)) : nullptr;
}

std::vector<std::optional<Tensor>> Specimen::values(const std::vector<size_t>& lines) const {
  std::vector<NodeId> watched;
  watched.reserve(lines.size());
  for (const size_t i : lines) watched.push_back(program_.node_of_statement[i]);
  Interpreter interpreter(program_, watched);
  const auto value_of = [&](NodeId id) -> std::optional<Tensor> {
    try {
      return interpreter.value_of(id, {.max_steps = kStepsWhileReducing});
    } catch (const InvalidInput&) {
      return std::nullopt;
    } catch (const OutOfSteps&) {
      return std::nullopt;
    }
  };
  std::vector<std::optional<Tensor>> found;
  found.reserve(watched.size());
  for (const NodeId id : watched) found.push_back(value_of(id));
  return found;
}

}  // namespace uir
