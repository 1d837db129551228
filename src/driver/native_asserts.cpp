#include "driver/native_asserts.h"

#include <algorithm>

#include "driver/error_flag.h"
#include "driver/native_kernel.h"
#include "ir/copy.h"
#include "lang/placement/inline_calls.h"
#include "lang/placement/placement.h"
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

// Whether one execution shows each assert what it would see alone. It would not compute an argument
// that a body ignores, which is what a Hold is for.
bool one_kernel_is_faithful(const Program& original) {
  const Program program = inline_calls(copy_of(original), {.strict_arguments = true});
  for (NodeId id = 0; id < program.graph.size(); ++id) {
    if (program.graph[id].op == Op::Hold) return false;
  }
  const Placement placement(program.graph, program.header.dialect);
  const auto is_in_a_loop = [&](NodeId id) { return placement.loop_of(id) != kNoNode; };
  return !placement.has_forks() && std::ranges::none_of(program.asserts, is_in_a_loop);
}

Program storing_both_sides(const Program& original) {
  Program program = copy_of(original);
  const Graph& graph = program.graph;
  for (NodeId id : program.asserts) {
    program.graph.set_origin(graph[id].origin.derived("side"));
    for (NodeId side : graph[id].operands) store_in_new_buffer(program, side);
  }
  return program;
}

}  // namespace

std::optional<size_t> asserts_that_hold_natively(const Program& program, const RunInputs& inputs,
                                                 PassOptions options) {
  if (!is_worth_compiling(program) || !one_kernel_is_faithful(program)) return std::nullopt;
  options.render.fast_math = false;  // a verdict is always exact
  options.render.emit.profiles = false;
  options.render.schedule = nullptr;  // it is for the kernel without its asserts
  const Program checking = storing_both_sides(program);
  NativeKernel kernel(checking, options, inputs);
  if (!kernel.step()) return std::nullopt;
  const std::vector<Tensor> buffers = kernel.contents();
  size_t holding = 0;
  for (size_t left = program.buffers.size(); left < buffers.size(); left += 2, ++holding) {
    const auto equal = [dtype = buffers[left].dtype](uint32_t a, uint32_t b) {
      return numerically_equal(dtype, a, b);
    };
    if (!std::ranges::equal(buffers[left].bits, buffers[left + 1].bits, equal)) break;
  }
  return holding;
}

}  // namespace uir
