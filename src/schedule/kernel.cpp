#include "schedule/kernel.h"

#include <algorithm>
#include <array>

#include "ir/post_order.h"
#include "loops/nest/builder.h"

namespace uir::tiler {
namespace {

constexpr int64_t kMostWork = int64_t{1} << 60;

}  // namespace

int64_t saturating_product(int64_t a, int64_t b) {
  return b != 0 && a > kMostWork / b ? kMostWork : a * b;
}

int64_t trips_of(const Loops& loops) {
  int64_t trips = 1;
  for (const Dim& dim : loops) trips = saturating_product(trips, dim.trips);
  return trips;
}

Loops without(Loops loops, const Dim& dim) {
  std::erase(loops, dim);
  return loops;
}

Loops joined(Loops outer, const Loops& inner) {
  outer.insert(outer.end(), inner.begin(), inner.end());
  return outer;
}

Linear position_in(const Loops& loops) {
  Linear position;
  for (const Dim& dim : loops) position = position * dim.trips + Linear::atom(dim.counter);
  return position;
}

int64_t Kernel::work() const { return trips_of(joined(kept, folded)); }

std::vector<NodeId> Kernel::roots() const {
  std::vector<NodeId> all;
  if (folds()) all = {initial, update};
  for (const Output& output : outputs) all.insert(all.end(), {output.offset, output.value});
  return all;
}

NodeId template_read(Graph& graph, NodeId storage, NodeId offset) {
  return graph.make(Op::Read, graph[storage].dtype, {}, std::array{storage, offset});
}

Dim template_dim(Graph& graph, int64_t trips) { return {graph.range(graph.integer(trips)), trips}; }

NodeId substitute(Graph& graph, NodeId first_node, NodeId root, Replacements& replaced,
                  const MakeRead& read) {
  const auto copy_of = [&](NodeId id) {
    const auto copy = replaced.find(id);
    return copy == replaced.end() ? id : copy->second;
  };
  post_order(
      graph, root,
      [&](NodeId id) {
        return id < first_node || graph[id].op == Op::Range || is_storage(graph[id].op) ||
               replaced.contains(id);
      },
      [&](NodeId id) {
        const Node& node = graph[id];
        const OriginScope scope(graph, node.origin);
        std::vector<NodeId> operands;
        for (NodeId operand : node.operands) operands.push_back(copy_of(operand));
        replaced[id] = node.op == Op::Read ? read(operands[0], linear_form(graph, operands[1]))
                                           : graph.rebuild(node, operands);
      });
  return copy_of(root);
}

Kernel slice(Graph& graph, Kernel kernel, Dim dim, const Linear& start, int64_t trips,
             const std::map<NodeId, Relocation>& relocations) {
  const Dim part = template_dim(graph, trips);
  for (Loops* loops : {&kernel.kept, &kernel.folded}) {
    std::ranges::replace(*loops, dim, part);
    if (trips == 1) std::erase(*loops, part);
  }
  Replacements replaced{
      {dim.counter, build(graph, trips == 1 ? start : start + Linear::atom(part.counter))}};
  if (kernel.folds()) replaced[kernel.accumulator] = kernel.accumulator;

  const auto relocated = [&](NodeId storage, const Linear& offset) {
    const auto moved = relocations.find(storage);
    const OriginScope scope(graph, graph.origin().derived());
    if (moved == relocations.end()) return std::pair(storage, build(graph, offset));
    return std::pair(moved->second.storage, build(graph, offset - moved->second.start));
  };
  const auto copy = [&](NodeId root) {
    return substitute(graph, kernel.first_node, root, replaced,
                      [&](NodeId storage, const Linear& offset) {
                        const auto [new_storage, new_offset] = relocated(storage, offset);
                        return template_read(graph, new_storage, new_offset);
                      });
  };
  if (kernel.folds()) {
    kernel.initial = copy(kernel.initial);
    kernel.update = copy(kernel.update);
  }
  for (Output& output : kernel.outputs) {
    std::tie(output.storage, output.offset) =
        relocated(output.storage, linear_form(graph, copy(output.offset)));
    output.value = copy(output.value);
  }
  return kernel;
}

}  // namespace uir::tiler
