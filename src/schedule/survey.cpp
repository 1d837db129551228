#include "schedule/survey.h"

#include <algorithm>
#include <set>

#include "ir/post_order.h"

namespace uir::tiler {

Survey::Survey(const Graph& graph, const Kernel& kernel) : graph_(graph), kernel_(kernel) {
  uint64_t bit = 1;
  for (const Dim& dim : joined(kernel.kept, kernel.folded)) {
    masks_[dim.counter] = bit;
    bit <<= 1;
  }
  if (kernel.folds()) masks_[kernel.accumulator] = kAccumulator;
  for (NodeId id : nodes_under(kernel.roots())) {
    for (NodeId operand : graph[id].operands) masks_[id] |= mask_of(operand);
  }
}

uint64_t Survey::mask_of(NodeId id) const {
  const auto mask = masks_.find(id);
  return mask == masks_.end() ? 0 : mask->second;
}

std::optional<int64_t> Survey::stride(NodeId offset, const Dim& dim) const {
  const Linear form = linear_form(graph_, offset);
  const bool is_irregular =
      std::ranges::any_of(form.without(dim.counter).terms,
                          [&](const Linear::Term& term) { return depends(term.atom, dim); });
  return is_irregular ? std::nullopt : std::optional(form.scale_of(dim.counter));
}

bool Survey::is_easy(NodeId read, const Dim& dim) const {
  return !depends(read, dim) || stride(offset_of(graph_[read]), dim) == 1;
}

std::optional<Dim> Survey::contiguous_dim() const {
  for (const Dim& dim : kernel_.kept) {
    const auto is_contiguous = [&](const Output& output) {
      return stride(output.offset, dim) == 1;
    };
    if (std::ranges::all_of(kernel_.outputs, is_contiguous)) return dim;
  }
  return std::nullopt;
}

std::vector<NodeId> Survey::nodes_under(NodeIds roots) const {
  std::set<NodeId> nodes;
  for (NodeId root : roots) {
    post_order(
        graph_, root,
        [&](NodeId id) {
          return id < kernel_.first_node || id == kernel_.accumulator || nodes.contains(id);
        },
        [&](NodeId id) { nodes.insert(id); });
  }
  return {nodes.begin(), nodes.end()};
}

std::vector<NodeId> Survey::reads_under(NodeIds roots) const {
  std::vector<NodeId> reads = nodes_under(roots);
  std::erase_if(reads, [&](NodeId id) { return graph_[id].op != Op::Read; });
  return reads;
}

std::vector<NodeId> Survey::operands(const std::function<bool(NodeId)>& whole) const {
  std::vector<NodeId> found;
  std::set<NodeId, std::greater<>> reached{kernel_.update};
  // Operands have lower ids, so they join the set ahead of this loop.
  for (NodeId id : reached) {
    const Node& node = graph_[id];
    if (id == kernel_.accumulator || mask_of(id) == 0) continue;
    if (!uses_accumulator(id) && node.is_scalar() && (node.op == Op::Read || whole(id))) {
      found.push_back(id);
    } else {
      reached.insert(node.operands.begin(), node.operands.end());
    }
  }
  return found;
}

bool can_repeat(const Graph& graph, std::span<const Kernel> kernels) {
  std::set<NodeId> read;
  for (const Kernel& kernel : kernels) {
    for (NodeId id : Survey(graph, kernel).reads_under(kernel.roots()))
      read.insert(storage_of(graph[id]));
    for (const Output& output : kernel.outputs) {
      if (read.contains(output.storage)) return false;
    }
  }
  return true;
}

}  // namespace uir::tiler
