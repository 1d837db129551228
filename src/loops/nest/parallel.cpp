#include "loops/nest/parallel.h"

#include "loops/nest/builder.h"

namespace uir {
namespace {

Block clearing(Nest& nest, NodeId owner) {
  Graph& graph = nest.program.graph;
  Builder builder(nest);
  std::erase_if(nest.private_allocs, [&](const auto& entry) {
    const NodeId alloc = entry.first;
    if (entry.second != owner) return false;
    const OriginScope scope(graph, graph[alloc].origin.derived());
    const NodeId zero = graph.constant({graph[alloc].dtype, 0});
    builder.loop(graph[alloc].size(), "clear", [&](NodeId at) { builder.write(alloc, at, zero); });
    return true;
  });
  return std::move(builder).finish();
}

void make_plain(Nest& nest, Block& block, const std::function<bool(const Statement&)>& is_chosen,
                bool is_in_chosen) {
  Graph& graph = nest.program.graph;
  for (Statement& loop : block) {
    if (graph[loop.node].op != Op::Range) continue;
    const Axis axis = graph[loop.node].axis();
    const bool chooses = is_chosen(loop);
    make_plain(nest, loop.body, is_chosen, is_in_chosen || chooses);
    if (!chooses && (!is_in_chosen || axis == Axis::Upcast)) continue;
    graph.set_axis(loop.node, Axis::Loop);
    if (!owns_allocs(axis)) continue;
    const Block clears = clearing(nest, loop.node);
    loop.body.insert(loop.body.begin(), clears.begin(), clears.end());
  }
}

void mark_gpu_statements(const Graph& graph, const Block& block, bool is_inside,
                         std::vector<bool>& marked) {
  for (const Statement& statement : block) {
    marked[statement.node] = is_inside || is_gpu_loop(graph, statement.node);
    mark_gpu_statements(graph, statement.body, marked[statement.node], marked);
  }
}

}  // namespace

void make_plain(Nest& nest, const std::function<bool(const Statement&)>& is_chosen) {
  make_plain(nest, nest.body, is_chosen, false);
}

std::vector<bool> find_gpu_statements(const Nest& nest) {
  std::vector<bool> marked(nest.program.graph.size());
  mark_gpu_statements(nest.program.graph, nest.body, false, marked);
  return marked;
}

std::vector<bool> parts_of_offsets(const Graph& graph, NodeIds offsets) {
  std::vector<bool> marked(graph.size());
  for (NodeId id : offsets) marked[id] = true;
  for (NodeId id = offsets.empty() ? 0 : graph.size(); id-- > 0;) {
    const Node& node = graph[id];
    const bool is_opaque = node.op == Op::Load || node.op == Op::Read || node.dtype == DType::F32;
    if (node.op != Op::View && (is_opaque || !node.is_value())) marked[id] = false;
    for (NodeId operand : marked[id] ? node.operands : NodeIds()) marked[operand] = true;
  }
  return marked;
}

}  // namespace uir
