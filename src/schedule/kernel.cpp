#include "schedule/kernel.h"

#include <algorithm>
#include <array>

#include "ir/post_order.h"
#include "loops/nest/builder.h"

namespace uir::tiler {

int64_t saturating_product(int64_t a, int64_t b) {
  constexpr int64_t kMostWork = int64_t{1} << 60;
  return b != 0 && a > kMostWork / b ? kMostWork : a * b;
}

int64_t trips_of(const DimList& dims) {
  int64_t trips = 1;
  for (const Dim& dim : dims) trips = saturating_product(trips, dim.trips);
  return trips;
}

DimList without(DimList dims, const Dim& dim) {
  std::erase(dims, dim);
  return dims;
}

DimList joined(DimList outer, const DimList& inner) {
  outer.insert(outer.end(), inner.begin(), inner.end());
  return outer;
}

std::vector<NodeId> Kernel::roots() const {
  std::vector<NodeId> all;
  if (folds()) all = {initial, update};
  for (const Output& output : outputs) all.insert(all.end(), {output.offset, output.value});
  return all;
}

std::vector<NodeId> Kernel::body() const {
  if (folds()) return {update};
  std::vector<NodeId> values;
  for (const Output& output : outputs) values.push_back(output.value);
  return values;
}

NodeId template_read(Graph& graph, NodeId storage, const Linear& offset) {
  const NodeId at = [&] {
    const OriginScope scope(graph, graph.origin().derived());
    return build(graph, offset);
  }();
  return graph.make(Op::Read, graph[storage].dtype, {}, std::array{storage, at});
}

Dim template_dim(Graph& graph, int64_t trips, std::string name) {
  return {graph.range(graph.integer(trips)), trips, trips, std::move(name)};
}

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
        if (node.op != Op::Read) {
          replaced[id] = graph.rebuild(node, operands);
          return;
        }
        const Linear offset = linear_form(graph, operands[1]);
        replaced[id] = read ? read(operands[0], offset) : template_read(graph, operands[0], offset);
      });
  return copy_of(root);
}

Kernel slice(Graph& graph, Kernel kernel, const Dim& dim, const Dim& part, const Linear& start,
             const std::map<NodeId, Relocation>& relocations) {
  std::ranges::replace(kernel.kept, dim, part);
  Replacements replaced{{dim.counter, build(graph, start + Linear::atom(part.counter))}};
  if (kernel.folds()) replaced[kernel.accumulator] = kernel.accumulator;
  const auto relocated = [&](NodeId storage, const Linear& offset) {
    const auto moved = relocations.find(storage);
    if (moved == relocations.end()) return std::pair(storage, offset);
    return std::pair(moved->second.storage, offset - moved->second.start);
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
    const auto [storage, offset] =
        relocated(output.storage, linear_form(graph, copy(output.offset)));
    output = {storage, build(graph, offset), copy(output.value)};
  }
  return kernel;
}

}  // namespace uir::tiler
