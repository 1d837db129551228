#include "lang/check/kernel_form.h"

#include <map>

#include <fmt/core.h>

#include "ir/access.h"
#include "lang/placement/execution_order.h"
#include "lang/text/diagnostic.h"

namespace uir {
namespace {

bool is_kernel(Axis axis) { return axis == Axis::Global; }

bool can_host_do(const Node& node, bool is_in_device_loop) {
  if (node.op == Op::Range) return node.axis() == Axis::Device || node.axis() == Axis::Upcast;
  const bool is_index =
      node.dtype == DType::I32 && node.is_scalar() && (node.op == Op::Add || node.op == Op::Mul);
  return node.op == Op::Const || node.op == Op::End || is_memory(node.op) ||
         (is_index && is_in_device_loop);
}

std::string described(const Node& node) {
  if (node.op != Op::Range) return fmt::format("this {}", spelling(node.op));
  return node.axis() == Axis::Thread ? "this thread loop" : "this plain loop";
}

}  // namespace

void require_kernel_form(const Program& program) {
  const Graph& graph = program.graph;
  const Placement placement(graph, program.header.dialect);
  const auto refuse = [&](NodeId id, std::string message, std::string_view help,
                          std::vector<Note> notes = {}) {
    throw InvalidProgram(
        program.source,
        {{graph[id].origin.statement, rule::kKernelForm, std::move(message),
          fmt::format("{}`render --target=cuda` takes any program", help), std::move(notes)}});
  };
  std::map<NodeId, NodeId> kernel_of;  // by alloc
  for (const NodeId id : execution_order(graph, placement, final_versions(program))) {
    const NodeId loop = placement.loop_of(id);
    const NodeId kernel = placement.around(loop, is_kernel);
    const bool is_on_device =
        placement.around(loop, [](Axis axis) { return axis == Axis::Device; }) != kNoNode;
    if (kernel == kNoNode && !can_host_do(graph[id], is_on_device)) {
      refuse(id,
             fmt::format("{} is outside every kernel, and the host only launches kernels",
                         described(graph[id])),
             graph[id].is_value() && graph[id].op != Op::Range
                 ? "a value is in a kernel only if it depends on one of its counters; "
                 : "");
    }
    for (const Access& access : accesses_of(graph, id)) {
      const NodeId storage = placement.storage_of(access.memory);
      const NodeId first = kernel_of.emplace(storage, kernel).first->second;
      if (graph[storage].op != Op::Alloc || first == kernel) continue;
      refuse(storage, "two kernels use this alloc, but an alloc is the shared memory of one",
             "pass data between kernels in a buffer; ",
             {{graph[first].origin.statement, "one kernel"},
              {graph[kernel].origin.statement, "the other"}});
    }
  }
}

}  // namespace uir
