#include "schedule/lower/staging.h"

#include <algorithm>

namespace uir::tiler {
namespace {

// The nearest loop of the layout that is over the same dim as `loop`, and around it; or kNoLoop.
size_t enclosing(const LoopPlan& plan, const StagePlan& stage, size_t loop) {
  for (size_t i = loop; i-- > stage.before;) {
    if (plan.loops[i].dim == plan.loops[loop].dim && std::ranges::count(stage.layout, i) != 0)
      return i;
  }
  return kNoLoop;
}

// The last loop of a dim also goes through the blocks of those that the layout leaves out.
int64_t full_trips(const LoopPlan& plan, const StagePlan& stage, size_t loop) {
  const size_t outer = enclosing(plan, stage, loop);
  const size_t first =
      plan.next_loop(plan.loops[loop].dim, outer == kNoLoop ? stage.before : outer + 1);
  return blocks_in(plan.loops[first].full_extent, plan.loops[loop].step);
}

}  // namespace

StagedValues::StagedValues(Cursor& cursor, const StagePlan& stage)
    : cursor_(cursor), stage_(stage) {
  for (size_t dim = 0; dim < cursor.plan.dims.size(); ++dim)
    starts_.push_back(cursor.block_of_dim(dim).start);
  std::vector<size_t> outermost_first = stage.layout;
  std::ranges::sort(outermost_first);
  DimList dims(cursor.plan.loops.size());
  copy_pieces(outermost_first, dims);
}

// Goes through the layout's loops as the real ones will, but with a template's counters.
void StagedValues::copy_pieces(std::span<const size_t> loops, DimList& dims) {
  if (loops.empty()) return copy_piece(dims);
  const size_t i = loops.front();
  const auto make_dim = [&](int64_t trips) {
    dims[i] = template_dim(cursor_.site.graph(), trips, cursor_.plan.loops[i].name);
    dims[i].full_trips = full_trips(cursor_.plan, stage_, i);
    return dims[i].counter;
  };
  cursor_.in_loop(
      i, [&](int64_t trips, const auto& body) { body(make_dim(trips)); },
      [&] {
        // A tail is a loop of one trip here, so that every piece has the same loops.
        IndexBlock block = cursor_.block_of_loop(i);
        if (block.is_tail) block.start = block.start + Linear::atom(make_dim(1));
        cursor_.in_block(cursor_.plan.loops[i].dim, block,
                         [&] { copy_pieces(loops.subspan(1), dims); });
      });
}

void StagedValues::copy_piece(const DimList& dims) {
  const LoopPlan& plan = cursor_.plan;
  const Site& site = cursor_.site;
  Graph& graph = site.graph();
  Shape extents;
  for (const size_t i : stage_.layout) {
    const int64_t padding = plan.is_last_of_dim(i) ? plan.padding[plan.loops[i].dim] : 1;
    extents.push_back(rounded_up(dims[i].trips, padding));
  }
  Piece& piece = pieces_[present_piece()];
  for (NodeId value : stage_.values)
    piece.buffers.push_back(cursor_.alloc(graph[value].dtype, extents, "copy", stage_.line));
  piece.strides = row_major_strides(extents);

  // The folded loops go first, since an operand is most often laid out that way.
  Kernel copy{cursor_.kernel.origin, cursor_.kernel.first_node};
  Linear at;
  for (const bool folded : {true, false}) {
    for (size_t n = 0; n < stage_.layout.size(); ++n) {
      const size_t i = stage_.layout[n];
      if (plan.loops[i].is_folded != folded) continue;
      copy.kept.push_back(dims[i]);
      at = at + Linear::atom(dims[i].counter) * piece.strides[n];
    }
  }
  for (size_t n = 0; n < stage_.values.size(); ++n)
    copy.outputs.push_back(
        {piece.buffers[n], build(graph, at), cursor_.specialized(stage_.values[n])});
  const auto write = [&] { lower_derived(site, copy, *stage_.copy); };
  is_same_for_every_block(copy) ? site.builder.before_open_loop(write) : write();
}

// Then the copy need only be made once, before the loop over blocks of fused rows.
bool StagedValues::is_same_for_every_block(const Kernel& copy) const {
  const Site& site = cursor_.site;
  if (site.block_loop == kNoNode || site.block_loop != site.builder.open_loop()) return false;
  return std::ranges::none_of(nodes_under(site.graph(), copy, copy.roots()), [&](NodeId id) {
    const Node& node = site.graph()[id];
    if (node.op != Op::Read) return id == site.block_loop;
    const bool is_made_in_loop = storage_of(node) > site.block_loop;
    return is_made_in_loop || site.block_outputs.contains(storage_of(node));
  });
}

StagedValues::PieceKey StagedValues::present_piece() const {
  PieceKey key;
  for (const size_t i : stage_.layout) key.push_back(cursor_.block_of_loop(i).is_tail);
  return key;
}

Linear StagedValues::coordinate(size_t loop) const {
  const LoopPlan& plan = cursor_.plan;
  const IndexBlock& block = cursor_.block_of_loop(loop);
  if (!plan.is_last_of_dim(loop)) return block.is_tail ? Linear() : block.trip;
  const size_t outer = enclosing(plan, stage_, loop);
  return block.start -
         (outer == kNoLoop ? starts_[plan.loops[loop].dim] : cursor_.block_of_loop(outer).start);
}

void StagedValues::read_into(Replacements& known) const {
  const Piece& piece = pieces_.at(present_piece());
  Linear at;
  for (size_t n = 0; n < stage_.layout.size(); ++n)
    at = at + coordinate(stage_.layout[n]) * piece.strides[n];
  for (size_t n = 0; n < stage_.values.size(); ++n)
    known[stage_.values[n]] = cursor_.read(piece.buffers[n], at);
}

}  // namespace uir::tiler
