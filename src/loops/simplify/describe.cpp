#include "loops/simplify/describe.h"

#include <algorithm>

#include <fmt/core.h>

#include "lang/text/marks.h"
#include "lang/text/print.h"
#include "loops/simplify/facts.h"

namespace uir {
namespace {

constexpr int kUnnamedLevels = 3;
constexpr size_t kMostOperandsShown = 8;

std::string head_text(const Node& node) {
  if (node.op == Op::Read) return "load";
  if (node.op == Op::Hold) return "hold";
  std::string text(spelling(node.op));
  if (rule_op(node.op) == Op::Cast || node.op == Op::Bitcast) {
    text.append(":").append(spelling(node.dtype));
  }
  if (is_movement(node.op)) text.append(":").append(type_text(node.dtype, node.shape));
  return text;
}

std::string text_of(const Program& program, NodeId id, int depth, NodeIds closed) {
  const Node& node = program.graph[id];
  if (const std::optional<Scalar> value = constant_of(program.graph, id)) return to_text(*value);
  if (std::ranges::count(closed, id) > 0) depth = std::min(depth, 0);
  const bool is_leaf = node.op == Op::Param || node.op == Op::Range || is_storage(node.op);
  const bool has_name = node.origin.role == nullptr;
  if (is_leaf || (has_name && (depth <= 0 || node.op == Op::Read))) {
    return fmt::format("%{}", source_name(program, node.origin));
  }
  if (depth <= -kUnnamedLevels) return "...";
  std::string text = "(" + head_text(node);
  for (NodeId operand : node.operands.first(std::min(node.operands.size(), kMostOperandsShown))) {
    text.append(" ").append(text_of(program, operand, depth - 1, closed));
  }
  return text + (node.operands.size() > kMostOperandsShown ? " ...)" : ")");
}

}  // namespace

std::string name_text(const Program& program, NodeId id) { return text_of(program, id, 0, {}); }

std::string expression_text(const Program& program, NodeId id, int depth, NodeIds closed) {
  return text_of(program, id, depth, closed);
}

std::string place_text(const Program& program, Origin origin) {
  return fmt::format("{}: %{}", line_text(program.header, source_line(program, origin)),
                     source_name(program, origin));
}

}  // namespace uir
