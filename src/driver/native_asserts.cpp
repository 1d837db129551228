#include "driver/native_asserts.h"

#include <algorithm>

#include <fmt/core.h>

#include "driver/hazards.h"
#include "ir/copy.h"
#include "lang/placement/execution_order.h"
#include "lang/placement/inline_calls.h"
#include "lang/placement/placement.h"
#include "run/native/native_run.h"
#include "run/tensor_ops.h"

namespace uir {
namespace {

// Each assert costs the kernel two parameters, and its operands their full size.
constexpr size_t kMostAsserts = 60;
constexpr int64_t kMostElements = int64_t{1} << 27;

bool is_worth_compiling(const Program& program) {
  int64_t elements = 0;
  for (NodeId id : program.asserts) elements += program.graph[program.graph[id].operands[0]].size();
  return !program.asserts.empty() && program.asserts.size() <= kMostAsserts &&
         elements <= kMostElements && program.header.has_loops() && may_use_loops(program.graph);
}

// Whether one execution, which cannot notice an error, shows each assert what it would see alone.
bool one_kernel_is_faithful(const Program& original) {
  const Program program = inline_calls(copy_of(original), {.strict_arguments = true});
  const Placement placement(program.graph, program.header.dialect);
  std::vector<NodeId> roots = final_versions(program);
  roots.insert(roots.end(), program.asserts.begin(), program.asserts.end());
  const auto is_in_a_loop = [&](NodeId id) { return placement.loop_of(id) != kNoNode; };
  return !placement.has_forks() && std::ranges::none_of(program.asserts, is_in_a_loop) &&
         !first_hazard(program, roots);
}

void store_in_new_buffer(Program& program, NodeId value, const std::string& slot) {
  Graph& graph = program.graph;
  const DType dtype = graph[value].dtype;
  const Shape flat{graph[value].size()};
  const NodeId buffer = graph.buffer(dtype, flat[0], {.slot = slot});
  const NodeId elements = graph.reshape(value, flat);
  const NodeId store = graph.make(Op::Store, DType::Void, {}, std::array{buffer, elements});
  graph.make(Op::After, dtype, flat, std::array{buffer, store});
  program.buffers.push_back(buffer);
}

Program storing_both_sides(const Program& original) {
  Program program = copy_of(original);
  const Graph& graph = program.graph;
  const std::string last_slot =
      program.buffers.empty() ? "" : graph.buffer(graph[program.buffers.back()]).slot;
  for (NodeId id : program.asserts) {
    program.graph.set_origin(graph[id].origin.derived("side"));
    for (NodeId side : graph[id].operands) {
      store_in_new_buffer(program, side, fmt::format("1{}{}", last_slot, program.buffers.size()));
    }
  }
  return program;
}

}  // namespace

std::optional<bool> asserts_hold_natively(const Program& program, const RunInputs& inputs,
                                          NativeOptions options) {
  if (!is_worth_compiling(program) || !one_kernel_is_faithful(program)) return std::nullopt;
  options.render.tile.fast_math = options.render.emit.fast_math =
      false;  // a verdict is always exact
  const Program checking = storing_both_sides(program);
  const std::vector<Tensor> buffers =
      final_buffers(compile(copy_of(checking), options), checking, inputs);
  for (size_t left = program.buffers.size(); left < buffers.size(); left += 2) {
    const auto equal = [dtype = buffers[left].dtype](uint32_t a, uint32_t b) {
      return numerically_equal(dtype, a, b);
    };
    if (!std::ranges::equal(buffers[left].bits, buffers[left + 1].bits, equal)) return false;
  }
  return true;
}

}  // namespace uir
