#include "schedule/lower/grid_plan.h"

#include <algorithm>

#include <fmt/core.h>

#include "lang/types/oracle_intervals.h"
#include "schedule/lower/stage_plan.h"

namespace uir::tiler {
namespace {

class GridPlanner {
 public:
  GridPlanner(const LoopPlan& plan, const Kernel& kernel, const Surroundings& around)
      : plan_(plan), loops_(plan.loops), kernel_(kernel), around_(around), graph_(around.graph) {}

  GridPlan run() && {
    find_levels();
    if (grid_.has_mma) check_mma();
    if (kernel_.folds()) place_accumulators();
    for (const StagePlan& stage : plan_.stages) check_stage(stage);
    std::vector<Piece> pieces;
    visit(pieces, extents_of_dims(plan_));
    check_results();
    return std::move(grid_);
  }

 private:
  [[noreturn]] void refuse(size_t loop, const std::string& why) const {
    throw IllegalStep(loops_[loop].bind_line, why);
  }

  size_t first_bound_loop() const {
    return std::ranges::find_if(loops_, is_gpu_axis, &Loop::axis) - loops_.begin();
  }

  template <typename Holds>
  size_t skip(size_t from, Holds holds) const {
    while (from < loops_.size() && holds(loops_[from].axis)) ++from;
    return from;
  }

  void find_levels() {
    const auto is_unbound = [](Axis axis) { return !is_gpu_axis(axis); };
    const size_t first = first_bound_loop();
    if (around_.block_threads != 0 && loops_[first].axis == Axis::Global)
      refuse(first, "this kernel is inside a block already");
    grid_.global = loops_[first].axis == Axis::Global ? first : 0;
    grid_.block = skip(grid_.global, [](Axis axis) { return axis == Axis::Global; });
    grid_.local = skip(grid_.block, is_unbound);
    grid_.has_mma = loops_.back().axis == Axis::Mma;
    grid_.thread = skip(
        grid_.local, [&](Axis axis) { return axis == (grid_.has_mma ? Axis::Warp : Axis::Local); });
    const size_t rest = skip(grid_.thread, is_unbound);
    if (grid_.local == grid_.thread)
      grid_.local = grid_.thread = std::max(grid_.block, after_stages());
    const auto is_mma = [](Axis axis) { return axis == Axis::Mma; };
    if (skip(rest, is_mma) < loops_.size()) {
      refuse(rest,
             fmt::format("{} is out of place: the global loops come together, and further in the "
                         "local ones, or else the warp ones around an mma",
                         loops_[rest].name));
    }
    for (size_t i = 0; i < loops_.size(); ++i) {
      if (i < grid_.global && loops_[i].is_folded)
        refuse(first,
               fmt::format("{} is folded, so it must be inside the global loops", loops_[i].name));
      grid_.has_parts |= loops_[i].is_folded && !is_serial(loops_[i]);
    }
  }

  size_t after_stages() const {
    size_t loop = 0;
    for (const StagePlan& stage : plan_.stages) loop = std::max(loop, stage.before);
    return loop;
  }

  void check_mma() const {
    const size_t last = loops_.size() - 1;
    const Shape trips = trips_from(plan_, 0, extents_of_dims(plan_));
    const auto is_side = [&](size_t i, bool is_folded) {
      return loops_[i].axis == Axis::Mma && loops_[i].is_folded == is_folded &&
             loops_[i].step == 1 && trips[i] == kTileSide;
    };
    if (std::ranges::count(loops_, Axis::Mma, &Loop::axis) != 3 || !is_side(last - 2, false) ||
        !is_side(last - 1, false) || !is_side(last, true))
      refuse(last,
             "an mma is the last three loops, of 16 trips each: rows, columns and a folded one");
    const std::vector<NodeId> factors = byte_factors(graph_, kernel_);
    if (factors.empty()) refuse(last, "an mma adds up products of two i8 values, cast to i32");
    for (const std::vector<size_t>& tile : {std::vector{last - 2, last}, {last, last - 1}}) {
      const auto holds_tiles = [&](const StagePlan& stage) {
        const std::vector<size_t> layout = full_layout(plan_, stage);
        const size_t other = tile.front() == last ? last - 2 : last - 1;
        return stage.values.size() == 1 && std::ranges::count(factors, stage.values.front()) == 1 &&
               std::ranges::count(layout, other) == 0 && layout.size() >= 2 &&
               std::ranges::equal(std::span(layout).last(2), tile);
      };
      if (plan_.stages.size() == 2 && std::ranges::any_of(plan_.stages, holds_tiles)) continue;
      refuse(last,
             fmt::format(
                 "an mma needs each factor staged, one of them with a layout that ends in `{} {}`",
                 loops_[tile[0]].name, loops_[tile[1]].name));
    }
  }

  // All of a phase's accesses to an accumulator must have one offset. So only a thread with a
  // single one can start it, fold into it and hand it on in the same phase.
  void place_accumulators() {
    const auto folds_in_turn = [](const Loop& loop) { return loop.is_folded && is_serial(loop); };
    const size_t first = std::ranges::find_if(loops_, folds_in_turn) - loops_.begin();
    const bool is_one_phase = first >= grid_.thread && !grid_.has_mma && !has_kept_loop(first);
    grid_.accumulators = is_one_phase ? first : std::min(first, grid_.local);
  }

  bool has_kept_loop(size_t from) const {
    return !std::ranges::all_of(std::span(loops_).subspan(from), &Loop::is_folded);
  }

  void check_stage(const StagePlan& stage) const {
    if (stage.before < grid_.block || stage.before > grid_.local) {
      throw IllegalStep(stage.line,
                        "on a GPU a copy is in shared memory: it is `at` the last global loop, or "
                        "one between that and the local ones");
    }
    if (stage.copy->has_value())
      throw IllegalStep(stage.line,
                        "all the threads of a block share this copy, so it has no steps");
  }

  // Goes through each copy of the body, as lowering will.
  void visit(std::vector<Piece>& pieces, Shape extents) {
    const size_t i = pieces.size();
    if (i == grid_.block) add_launch(pieces, trips_from(plan_, i, extents));
    if (i == loops_.size()) return count_body(bodies_left_);
    const std::vector<Piece> own = pieces_of(loops_[i], extents[loops_[i].dim]);
    if (own.size() > 1) check_tail(i);
    for (const Piece& piece : own) {
      pieces.push_back(piece);
      extents[loops_[i].dim] = piece.extent;
      visit(pieces, extents);
      pieces.pop_back();
    }
  }

  void check_tail(size_t i) const {
    const Loop& loop = loops_[i];
    if (loop.tail == Tail::Overlap && (loop.is_folded || !can_repeat(graph_, {&kernel_, 1})))
      throw IllegalStep(loop.split_line, "overlapping blocks would change some elements twice");
    const auto is_shared_out = [&](const Loop& other) {
      return other.dim == loop.dim && is_gpu_axis(other.axis);
    };
    const auto is_copied = [&](const StagePlan& stage) {
      return stage.before <= i && has_dim(plan_, stage, loop.dim);
    };
    const bool can_fold_rest = std::ranges::none_of(loops_, is_shared_out) &&
                               std::ranges::none_of(plan_.stages, is_copied) &&
                               (i < grid_.local || !has_kept_loop(i));
    if (loop.is_folded ? can_fold_rest : i < grid_.block) return;
    throw IllegalStep(loop.split_line,
                      fmt::format("the blocks of {} leave a tail, and a thread cannot skip its "
                                  "stores: make them divide{}",
                                  loop.name, kernel_.folds() ? ", or use tail=pad" : ""));
  }

  void add_launch(const std::vector<Piece>& pieces, Shape trips) {
    grid_.launches.push_back(pieces);
    for (size_t i = 0; i < pieces.size(); ++i) trips[i] = pieces[i].trips;
    const auto product = [&](size_t first, size_t end) {
      return element_count(Dims(trips).subspan(first, end - first));
    };
    const int64_t threads = product(grid_.local, grid_.thread) * (grid_.has_mma ? kWarpThreads : 1);
    if (threads > kMostThreads)
      refuse(grid_.local, fmt::format("this makes blocks of {} threads, and the most is {}",
                                      threads, kMostThreads));
    if (around_.block_threads != 0 && threads != around_.block_threads)
      refuse(first_bound_loop(), fmt::format("this kernel has {} threads, but its block has {}",
                                             threads, around_.block_threads));
    if (product(grid_.global, grid_.block) > INT32_MAX)
      refuse(grid_.global, "this makes more than 2147483647 blocks");
    for (const Output& output : kernel_.outputs) {
      const Linear offset = linear_form(graph_, output.offset);
      has_digits_ &= runs_in(offset, trips, grid_.global, grid_.block) <= 2 &&
                     runs_in(offset, trips, grid_.local, grid_.thread) <= 2;
    }
  }

  // Neighbouring loops are one digit if the outer one steps over just what the inner one covers.
  int runs_in(const Linear& offset, const Shape& trips, size_t first, size_t end) const {
    int runs = 0;
    int64_t outer_step = 0;
    for (size_t i = first; i < end; ++i) {
      if (trips[i] == 1) continue;
      const int64_t step = offset.scale_of(plan_.dims[loops_[i].dim].counter) * loops_[i].step;
      runs += outer_step == step * trips[i] ? 0 : 1;
      outer_step = step;
    }
    return runs;
  }

  // A clamp, which would show that the offset is in range, would also hide its digits.
  bool is_plainly_in_range(const Output& output) const {
    const Linear offset = linear_form(graph_, output.offset);
    const auto is_plain = [&](const Linear::Term& term) {
      if (std::ranges::count(kernel_.kept, term.atom, &Dim::counter) != 0) return term.scale > 0;
      const Node& atom = graph_[term.atom];
      if (atom.op == Op::Range && graph_[atom.operands[0]].op == Op::Const) return true;
      const auto is_known_in = [&](Dialect dialect) {
        return OracleIntervals(graph_, dialect).of(term.atom).within(around_.bounds.of(term.atom));
      };
      return is_known_in(Dialect::Classic) && is_known_in(Dialect::Cmu10411);
    };
    return std::ranges::all_of(offset.terms, is_plain) &&
           bounds_of(offset, around_.bounds).within({0, graph_[output.storage].size() - 1});
  }

  // Why the threads cannot write the outputs themselves, or nothing.
  std::string obstacle() const {
    const bool is_one_phase = plan_.stages.empty() && grid_.accumulators >= grid_.thread;
    if (is_padded() && !has_room_for_padding()) return "its blocks stick out of the output";
    if (!is_one_phase && !can_repeat(graph_, {&kernel_, 1}))
      return "it reads what it writes in another phase";
    if (!has_digits_)
      return "its global loops, or its local ones, make more than two digits of the output's "
             "offset";
    const auto is_in_range = [&](const Output& output) { return is_plainly_in_range(output); };
    return std::ranges::all_of(kernel_.outputs, is_in_range)
               ? ""
               : "the output's offset is not a sum of digits that go up";
  }

  bool is_padded() const {
    const Shape extents = extents_of_dims(plan_);
    return !std::ranges::equal(Dims(extents).first(kernel_.kept.size()), kernel_.kept, {}, {},
                               &Dim::trips);
  }

  // A temporary of fused rows has a cell for each thread. Nothing else has an offset without the
  // block's.
  bool has_room_for_padding() const {
    if (around_.block_threads == 0 || kernel_.kept.size() != 1) return false;
    return can_repeat(graph_, {&kernel_, 1}) &&
           std::ranges::all_of(kernel_.outputs, [&](const Output& output) {
             return output.offset == kernel_.kept.front().counter &&
                    extents_of_dims(plan_).front() <= graph_[output.storage].size();
           });
  }

  void check_results() {
    const std::string why = grid_.has_mma     ? "it has an mma"
                            : grid_.has_parts ? "its fold has parts"
                                              : obstacle();
    grid_.needs_spool = !why.empty();
    if (why.empty()) return;
    if (!kernel_.folds())
      refuse(first_bound_loop(), "a GPU cannot store this kernel's results: " + why);
    if (grid_.launches.size() > 1)
      refuse(first_bound_loop(), "this kernel's blocks must divide or have tail=pad, since " + why);
  }

  const LoopPlan& plan_;
  const std::vector<Loop>& loops_;
  const Kernel& kernel_;
  const Surroundings& around_;
  const Graph& graph_;
  GridPlan grid_{};
  bool has_digits_ = true;
  int64_t bodies_left_ = kMostBodies;
};

}  // namespace

GridPlan plan_grid(const LoopPlan& plan, const Kernel& kernel, const Surroundings& surroundings) {
  return GridPlanner(plan, kernel, surroundings).run();
}

std::vector<Piece> pieces_of(const Loop& loop, int64_t extent) {
  if (extent <= loop.step) return {{1, 0, extent}};
  const int64_t rest = extent % loop.step;
  std::vector<Piece> pieces{{extent / loop.step, 0, loop.step}};
  const int64_t last = loop.tail == Tail::Overlap ? loop.step : rest;
  if (rest != 0) pieces.push_back({1, extent - last, last});
  return pieces;
}

Shape extents_of_dims(const LoopPlan& plan) {
  Shape extents;
  for (size_t dim = 0; dim < plan.dims.size(); ++dim)
    extents.push_back(rounded_up(plan.dims[dim].trips, plan.padding[dim]));
  return extents;
}

Shape trips_from(const LoopPlan& plan, size_t first, Shape extents) {
  Shape trips(plan.loops.size(), 1);
  for (size_t i = first; i < trips.size(); ++i) {
    const Piece whole = pieces_of(plan.loops[i], extents[plan.loops[i].dim]).front();
    trips[i] = whole.trips;
    extents[plan.loops[i].dim] = whole.extent;
  }
  return trips;
}

std::vector<size_t> full_layout(const LoopPlan& plan, const StagePlan& stage) {
  std::vector<size_t> layout;
  for (const size_t listed : stage.layout) {
    const size_t dim = plan.loops[listed].dim;
    for (size_t i = plan.next_loop(dim, stage.before); i < listed; i = plan.next_loop(dim, i + 1)) {
      if (std::ranges::count(stage.layout, i) == 0) layout.push_back(i);
    }
    layout.push_back(listed);
  }
  return layout;
}

std::vector<NodeId> byte_factors(const Graph& graph, const Kernel& kernel) {
  if (!kernel.folds() || graph[kernel.update].op != Op::Add ||
      graph[kernel.update].dtype != DType::I32)
    return {};
  const NodeIds terms = graph[kernel.update].operands;
  const Node& product = graph[terms[terms[0] == kernel.accumulator ? 1 : 0]];
  const auto is_byte = [&](NodeId id) {
    return graph[id].op == Op::Cast && graph[graph[id].operands[0]].dtype == DType::I8;
  };
  if (product.op != Op::Mul || !std::ranges::all_of(product.operands, is_byte)) return {};
  return {product.operands.begin(), product.operands.end()};
}

}  // namespace uir::tiler
