// Splits, orders and binds change the list of loops, one step at a time. Whatever else a step
// claims is checked against the final list, so the order of the lines matters only for those three.
#include "schedule/lower/loop_plan.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "ir/post_order.h"
#include "schedule/lower/grid_plan.h"
#include "schedule/lower/stage_plan.h"
#include "schedule/rows.h"

namespace uir::tiler {
namespace {

constexpr size_t kMostLoops = 80;

// Whatever its operands' bounds: spare lanes compute on zeros, or on what was there before.
bool can_fail_on_any_operand(const Graph& graph, const Node& node) {
  const bool truncates = node.op == Op::Cast && node.dtype == DType::I32 &&
                         graph[node.operands[0]].dtype == DType::F32;
  return truncates || node.op == Op::Div || node.op == Op::Mod || node.op == Op::Shl ||
         node.op == Op::Index;
}

class Planner {
 public:
  Planner(const Kernel& kernel, const Surroundings& surroundings)
      : kernel_(kernel),
        around_(surroundings),
        graph_(surroundings.graph),
        dependences_(graph_, kernel),
        plan_{.dims = kernel.dims()},
        loops_(plan_.loops) {
    plan_.padding.assign(plan_.dims.size(), 1);
    for (size_t dim = 0; dim < plan_.dims.size(); ++dim)
      loops_.push_back(
          {.name = plan_.dims[dim].name, .dim = dim, .is_folded = dim >= kernel.kept.size()});
  }

  LoopPlan run(Steps& steps) && {
    for (Step& step : steps) {
      line_ = step.line;
      std::visit([&](auto& action) { apply(action); }, step.action);
    }
    const bool has_grid = std::ranges::any_of(loops_, is_gpu_axis, &Loop::axis);
    if (!has_grid && around_.block_threads != 0)
      refuse("in a block, each kernel needs a local loop");
    if (has_grid && !parts_.empty()) {
      throw IllegalStep(parts_.front().second,
                        "on a GPU a fold has a part for each block or thread that it is bound to");
    }
    for (const auto& [parts, line] : parts_) make_parts(*parts, line);
    measure();
    if (kernel_.folds()) place_accumulators();
    for (const auto& [stage, line] : stages_)
      add_stage(plan_, *stage, line, graph_, kernel_, dependences_);
    for (size_t i = 0; i < loops_.size(); ++i) {
      check_axis(i);
      if (!has_grid) check_tail(i);
    }
    if (has_grid) plan_.grid = plan_grid(plan_, kernel_, around_);
    return std::move(plan_);
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const { throw IllegalStep(line_, why); }
  size_t find(const std::string& name) const { return find_loop(plan_, name, line_); }
  bool is_unordered() const { return dependences_.is_unordered(around_.fast_math); }
  const std::string& dim_name(const Loop& loop) const { return plan_.dims[loop.dim].name; }

  [[noreturn]] void refuse_reordering(const Loop& loop) const {
    const Node& update = graph_[kernel_.update];
    const bool is_sum = update.op == Op::Add;
    const bool only_rounds = dependences_.is_unordered(/*fast_math=*/true);
    refuse(fmt::format("this would reorder the {} over {}{}",
                       is_sum                 ? "sum"
                       : update.op == Op::Mul ? "product"
                                              : "fold",
                       dim_name(loop), only_rounds ? ", which only --fast-math allows" : ""));
  }

  void apply(const Split& split) {
    const size_t at = find(split.loop);
    Loop outer = loops_[at];
    if (split.size > INT32_MAX / outer.step)
      refuse("a block cannot have more than 2147483647 trips");
    if (loops_.size() == kMostLoops)
      refuse(fmt::format("a kernel can have at most {} loops", kMostLoops));
    if (split.outer == split.inner) refuse("the two new loops need different names");
    for (const std::string& name : {split.outer, split.inner}) {
      if (name != split.loop && std::ranges::count(loops_, name, &Loop::name) != 0)
        refuse(fmt::format("there is already a loop called {}", name));
    }
    loops_[at].name = split.inner;
    outer.name = split.outer;
    outer.step *= split.size;
    outer.tail = split.tail;
    outer.axis = Axis::Loop;
    outer.split_line = line_;
    loops_.insert(loops_.begin() + static_cast<ptrdiff_t>(at), outer);
  }

  void apply(const Order& order) {
    const std::vector<size_t> wanted = find_loops(plan_, order.loops, line_);
    std::vector<size_t> places = wanted;
    std::ranges::sort(places);
    const std::vector<Loop> before = loops_;
    for (size_t i = 0; i < wanted.size(); ++i) {
      loops_[places[i]] = before[wanted[i]];
      loops_[places[i]].order_line = line_;
    }

    for (size_t a = 0; a < loops_.size(); ++a) {
      for (size_t b = a + 1; b < loops_.size(); ++b) {
        const Loop& outer = loops_[a];
        const Loop& inner = loops_[b];
        const auto was = [&](const Loop& loop) {
          return std::ranges::find(before, loop.name, &Loop::name);
        };
        if (was(outer) < was(inner)) continue;
        if (outer.is_folded && inner.is_folded && !is_unordered()) refuse_reordering(inner);
        if (outer.dim == inner.dim) {
          refuse(fmt::format("{} runs within a block of {}, so it must stay inside it", outer.name,
                             inner.name));
        }
      }
    }
  }

  void apply(const Bind& bind) {
    for (const size_t at : find_loops(plan_, bind.loops, line_)) {
      loops_[at].axis = bind.axis;
      loops_[at].bind_line = line_;
    }
  }

  void apply(Stage& stage) { stages_.emplace_back(&stage, line_); }
  void apply(Parts& parts) { parts_.emplace_back(&parts, line_); }

  void make_parts(Parts& parts, StatementId line) {
    line_ = line;
    const size_t first = find(parts.loop);
    if (plan_.merge != nullptr) refuse("a kernel can have only one `parts`");
    if (!loops_[first].is_folded)
      refuse(fmt::format("{} is a kept loop, and only a folded one has parts", parts.loop));
    if (!is_unordered()) refuse_reordering(loops_[first]);
    for (size_t i = first; i != kNoLoop; i = plan_.next_loop(loops_[first].dim, i + 1))
      loops_[i].is_parts = true;
    plan_.merge = &parts.merge;
  }

  void measure() {
    DimList blocks = plan_.dims;
    for (const Loop& loop : loops_) {
      if (loop.tail != Tail::Pad || plan_.padding[loop.dim] != 1) continue;
      plan_.padding[loop.dim] = loop.step;
      blocks[loop.dim].trips = rounded_up(blocks[loop.dim].trips, loop.step);
      blocks[loop.dim].full_trips = rounded_up(blocks[loop.dim].full_trips, loop.step);
    }
    for (Loop& loop : loops_) {
      Dim& block = blocks[loop.dim];
      loop.extent = std::exchange(block.trips, std::min(block.trips, loop.step));
      loop.full_extent = std::exchange(block.full_trips, std::min(block.full_trips, loop.step));
    }
  }

  // A plain kept loop moves on to other sums, so the folded loops inside it get a tile of their
  // own.
  void place_accumulators() {
    bool has_moved = true;
    for (size_t i = 0; i < loops_.size(); ++i) {
      const Loop& loop = loops_[i];
      if (loop.is_folded) {
        if (std::exchange(has_moved, false)) plan_.accumulators.push_back(i);
      } else {
        has_moved |= loop.axis != Axis::Upcast && plan_.merge == nullptr;
        plan_.outputs_follow_tile = dependences_.are_outputs_contiguous(plan_.dims[loop.dim]);
      }
    }
    if (plan_.accumulators.empty()) plan_.accumulators.push_back(loops_.size());
  }

  bool is_inside_fold(size_t loop) const {
    return kernel_.folds() && plan_.accumulators.front() <= loop;
  }

  void check_axis(size_t i) {
    const Loop& loop = loops_[i];
    line_ = loop.bind_line;
    switch (loop.axis) {
      case Axis::Loop: return;
      case Axis::Thread: return check_thread(i);
      case Axis::Global:
      case Axis::Local:
      case Axis::Warp:
      case Axis::Device:
      case Axis::Mma:
        if (!around_.on_gpu)
          refuse(fmt::format("a {} loop needs --target=cuda", spelling(loop.axis)));
        if (loop.is_folded && !is_unordered()) refuse_reordering(loop);
        return;
      case Axis::Upcast: {
        const int64_t trips =
            loop.tail == Tail::Overlap ? loop.most_trips() : loop.extent / loop.step;
        if (trips <= kMaxUpcastTrips) return;
        refuse(fmt::format("{} has {} trips, and an upcast loop has at most {}: split it first",
                           loop.name, trips, kMaxUpcastTrips));
      }
    }
  }

  void check_thread(size_t i) {
    const Loop& loop = loops_[i];
    if (loop.is_folded)
      refuse(fmt::format("{} is folded, so its trips depend on each other", loop.name));
    if (around_.on_gpu) refuse("a GPU has no thread loops: bind global and local ones");
    if (around_.in_thread) refuse("this kernel is inside a thread loop already");
    if (i != 0) refuse("only the outermost loop can go on threads");
    if (loop.tail == Tail::Overlap)
      refuse("two threads would write the elements where blocks overlap");
    const std::optional<Rows> rows =
        rows_along(graph_, around_.bounds, {&kernel_, 1}, {plan_.dims[loop.dim]});
    plan_.needs_spool = !rows || !rows->suit_threads;
    if (const size_t next = plan_.next_loop(loop.dim, i + 1); next != kNoLoop)
      loops_[next].may_reach_back = false;
  }

  void check_tail(size_t i) {
    line_ = loops_[i].split_line;
    switch (loops_[i].tail) {
      case Tail::Peel: return;
      case Tail::Overlap: return check_overlap(i);
      case Tail::Pad: return check_pad(i);
    }
  }

  void check_overlap(size_t i) const {
    const Loop& loop = loops_[i];
    if (loop.is_folded && graph_[kernel_.update].op == Op::Max && is_unordered()) return;
    if (is_inside_fold(i)) refuse("overlapping blocks would fold some terms in twice");
    if (!can_repeat(graph_, {&kernel_, 1}))
      refuse(
          "the kernel reads what it writes, so overlapping blocks would change some elements "
          "twice");
  }

  void check_pad(size_t i) {
    const Loop& loop = loops_[i];
    if (!kernel_.folds()) refuse("only accumulators can be padded, and this kernel folds nothing");
    if (loop.is_folded) refuse("padding a folded loop would fold in terms that are not there");
    const size_t tile = plan_.accumulators.back();
    if (const size_t next = plan_.next_loop(loop.dim, i + 1); next < tile) {
      refuse(fmt::format(
          "only the tile can be padded, so {} must be inside the innermost folded loops",
          loops_[next].name));
    }
    std::set<NodeId> staged;
    for (const StagePlan& stage : plan_.stages) {
      if (!has_dim(plan_, stage, loop.dim)) continue;
      staged.insert(stage.values.begin(), stage.values.end());
      if (can_be_padded(plan_, stage, loop.dim)) continue;
      throw IllegalStep(
          stage.line,
          fmt::format("{} is padded, so its copy must be outside the tile's loops over it, "
                      "and keep those together in the layout",
                      dim_name(loop)));
    }
    plan_.initial_needs_points |= dependences_.depends(kernel_.initial, plan_.dims[loop.dim]);
    check_spare_lanes(plan_.dims[loop.dim], staged);
  }

  void check_spare_lanes(const Dim& dim, const std::set<NodeId>& staged) const {
    std::set<NodeId> spare = staged;  // what has no true value in the padding
    spare.insert({dim.counter, kernel_.accumulator});
    std::set<NodeId> done = spare;
    const auto is_done = [&](NodeId id) { return id < kernel_.first_node || done.contains(id); };
    post_order(graph_, kernel_.update, is_done, [&](NodeId id) {
      const Node& node = graph_[id];
      done.insert(id);
      if (std::ranges::none_of(node.operands, [&](NodeId x) { return spare.contains(x); })) return;
      spare.insert(id);
      if (node.op == Op::Read) {
        refuse(fmt::format(
            "the padding would read past the end of {0}: stage each input that depends on {0}",
            dim.name));
      }
      if (can_fail_on_any_operand(graph_, node))
        refuse(fmt::format("the `{}` of this kernel could fail on the padding", spelling(node.op)));
    });
  }

  const Kernel& kernel_;
  const Surroundings& around_;
  const Graph& graph_;
  const Dependences dependences_;
  LoopPlan plan_;
  std::vector<Loop>& loops_;
  std::vector<std::pair<Stage*, StatementId>> stages_;
  std::vector<std::pair<Parts*, StatementId>> parts_;
  StatementId line_ = kNoStatement;  // of the step that is being looked at
};

}  // namespace

size_t LoopPlan::next_loop(size_t dim, size_t from) const {
  while (from < loops.size() && loops[from].dim != dim) ++from;
  return from < loops.size() ? from : kNoLoop;
}

void count_body(int64_t& bodies_left) {
  if (--bodies_left >= 0) return;
  throw IllegalStep(
      kNoStatement,
      fmt::format("the tails of these splits need more than {} copies of the body", kMostBodies));
}

size_t find_loop(const LoopPlan& plan, const std::string& name, StatementId line) {
  const auto loop = std::ranges::find(plan.loops, name, &Loop::name);
  if (loop != plan.loops.end()) return loop - plan.loops.begin();
  Names names;
  for (const Loop& other : plan.loops) names.push_back(other.name);
  throw IllegalStep(line, fmt::format("there is no loop called {}: the loops are {}", name,
                                      names.empty() ? "none" : absl::StrJoin(names, " ")));
}

std::vector<size_t> find_loops(const LoopPlan& plan, const Names& names, StatementId line) {
  std::vector<size_t> found;
  for (const std::string& name : names) {
    found.push_back(find_loop(plan, name, line));
    if (std::ranges::count(found, found.back()) > 1)
      throw IllegalStep(line, name + " is named twice");
  }
  return found;
}

LoopPlan plan_loops(const Kernel& kernel, Steps& steps, const Surroundings& surroundings) {
  return Planner(kernel, surroundings).run(steps);
}

bool is_legal(const Kernel& kernel, Steps steps, const Surroundings& surroundings) {
  try {
    plan_loops(kernel, steps, surroundings);
    return true;
  } catch (const IllegalStep&) {
    return false;
  }
}

}  // namespace uir::tiler
