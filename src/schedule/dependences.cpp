#include "schedule/dependences.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "ir/post_order.h"
#include "loops/nest/nest.h"

namespace uir::tiler {

Dependences::Dependences(const Graph& graph, const Kernel& kernel)
    : graph_(graph), kernel_(kernel) {
  uint64_t bit = 1;
  for (const Dim& dim : kernel.dims()) {
    masks_[dim.counter] = bit;
    bit <<= 1;
  }
  if (kernel.folds()) masks_[kernel.accumulator] = kAccumulator;
  for (NodeId id : nodes_under(graph, kernel, kernel.roots())) {
    uint64_t mask = mask_of(id);
    for (NodeId operand : graph[id].operands) mask |= mask_of(operand);
    masks_[id] = mask;
  }
}

uint64_t Dependences::mask_of(NodeId id) const {
  const auto mask = masks_.find(id);
  return mask == masks_.end() ? 0 : mask->second;
}

std::optional<int64_t> Dependences::stride(NodeId offset, const Dim& dim) const {
  const Linear form = linear_form(graph_, offset);
  const bool is_irregular =
      std::ranges::any_of(form.without(dim.counter).terms,
                          [&](const Linear::Term& term) { return depends(term.atom, dim); });
  return is_irregular ? std::nullopt : std::optional(form.scale_of(dim.counter));
}

bool Dependences::is_easy(NodeId read, const Dim& dim) const {
  return !depends(read, dim) || stride(offset_of(graph_[read]), dim) == 1;
}

bool Dependences::are_easy(NodeIds roots, const Dim& dim) const {
  return std::ranges::all_of(reads_under(graph_, kernel_, roots),
                             [&](NodeId read) { return is_easy(read, dim); });
}

bool Dependences::are_outputs_contiguous(const Dim& dim) const {
  return std::ranges::all_of(kernel_.outputs,
                             [&](const Output& output) { return stride(output.offset, dim) == 1; });
}

std::optional<Dim> Dependences::contiguous_dim() const {
  std::optional<Dim> longest;
  for (const Dim& dim : kernel_.kept) {
    if (are_outputs_contiguous(dim) && (!longest || dim.trips > longest->trips)) longest = dim;
  }
  return longest;
}

std::vector<NodeId> Dependences::operands(const std::function<bool(NodeId)>& whole) const {
  const std::vector<NodeId> body = kernel_.body();
  std::set<NodeId> reached(body.begin(), body.end());
  // The emitter may fuse these into a sum. It must find them in every copy of that sum.
  std::set<NodeId> addends;
  std::vector<NodeId> found;
  const std::vector<NodeId> nodes = nodes_under(graph_, kernel_, body);
  for (auto id = nodes.rbegin(); id != nodes.rend(); ++id) {
    const Node& node = graph_[*id];
    if (!reached.contains(*id) || is_fixed(*id)) continue;
    const bool is_fused = node.op == Op::Mul && addends.contains(*id);
    if (!uses_accumulator(*id) && node.is_scalar() &&
        (is_input(node) || (!is_fused && whole(*id)))) {
      found.push_back(*id);
      continue;
    }
    reached.insert(node.operands.begin(), node.operands.end());
    if (is_fused || (node.op == Op::Add && node.dtype == DType::F32 && !uses_accumulator(*id)))
      addends.insert(node.operands.begin(), node.operands.end());
  }
  std::ranges::reverse(found);
  return found;
}

bool Dependences::is_unordered(bool fast_math) const {
  const Node& update = graph_[kernel_.update];
  const bool is_exact =
      update.dtype == DType::I32 && (update.op == Op::Add || update.op == Op::Mul);
  const bool may_round = update.dtype == DType::F32 && update.op == Op::Add && fast_math;
  if (update.dtype == DType::Bool || (update.op != Op::Max && !is_exact && !may_round))
    return false;
  const auto uses = [&](NodeId operand) { return uses_accumulator(operand); };
  return std::ranges::count(update.operands, kernel_.accumulator) == 1 &&
         std::ranges::count_if(update.operands, uses) == 1;
}

std::vector<NodeId> nodes_under(const Graph& graph, const Kernel& kernel, NodeIds roots) {
  std::vector<NodeId> nodes;
  absl::flat_hash_set<NodeId> seen{kernel.accumulator};
  for (NodeId root : roots) {
    post_order(
        graph, root, [&](NodeId id) { return id < kernel.first_node || seen.contains(id); },
        [&](NodeId id) {
          seen.insert(id);
          nodes.push_back(id);
        });
  }
  return nodes;
}

std::vector<NodeId> reads_under(const Graph& graph, const Kernel& kernel, NodeIds roots) {
  std::vector<NodeId> reads = nodes_under(graph, kernel, roots);
  std::erase_if(reads, [&](NodeId id) { return graph[id].op != Op::Read; });
  return reads;
}

std::set<NodeId> storage_read_by(const Graph& graph, const Kernel& kernel) {
  std::set<NodeId> storage;
  for (NodeId id : reads_under(graph, kernel, kernel.roots()))
    storage.insert(storage_of(graph[id]));
  return storage;
}

bool are_constant(const Graph& graph, const Kernel& kernel, NodeIds values) {
  const DimList dims = kernel.dims();
  const auto is_known = [&](NodeId id) {
    const Node& node = graph[id];
    if (is_storage(node.op)) return kernel.constants.contains(id);
    if (node.op == Op::Range) return std::ranges::count(dims, id, &Dim::counter) != 0;
    return node.op == Op::Const || (id >= kernel.first_node && id != kernel.accumulator);
  };
  const std::vector<NodeId> nodes = nodes_under(graph, kernel, values);
  return !reads_under(graph, kernel, values).empty() && std::ranges::all_of(values, is_known) &&
         std::ranges::all_of(
             nodes, [&](NodeId id) { return std::ranges::all_of(graph[id].operands, is_known); });
}

std::vector<NodeId> inputs_of(const Graph& graph, const Kernel& kernel) {
  std::vector<NodeId> inputs;
  absl::flat_hash_set<NodeId> seen{kernel.accumulator};
  const auto is_done = [&](NodeId id) {
    if (id < kernel.first_node || seen.contains(id)) return true;
    if (!is_input(graph[id])) return false;
    seen.insert(id);
    inputs.push_back(id);
    return true;
  };
  for (NodeId root : kernel.body())
    post_order(graph, root, is_done, [&](NodeId id) { seen.insert(id); });
  return inputs;
}

bool can_repeat(const Graph& graph, Kernels kernels) {
  std::set<NodeId> read;
  for (const Kernel& kernel : kernels) {
    read.merge(storage_read_by(graph, kernel));
    for (const Output& output : kernel.outputs) {
      if (read.contains(output.storage)) return false;
    }
  }
  return true;
}

}  // namespace uir::tiler
