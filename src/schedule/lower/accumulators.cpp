// A C compiler keeps an array in registers only if every access is to a whole vector at a constant
// place. So a tile that is padded, or whose results are scattered, goes in and out through a second
// array, and plain loops do the rest.
#include "schedule/lower/accumulators.h"

#include <algorithm>

#include "loops/nest/fold.h"

namespace uir::tiler {

Accumulators::Accumulators(Cursor& cursor, size_t first, const Accumulators* outer)
    : cursor_(cursor),
      plan_(cursor.plan),
      outer_(outer),
      first_(first),
      is_tile_(first == plan_.accumulators.back()) {
  lay_out();
  start();
}

void Accumulators::lay_out() {
  int64_t parts = 1;
  for (size_t i = first_; i < plan_.loops.size(); ++i) {
    const Loop& loop = plan_.loops[i];
    if (loop.is_folded && !loop.is_parts) continue;
    (loop.is_parts ? parts_ : kept_).push_back(i);
    if (loop.is_parts) parts *= loop.most_trips();
    if (!plan_.is_last_of_dim(i)) continue;
    const IndexBlock& block = cursor_.block_of_dim(loop.dim);
    const int64_t padded = rounded_up(block.extent, is_tile_ ? plan_.padding[loop.dim] : 1);
    is_padded_ |= padded != block.extent;
    layout_.push_back(i);
    extents_.push_back(loop.is_parts ? parts : padded);
    starts_.push_back(block.start);
  }
}

NodeId Accumulators::allocate(const char* role) const {
  const StatementId line =
      first_ < plan_.loops.size() ? plan_.loops[first_].order_line : kNoStatement;
  return cursor_.alloc(cursor_.site.graph()[cursor_.kernel.update].dtype, extents_, role, line);
}

Linear Accumulators::position_of_point() const {
  Linear at;
  for (size_t n = 0; n < layout_.size(); ++n) {
    const Loop& loop = plan_.loops[layout_[n]];
    if (!loop.is_parts) at = at + (cursor_.block_of_dim(loop.dim).start - starts_[n]) * strides_[n];
  }
  return at;
}

int64_t Accumulators::stride_of_parts() const {
  return strides_[std::ranges::find(layout_, parts_.back()) - layout_.begin()];
}

Linear Accumulators::position() const {
  if (parts_.empty()) return position_of_point();
  Linear part;
  for (const size_t i : parts_)
    part = part * plan_.loops[i].most_trips() + cursor_.block_of_loop(i).trip;
  return position_of_point() + part * stride_of_parts();
}

void Accumulators::each_cell(Walk walk, const Body& body, size_t next) const {
  if (next == kept_.size()) return body();
  const size_t i = kept_[next];
  const Loop& loop = plan_.loops[i];
  const Body inner = [&] { each_cell(walk, body, next + 1); };
  if (walk == Walk::Tile || i == kept_.back())
    return cursor_.in_loop(i, loop.axis, walk == Walk::Tile, inner);
  // A loop that is left out is made up for by the next one of its dim.
  const size_t next_of_dim = plan_.next_loop(loop.dim, i + 1);
  const bool is_needed = next_of_dim == kNoLoop || next_of_dim == kept_.back();
  is_needed ? cursor_.in_loop(i, Axis::Loop, false, inner) : inner();
}

void Accumulators::each_part(const std::function<void(const Linear&)>& body, size_t next,
                             const Linear& part) const {
  if (next == parts_.size()) return body(part);
  const Loop& loop = plan_.loops[parts_[next]];
  const int64_t trips = loop.most_trips();
  const auto inner = [&](NodeId counter) {
    each_part(body, next + 1, part * trips + linear_form(cursor_.site.graph(), counter));
  };
  cursor_.site.builder.loop(trips, as_role(loop.name), inner,
                            trips <= kMaxUpcastTrips ? loop.axis : Axis::Loop);
}

NodeId Accumulators::copied(NodeId from, const char* role) const {
  const NodeId to = allocate(role);
  each_cell(Walk::Tile, [&] { cursor_.write(to, position(), cursor_.read(from, position())); });
  return to;
}

void Accumulators::start() {
  const Kernel& kernel = cursor_.kernel;
  Graph& graph = cursor_.site.graph();
  const bool starts_ragged =
      is_padded_ && parts_.empty() && (outer_ != nullptr || plan_.initial_needs_points);
  storage_ = allocate(!parts_.empty() ? "parts"
                      : starts_ragged ? "edge"
                      : is_tile_      ? "acc"
                                      : "sums");
  strides_ = row_major_strides(extents_);
  if (!parts_.empty()) {
    const NodeId identity =
        graph.constant(identity_of(graph[kernel.update].op, graph[kernel.update].dtype));
    each_cell(Walk::Tile, [&] {
      each_part([&](const Linear& part) {
        cursor_.write(storage_, position_of_point() + part * stride_of_parts(), identity);
      });
    });
    return;
  }
  each_cell(is_tile_ && !starts_ragged ? Walk::Tile : Walk::Points,
            [&] { write(outer_ != nullptr ? outer_->read() : cursor_.value(kernel.initial)); });
  if (starts_ragged) storage_ = copied(storage_, "acc");
}

void Accumulators::finish() const {
  if (!parts_.empty()) return merge_parts();
  const auto is_upcast = [&](size_t i) { return plan_.loops[i].axis == Axis::Upcast; };
  const bool is_scattered = outer_ == nullptr && layout_.size() > 1 && !plan_.outputs_follow_tile &&
                            std::ranges::all_of(kept_, is_upcast);
  const bool is_ragged = is_padded_ || is_scattered;
  const NodeId results = is_ragged ? copied(storage_, "edge") : storage_;
  each_cell(is_tile_ && !is_ragged ? Walk::Tile : Walk::Points, [&] {
    const NodeId result = cursor_.read(results, position());
    outer_ != nullptr ? outer_->write(result)
                      : cursor_.write_outputs({{cursor_.kernel.accumulator, result}});
  });
}

// The merge is a fold over the parts, with the kernel's own initial value and outputs.
void Accumulators::merge_parts() const {
  const Kernel& kernel = cursor_.kernel;
  Graph& graph = cursor_.site.graph();
  Kernel merge{kernel.origin, kernel.first_node};
  const auto lower_merge = [&] {
    const Node& update = graph[kernel.update];
    const Linear part = Linear::atom(merge.folded.front().counter) * stride_of_parts();
    const Replacements same{{kernel.accumulator, kernel.accumulator}};
    merge.accumulator = kernel.accumulator;
    merge.initial = cursor_.specialized(kernel.initial);
    merge.update = graph.apply(
        update.op,
        {kernel.accumulator, template_read(graph, storage_, position_of_point() + part)});
    for (const Output& output : kernel.outputs)
      merge.outputs.push_back({output.storage, cursor_.specialized(output.offset),
                               cursor_.specialized(output.value, same)});
    lower_derived(cursor_.site, merge, *plan_.merge);
  };
  const std::function<void(size_t)> add_dims = [&](size_t n) {
    if (n == layout_.size()) return lower_merge();
    const Loop& loop = plan_.loops[layout_[n]];
    if (loop.is_parts) {
      merge.folded.push_back(template_dim(graph, extents_[n], "part"));
      return add_dims(n + 1);
    }
    IndexBlock block = cursor_.block_of_dim(loop.dim);
    Dim& dim =
        merge.kept.emplace_back(template_dim(graph, block.extent, plan_.dims[loop.dim].name));
    dim.full_trips = plan_.loops[plan_.next_loop(loop.dim, first_)].full_extent;
    block.start = block.start + Linear::atom(dim.counter);
    cursor_.in_block(loop.dim, block, [&] { add_dims(n + 1); });
  };
  add_dims(0);
}

}  // namespace uir::tiler
