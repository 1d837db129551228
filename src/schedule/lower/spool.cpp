#include "schedule/lower/spool.h"

#include <algorithm>

namespace uir::tiler {

Spool::Spool(const Site& site, const Kernel& kernel, LoopPlan& plan)
    : site_(site),
      kernel_(kernel),
      shared_(plan.dims[plan.loops.front().dim]),
      block_(std::min(plan.loops.front().step, shared_.trips)),
      trip_(template_dim(site.graph(), blocks_in(shared_.trips, block_)).counter),
      writer_(kernel) {
  Graph& graph = site.graph();
  plan.thread_trip = trip_;
  // A stretch is in the order of the output, so what was contiguous stays so.
  const Linear output = linear_form(graph, kernel.outputs.front().offset);
  DimList dims = kernel.kept;
  std::ranges::stable_sort(dims, std::greater(),
                           [&](const Dim& dim) { return std::abs(output.scale_of(dim.counter)); });
  Linear at = Linear::atom(trip_);
  Shape extents{blocks_in(shared_.trips, block_)};
  for (const Dim& dim : dims) {
    extents.push_back(dim == shared_ ? block_ : dim.trips);
    at = at * extents.back() + Linear::atom(dim.counter);
    if (dim == shared_) at = at - Linear::atom(trip_) * block_;
  }
  const Cursor cursor(site, kernel, plan);
  for (Output& result : writer_.outputs) {
    result.storage =
        cursor.alloc(graph[result.storage].dtype, extents, "spool", plan.loops.front().bind_line);
    result.offset = build(graph, at);
  }
}

void Spool::copy_out() const {
  const int64_t whole = shared_.trips / block_;
  copy_blocks(0, whole, block_);
  if (shared_.trips % block_ != 0) copy_blocks(whole, 1, shared_.trips % block_);
}

void Spool::copy_blocks(int64_t first, int64_t count, int64_t extent) const {
  Graph& graph = site_.graph();
  const Dim blocks = template_dim(graph, count, "part");
  const Dim within = template_dim(graph, extent, shared_.name);
  Kernel copy{kernel_.origin, kernel_.first_node, kernel_.kept};
  const auto place = std::ranges::find(copy.kept, shared_);
  *place = within;
  copy.kept.insert(place, blocks);

  const Linear trip = Linear::of(first) + Linear::atom(blocks.counter);
  Replacements counters{
      {trip_, build(graph, trip)},
      {shared_.counter, build(graph, trip * block_ + Linear::atom(within.counter))}};
  const auto offset_of = [&](const Output& output) {
    return linear_form(graph, substitute(graph, kernel_.first_node, output.offset, counters));
  };
  for (size_t i = 0; i < kernel_.outputs.size(); ++i) {
    const Output& from = writer_.outputs[i];
    copy.outputs.push_back({kernel_.outputs[i].storage, build(graph, offset_of(kernel_.outputs[i])),
                            template_read(graph, from.storage, offset_of(from))});
  }
  OptionalSteps chosen;
  lower_derived(site_, copy, chosen);
}

}  // namespace uir::tiler
