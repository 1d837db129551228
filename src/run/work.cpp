#include "run/work.h"

#include <algorithm>
#include <map>

#include "ir/access.h"
#include "ir/copy.h"
#include "lang/placement/execution_order.h"
#include "lang/placement/inline_calls.h"
#include "lang/placement/placement.h"

namespace uir {
namespace {

double flops_of(const Graph& graph, const Node& node) {
  if (node.dtype != DType::F32) return 0;
  if (node.op == Op::Reduce) return static_cast<double>(graph[node.operands[0]].size());
  const bool is_arithmetic = node.op == Op::Add || node.op == Op::Mul || node.op == Op::Max ||
                             node.op == Op::Recip || is_math(node.op);
  return is_arithmetic ? static_cast<double>(node.size()) : 0;
}

}  // namespace

std::optional<Work> work_of(const Program& program) {
  const Program inlined = inline_calls(copy_of(program));
  const Graph& graph = inlined.graph;
  const Placement placement(graph, inlined.header.dialect);

  Work work;
  std::map<std::pair<NodeId, bool>, double> elements_moved;
  std::vector<double> repeats{1};  // of each loop that the walk is in
  for (NodeId id : execution_order(graph, placement, final_versions(inlined))) {
    const Node& node = graph[id];
    if (node.op == Op::Range) {
      const std::optional<int64_t> trips = graph.integer_value(node.operands[0]);
      if (!trips) return std::nullopt;
      repeats.push_back(repeats.back() * static_cast<double>(std::max<int64_t>(*trips, 0)));
    } else if (node.op == Op::End) {
      repeats.pop_back();
    }
    for (const Access& access : accesses_of(graph, id)) {
      elements_moved[{placement.storage_of(access.memory), access.writes}] +=
          repeats.back() * static_cast<double>(access.width);
    }
    work.flops += repeats.back() * flops_of(graph, node);
  }
  for (const auto& [access, elements] : elements_moved) {
    const Node& storage = graph[access.first];
    if (storage.op != Op::Buffer) continue;
    work.bytes += std::min(elements, static_cast<double>(storage.size())) *
                  static_cast<double>(bytes_of(storage.dtype));
  }
  return work;
}

}  // namespace uir
