#include "run/explain.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/core.h>

#include "lang/text/print.h"

namespace uir {
namespace {

constexpr int64_t kShownElements = 36;
constexpr NodeId kNodesSearched = 256;
constexpr size_t kShownCallsAtEachEnd = 5;

// %x, or nothing for a literal and for a node that sugar made.
std::string reference(const Program& program, NodeId id) {
  const Node& node = program.graph[id];
  const std::string_view name = source_name(program, node.origin);
  if (node.op == Op::Const || node.origin.role != nullptr || name.empty()) return "";
  return fmt::format("%{}", name);
}

// "%x = 7", or just the value where there is no name.
std::string binding(const Program& program, NodeId id, const std::string& value) {
  const std::string name = reference(program, id);
  return name.empty() ? value : fmt::format("{} = {}", name, value);
}

std::string_view fault_of(Op op, Scalar operand) {
  if (op == Op::Shl) return "the shift count is outside 0..31";
  if (op != Op::Cast) return "division by zero";
  return std::isnan(operand.as_f32()) ? "NaN has no i32 value" : "the value does not fit in i32";
}

// Whether an arm of a `where` is computed from this node. A run can meet many errors, so it looks
// only a short way.
bool goes_to_an_arm(const Graph& graph, NodeId first) {
  std::vector<bool> is_derived{true};
  const auto derived = [&](NodeId id) { return id >= first && is_derived[id - first]; };
  for (NodeId id = first + 1; id < graph.size() && id - first < kNodesSearched; ++id) {
    const Node& node = graph[id];
    const NodeIds few = node.operands.first(std::min<size_t>(node.operands.size(), 3));
    if (node.op == Op::Where && std::ranges::any_of(few.subspan(1), derived)) return true;
    is_derived.push_back(node.is_value() && std::ranges::any_of(few, derived));
  }
  return false;
}

std::string distance_text(Scalar a, Scalar b) {
  if (a.dtype != DType::F32 || std::isnan(a.as_f32()) || std::isnan(b.as_f32())) return "";
  const int64_t ulps = ulps_between(a.as_f32(), b.as_f32());
  return fmt::format("{} ulp{} apart", ulps, ulps == 1 ? "" : "s");
}

}  // namespace

std::string explain_bad_element(const Program& program, const Node& node, const BadElement& bad) {
  std::string text = fmt::format("{} in `{}`", fault_of(node.op, bad.a), spelling(node.op));
  if (!node.is_scalar()) text += " at element " + position_text(node.shape, bad.element);
  text += ", of " + binding(program, node.operands[0], to_text(bad.a));
  if (node.operands.size() > 1) text += " by " + binding(program, node.operands[1], to_text(bad.b));
  return text;
}

std::string explain_bad_index(const Program& program, NodeId id, size_t axis, int64_t index) {
  const Node& node = program.graph[id];
  const Node& indexed = program.graph[node.operands[0]];
  const std::string name = reference(program, node.operands[0]);
  const NodeId position = node.operands[axis + 1];
  std::string text =
      fmt::format("the index {} is outside 0..{}, axis {} of {}{}{}",
                  binding(program, position, std::to_string(index)), indexed.shape[axis] - 1, axis,
                  name, name.empty() ? "" : ": ", type_text(indexed.dtype, indexed.shape));
  const std::string counter = reference(program, position);
  if (counter.empty() || !goes_to_an_arm(program.graph, id)) return text;
  return text + fmt::format(
                    "\nhelp: a `where` computes both arms, so clamp it: `max {} 0`, and then `mod` "
                    "of that by {}",
                    counter, indexed.shape[axis]);
}

std::string explain_unbound_param(const Node& param) {
  return fmt::format("param {} has no value, since it is reached outside any call",
                     param.attribute);
}

std::string counters_text(std::span<const Trip::Counter> counters) {
  std::string text;
  for (const Trip::Counter& counter : counters) {
    text += fmt::format("{}%{} = {}", text.empty() ? "" : ", ", counter.name, counter.value);
  }
  return text;
}

std::string explain_context(const Program& program, const Node& node,
                            std::span<const Trip::Counter> counters) {
  std::string text;
  if (!counters.empty()) text += "\non the trip with " + counters_text(counters);

  std::vector<Origin> calls;
  for (CallId call = node.origin.call; call != kNoCall; call = calls.back().call) {
    calls.push_back(program.graph.call_site(call));
  }
  for (size_t i = 0; i < calls.size(); ++i) {
    if (i == kShownCallsAtEachEnd && calls.size() > 2 * kShownCallsAtEachEnd + 1) {
      text += fmt::format("\nin {} more calls", calls.size() - 2 * kShownCallsAtEachEnd);
      i = calls.size() - kShownCallsAtEachEnd;
    }
    text += fmt::format("\nin the call %{} on line {}", source_name(program, calls[i]),
                        source_line(program, calls[i]));
  }
  return text;
}

std::string explain_difference(const Program& program, const Node& assertion,
                               const Difference& difference, std::span<const Tensor> values) {
  std::string text;
  for (size_t side = 0; side < values.size(); ++side) {
    text += fmt::format(
        "  {} {}\n", side == 0 ? "left: " : "right:",
        binding(program, assertion.operands[side], to_text(values[side], kShownElements)));
  }
  const Node& left = program.graph[assertion.operands[0]];
  const std::string distance = distance_text(difference.a, difference.b);
  if (left.is_scalar()) return distance.empty() ? text : fmt::format("{}  {}\n", text, distance);
  return text + fmt::format("  {} of {} elements differ{}, first at {}: {} and {}{}{}\n",
                            difference.count, left.size(), difference.count == 1 ? "s" : "",
                            position_text(left.shape, difference.element), to_text(difference.a),
                            to_text(difference.b), distance.empty() ? "" : ", ", distance);
}

}  // namespace uir
