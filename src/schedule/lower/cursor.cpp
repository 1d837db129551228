#include "schedule/lower/cursor.h"

#include <utility>

#include <fmt/core.h>

#include "ir/limits.h"

namespace uir::tiler {

Cursor::Cursor(const Site& its_site, const Kernel& its_kernel, const LoopPlan& its_plan)
    : site(its_site), kernel(its_kernel), plan(its_plan), of_loop_(plan.loops.size()) {
  for (const Dim& dim : plan.dims) of_dim_.push_back({{}, dim.trips});
}

void Cursor::in_block(size_t dim, IndexBlock block, const Body& body) {
  std::swap(of_dim_[dim], block);
  body();
  of_dim_[dim] = std::move(block);
}

void Cursor::in_loop(size_t i, const Repeat& repeat, const Body& body) {
  const Loop& loop = plan.loops[i];
  IndexBlock range = of_dim_[loop.dim];
  if (!loop.may_reach_back) range.done_before = 0;
  // Another copy of a single innermost loop costs little, and keeps the other blocks aligned.
  const bool is_next_to_last = i + 2 == plan.loops.size() && plan.loops.back().dim == loop.dim;
  in_blocks(site.graph(), range, {loop.step, loop.tail == Tail::Overlap, !is_next_to_last}, repeat,
            [&](const IndexBlock& block) {
              of_loop_[i] = block;
              in_block(loop.dim, block, body);
            });
}

void Cursor::in_loop(size_t i, Axis axis, bool with_padding, const Body& body) {
  const Loop& loop = plan.loops[i];
  const int64_t padding = plan.padding[loop.dim];
  const bool pads = with_padding && i == plan.next_loop(loop.dim, plan.accumulators.back());
  IndexBlock range = of_dim_[loop.dim];
  if (pads) range.extent = rounded_up(range.extent, padding);
  // Lanes that a tail has cut short would not fill their vector.
  if (axis == Axis::Upcast && i + 1 == plan.loops.size() && range.extent < loop.full_extent)
    axis = Axis::Loop;
  const Repeat repeat = [&](int64_t trips, const auto& fill) {
    site.builder.loop(trips, as_role(loop.name), fill, axis);
  };
  in_block(loop.dim, range, [&] { in_loop(i, repeat, body); });
}

void Cursor::bind_counters(Replacements& known) const {
  for (size_t dim = 0; dim < plan.dims.size(); ++dim)
    known[plan.dims[dim].counter] = build(site.graph(), of_dim_[dim].start);
  if (plan.thread_trip != kNoNode) known[plan.thread_trip] = build(site.graph(), of_loop_[0].trip);
}

NodeId Cursor::value(NodeId expression, Replacements known) const {
  Graph& graph = site.graph();
  bind_counters(known);
  return substitute(graph, kernel.first_node, expression, known,
                    [&](NodeId storage, const Linear& at) {
                      const OriginScope scope(graph, graph.origin().derived());
                      return read(storage, at);
                    });
}

NodeId Cursor::specialized(NodeId expression, Replacements known) const {
  bind_counters(known);
  return substitute(site.graph(), kernel.first_node, expression, known);
}

void Cursor::write_outputs(const Replacements& known) const {
  std::vector<NodeId> values;
  for (const Output& output : kernel.outputs) values.push_back(value(output.value, known));
  for (size_t i = 0; i < values.size(); ++i) {
    const Output& output = kernel.outputs[i];
    write(output.storage, linear_form(site.graph(), value(output.offset)), values[i]);
  }
}

NodeId Cursor::alloc(DType dtype, const Shape& extents, const char* role, StatementId line) const {
  const int64_t size = element_count(extents);
  if (size <= limits::kStoredElements) return site.builder.alloc(dtype, size, role);
  throw IllegalStep(line, fmt::format("this needs a buffer of {} elements, and the limit is {}",
                                      size, limits::kStoredElements));
}

NodeId Cursor::read(NodeId storage, const Linear& at) const {
  return site.builder.read(storage, build(site.graph(), at));
}

void Cursor::write(NodeId storage, const Linear& at, NodeId value) const {
  site.builder.write(storage, build(site.graph(), at), value);
}

void lower_derived(const Site& site, const Kernel& kernel, OptionalSteps& steps) {
  if (!steps) steps = site.choose({&kernel, 1}, site.surroundings()).front().steps;
  lower(site, kernel, *steps);
}

}  // namespace uir::tiler
