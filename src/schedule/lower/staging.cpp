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

// Equal for two copies that differ only in which nodes are their counters and reads.
std::vector<int64_t> description_of(const Graph& graph, const Kernel& copy, Shape words) {
  std::map<NodeId, int64_t> numbers;
  const auto mention = [&](NodeId id) {
    words.push_back(numbers.contains(id) ? -numbers[id] : id);
  };
  for (NodeId id : nodes_under(graph, copy, copy.roots())) {
    const Node& node = graph[id];
    if (node.op == Op::Const) continue;
    words.insert(words.end(),
                 {INT64_MIN, static_cast<int64_t>(node.op), static_cast<int64_t>(node.dtype)});
    std::ranges::for_each(node.operands, mention);
    numbers.emplace(id, numbers.size() + 1);
  }
  std::ranges::for_each(copy.roots(), mention);
  return words;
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
  for (NodeId value : stage_.values)
    copy.outputs.push_back({kNoNode, build(graph, at), cursor_.specialized(value)});
  copy.constants = cursor_.kernel.constants;
  const auto write = [&] { piece.buffers = write_copy(copy, extents); };
  if (are_constant(graph, copy, copy.body())) {
    piece.buffers = constant_copy(copy, extents);
  } else {
    is_same_for_every_block(copy) ? site.builder.before_open_loop(write) : write();
  }
}

// Returns its buffers.
std::vector<NodeId> StagedValues::write_copy(Kernel copy, const Shape& extents) const {
  std::vector<NodeId> buffers;
  for (Output& output : copy.outputs) {
    output.storage =
        cursor_.alloc(cursor_.site.graph()[output.value].dtype, extents, "copy", stage_.line);
    buffers.push_back(output.storage);
  }
  copy.constants.clear();
  lower_derived(cursor_.site, copy, *stage_.copy);
  return buffers;
}

// Tails, and layers that share their weights, ask for the same copy again.
std::vector<NodeId> StagedValues::constant_copy(const Kernel& copy, const Shape& extents) const {
  const Site& site = cursor_.site;
  std::vector<NodeId>& buffers = site.constant_copies[description_of(site.graph(), copy, extents)];
  if (!*stage_.copy) stage_.copy->emplace();
  if (buffers.empty())
    site.builder.ahead_of_statement([&] { buffers = write_copy(copy, extents); });
  return buffers;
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
