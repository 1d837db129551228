#include "onnx/last_bits.h"

#include <algorithm>
#include <array>
#include <map>

namespace uir::onnx {
namespace {

constexpr auto kRoundAnyway = std::to_array<std::string_view>(
    {"Conv", "Erf", "Exp", "Gemm", "MatMul", "Sigmoid", "Softmax", "Tanh"});
// A last bit of their input is only a last bit of their result. Any other operator may make more.
constexpr auto kPassItOn = std::to_array<std::string_view>(
    {"Add", "Concat", "Div", "Mul", "Relu", "Reshape", "Sub", "Transpose", "Where"});

bool has_graph(const proto::Node& node) {
  return std::ranges::any_of(node.attributes(), &proto::Attribute::has_graph);
}

}  // namespace

std::vector<bool> needs_last_bit(const Nodes& nodes, const std::vector<int>& order) {
  std::vector<bool> needs(nodes.size(), true);
  if (std::ranges::any_of(nodes, has_graph)) return needs;  // it may use any name
  std::map<std::string_view, bool> by_name;
  for (size_t n = order.size(); n-- > 0;) {
    const proto::Node& node = nodes[order[n]];
    needs[order[n]] = std::ranges::any_of(node.outputs(), [&](const std::string& name) {
      return !by_name.contains(name) || by_name[name];
    });
    const auto is_among = [&](const auto& ops) {
      return node.domain().empty() && std::ranges::count(ops, node.op()) != 0;
    };
    const bool of_inputs = is_among(kPassItOn) ? needs[order[n]] : !is_among(kRoundAnyway);
    for (const std::string& name : node.inputs()) by_name[name] |= of_inputs;
  }
  return needs;
}

}  // namespace uir::onnx
