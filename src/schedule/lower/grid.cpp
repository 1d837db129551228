// The loops are written from the outermost in, as for a CPU. But only a phase can store. So a copy
// is a phase, in which the threads take turns at the elements, and starting and finishing the
// accumulators are phases too. Those are shared memory, in which each thread has a slice of its
// own.
#include "schedule/lower/grid.h"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "ir/limits.h"
#include "loops/nest/fold.h"
#include "loops/nest/mma.h"
#include "schedule/lower/grid_cursor.h"
#include "schedule/lower/grid_plan.h"

namespace uir::tiler {
namespace {

LoopList loops_between(size_t first, size_t end) {
  LoopList loops(end - first);
  std::iota(loops.begin(), loops.end(), first);
  return loops;
}

LoopList operator+(LoopList a, const LoopList& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

int64_t points_in(const LoopList& loops, const Shape& trips) {
  int64_t points = 1;
  for (const size_t loop : loops) points = saturating_product(points, trips[loop]);
  return points;
}

// Even pieces, whose extents only the loops inside would need.
std::vector<Piece> pieces_for(const LoopPlan& plan, const LoopList& loops, const Shape& trips) {
  std::vector<Piece> pieces;
  for (const size_t loop : loops) {
    int64_t extent = 1;
    for (size_t i = loop; (i = plan.next_loop(plan.loops[loop].dim, i + 1)) != kNoLoop;)
      extent *= trips[i];
    pieces.push_back({trips[loop], 0, extent});
  }
  return pieces;
}

class GridWriter {
 public:
  GridWriter(const Site& site, const Kernel& kernel, const LoopPlan& plan, const GridPlan& grid)
      : site_(site),
        kernel_(kernel),
        plan_(plan),
        grid_(grid),
        graph_(site.graph()),
        builder_(site.builder),
        cursor_(site, kernel, plan),
        locals_(loops_between(grid.local, grid.thread)) {
    const size_t first_cell = std::min(grid.accumulators, plan.loops.size());
    for (size_t i = 0; i < plan.loops.size(); ++i) {
      const Loop& loop = plan.loops[i];
      if (is_serial(loop) && loop.is_folded) continue;
      if (i < first_cell && (i < grid.local || first_cell >= grid.thread)) {
        outer_.push_back(i);
      } else if (is_serial(loop)) {
        cells_.push_back(i);
      }
    }
  }

  void write() {
    trips_ = cursor_.trips_from(0);
    if (grid_.needs_spool)
      spool_ = allocate(graph_[kernel_.update].dtype, points_in(spool_layout(), trips_), "spool");
    for (const std::vector<Piece>& launch : grid_.launches) write_launch(launch, 0);
    if (grid_.needs_spool) finish_from_spool();
  }

 private:
  struct Copy {
    NodeId value;
    NodeId buffer;
    LoopList layout;
    Shape trips;
  };

  bool is_one_phase() const {
    return grid_.accumulators >= grid_.thread && !grid_.has_mma && cells_.empty();
  }
  LoopList spool_layout() const { return is_one_phase() ? outer_ : outer_ + locals_ + cells_; }
  int64_t threads() const {
    return points_in(locals_, trips_) * (grid_.has_mma ? kWarpThreads : 1);
  }

  NodeId allocate(DType dtype, int64_t size, const char* role) const {
    return Cursor(site_, kernel_, plan_).alloc(dtype, {size}, role, kNoStatement);
  }

  NodeId allocate_shared(DType dtype, int64_t size, const char* role, StatementId line) {
    const NodeId alloc = allocate(dtype, size, role);
    shared_bytes_ += rounded_up(size * bytes_of(dtype), kWarpThreads);
    if (shared_bytes_ <= limits::kSharedBytes) return alloc;
    throw IllegalStep(
        line, fmt::format("this brings a block's shared memory to {} bytes, and the most is {}",
                          shared_bytes_, limits::kSharedBytes));
  }

  void write_launch(const std::vector<Piece>& pieces, size_t i) {
    if (i < grid_.global)
      return cursor_.in_piece(i, pieces[i], [&] { write_launch(pieces, i + 1); });
    const LoopList globals = loops_between(grid_.global, grid_.block);
    Shape outer_trips;
    for (const Piece& piece : pieces) outer_trips.push_back(piece.trips);
    const auto write_block = [&] {
      trips_ = cursor_.trips_from(grid_.block);
      std::ranges::copy(outer_trips, trips_.begin());
      shared_bytes_ = 0;
      write_from(grid_.block);
    };
    if (site_.block_threads != 0) return write_block();
    builder_.loop(
        points_in(globals, outer_trips), "block",
        [&](NodeId block) {
          cursor_.in_digits(block, globals, std::span(pieces).subspan(i), write_block);
        },
        Axis::Global);
  }

  // What comes before a loop of the block, and then the loop.
  void write_from(size_t i) {
    const size_t outer_copies = copies_.size();
    for (const StagePlan& stage : plan_.stages) {
      if (stage.before == i) write_copy(stage);
    }
    const bool starts_fold = i == grid_.accumulators && !is_one_phase();
    if (starts_fold) start_accumulators();
    if (i < grid_.local) {
      cursor_.in_loop(i, [&] { write_from(i + 1); });
    } else {
      if (kernel_.folds() && is_one_phase())
        sums_ = allocate(graph_[kernel_.update].dtype, threads(), "acc");
      in_phase([&] { write_in_thread(grid_.thread); });
    }
    if (starts_fold) finish_accumulators();
    copies_.resize(outer_copies);
  }

  void in_phase(const Body& body) {
    builder_.loop(
        points_in(locals_, trips_), grid_.has_mma ? "warp" : "thread",
        [&](NodeId thread) {
          cursor_.in_digits(thread, locals_, pieces_for(plan_, locals_, trips_), body);
        },
        grid_.has_mma ? Axis::Warp : Axis::Local);
  }

  // A phase whose threads take turns at some elements. It goes on to the end of the last round.
  void in_turns(int64_t elements, const std::function<void(const Linear&)>& body) {
    const int64_t rounds = blocks_in(elements, threads());
    const auto take_turns = [&](NodeId thread) {
      builder_.loop(
          rounds, "round",
          [&](NodeId round) {
            body(linear_form(graph_, round) * threads() + Linear::atom(thread));
          },
          rounds <= kMaxUpcastTrips ? Axis::Upcast : Axis::Loop);
    };
    builder_.loop(threads(), "thread", take_turns, Axis::Local);
  }

  void write_copy(const StagePlan& stage) {
    const LoopList layout = full_layout(plan_, stage);
    const Shape trips = cursor_.trips_from(stage.before);
    const int64_t size = points_in(layout, trips);
    const size_t first = copies_.size();
    for (NodeId value : stage.values) {
      const DType dtype = grid_.has_mma ? DType::I8 : graph_[value].dtype;
      copies_.push_back({value,
                         allocate_shared(dtype, rounded_up(size, threads()), "copy", stage.line),
                         layout, trips});
    }
    in_turns(size, [&](const Linear& at) {
      NodeId element = build(graph_, at);
      if (size % threads() != 0) element = graph_.apply(Op::Mod, {element, graph_.integer(size)});
      cursor_.in_digits(element, layout, pieces_for(plan_, layout, trips), [&] {
        for (const Copy& copy : std::span(copies_).subspan(first))
          builder_.write(copy.buffer, build(graph_, at), copied(copy.value));
      });
    });
  }

  // An mma cannot skip the padding of its fold, so that holds zeros.
  NodeId copied(NodeId value) const {
    if (!grid_.has_mma) return cursor_.value(value);
    return cursor_.unless_padding(cursor_.value(graph_[value].operands[0]),
                                  graph_.constant({DType::I8, 0}));
  }

  Linear cell() const { return cursor_.position(locals_ + cells_, trips_); }

  void each_cell(const Body& body, size_t next = 0) {
    if (next == cells_.size()) return body();
    cursor_.in_piece(cells_[next], {trips_[cells_[next]]}, [&] { each_cell(body, next + 1); });
  }

  void start_cell() {
    const Node& update = graph_[kernel_.update];
    cursor_.write(sums_, cell(),
                  grid_.has_parts ? graph_.constant(identity_of(update.op, update.dtype))
                                  : cursor_.value(kernel_.initial));
  }

  void finish_cell() {
    const NodeId result = cursor_.read(sums_, cell());
    if (!grid_.needs_spool) return write_outputs({{kernel_.accumulator, result}});
    cursor_.write(spool_, cursor_.position(spool_layout(), trips_), result);
  }

  void start_accumulators() {
    const int64_t size = points_in(locals_ + cells_, trips_);
    if (grid_.has_mma) {
      sums_ = allocate_shared(DType::I32, size, "acc", plan_.loops.back().bind_line);
      return in_turns(size, [&](const Linear& at) { cursor_.write(sums_, at, graph_.integer(0)); });
    }
    sums_ = allocate(graph_[kernel_.update].dtype, size, "acc");
    in_phase([&] { each_cell([&] { start_cell(); }); });
  }

  void finish_accumulators() {
    if (!grid_.has_mma) return in_phase([&] { each_cell([&] { finish_cell(); }); });
    const int64_t size = graph_[sums_].size();
    const Linear start = cursor_.position(outer_, trips_) * size;
    in_turns(size,
             [&](const Linear& at) { cursor_.write(spool_, start + at, cursor_.read(sums_, at)); });
  }

  void write_in_thread(size_t i) {
    const bool starts_fold = i == grid_.accumulators && is_one_phase();
    if (starts_fold) start_cell();
    if (i == plan_.loops.size()) {
      write_body();
    } else if (plan_.loops[i].axis == Axis::Mma) {
      write_tiles();
    } else {
      cursor_.in_loop(i, [&] { write_in_thread(i + 1); });
    }
    if (starts_fold) finish_cell();
  }

  void write_tiles() {
    count_body(site_.bodies_left);
    Tiles tiles{{{sums_, cursor_.offset(cell()), kTileSide}}};
    for (const Copy& copy : copies_) {
      const bool has_rows = copy.layout.back() + 1 == plan_.loops.size();
      tiles[has_rows ? 1 : 2] = {
          copy.buffer, cursor_.offset(cursor_.position(copy.layout, copy.trips)), kTileSide};
    }
    write_mma(builder_, tiles, graph_.origin().derived("mma"));
  }

  void write_body() {
    count_body(site_.bodies_left);
    Replacements known;
    for (const Copy& copy : copies_)
      known[copy.value] = cursor_.read(copy.buffer, cursor_.position(copy.layout, copy.trips));
    if (!kernel_.folds()) return write_outputs(known);
    const OriginScope scope(graph_, graph_[kernel_.update].origin.derived());
    const NodeId sum = known[kernel_.accumulator] = cursor_.read(sums_, cell());
    cursor_.write(sums_, cell(), cursor_.unless_padding(cursor_.value(kernel_.update, known), sum));
  }

  void write_outputs(const Replacements& known) const {
    std::vector<NodeId> values;
    for (const Output& output : kernel_.outputs)
      values.push_back(cursor_.value(output.value, known));
    for (size_t i = 0; i < values.size(); ++i) {
      const Output& output = kernel_.outputs[i];
      cursor_.write(output.storage, cursor_.place(output.offset), values[i]);
    }
  }

  // A kernel over the real points, which finds each one's result, or its parts, in the spool.
  void finish_from_spool() const {
    Kernel finish{kernel_.origin, kernel_.first_node, kernel_.kept};
    Linear at;
    for (const size_t i : spool_layout()) {
      const Loop& loop = plan_.loops[i];
      at = at * trips_[i];
      if (trips_[i] == 1) continue;
      if (loop.is_folded)
        finish.folded.push_back(template_dim(graph_, trips_[i], fmt::format("part{}", i)));
      const int64_t around = blocks_in(plan_.dims[loop.dim].trips, loop.step * trips_[i]);
      at = at + (loop.is_folded ? Linear::atom(finish.folded.back().counter)
                                : Digits(graph_, plan_.dims[loop.dim].counter,
                                         {around, trips_[i], loop.step})[1]);
    }
    NodeId result = template_read(graph_, spool_, at);
    const Op fold = graph_[kernel_.update].op;
    if (!finish.folded.empty()) {
      finish.initial = kernel_.initial;
      finish.update = graph_.apply(fold, {kernel_.accumulator, result});
      result = finish.accumulator = kernel_.accumulator;
    } else if (grid_.has_parts || grid_.has_mma) {
      result = graph_.apply(fold, {kernel_.initial, result});
    }
    Replacements known{{kernel_.accumulator, result}};
    for (const Output& output : kernel_.outputs)
      finish.outputs.push_back({output.storage, output.offset,
                                substitute(graph_, kernel_.first_node, output.value, known)});
    OptionalSteps chosen;
    lower_derived(site_, finish, chosen);
  }

  const Site& site_;
  const Kernel& kernel_;
  const LoopPlan& plan_;
  const GridPlan& grid_;
  Graph& graph_;
  Builder& builder_;
  GridCursor cursor_;
  const LoopList locals_;
  LoopList outer_;  // the loops that move on to other accumulators
  LoopList cells_;  // those over the accumulators that one thread has at a time
  Shape trips_;     // of each loop, in this launch
  std::vector<Copy> copies_;
  NodeId sums_ = kNoNode;
  NodeId spool_ = kNoNode;
  int64_t shared_bytes_ = 0;
};

}  // namespace

void write_grid(const Site& site, const Kernel& kernel, const LoopPlan& plan,
                const GridPlan& grid) {
  GridWriter(site, kernel, plan, grid).write();
}

}  // namespace uir::tiler
