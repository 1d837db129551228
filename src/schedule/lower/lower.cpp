// One kernel. Its plan is written out from the outermost loop in. Before a loop come the copies and
// the accumulators that the plan puts there, and inside the last is the kernel's body.
#include "schedule/lower/lower.h"

#include <algorithm>
#include <utility>

#include "schedule/lower/accumulators.h"
#include "schedule/lower/grid.h"
#include "schedule/lower/spool.h"
#include "schedule/lower/staging.h"

namespace uir::tiler {
namespace {

class KernelWriter {
 public:
  KernelWriter(const Site& site, const Kernel& kernel, const LoopPlan& plan)
      : site_(site), kernel_(kernel), plan_(plan), cursor_(site, kernel, plan) {}

  void write_from(size_t loop) {
    const size_t outer_stages = staged_.size();
    for (const StagePlan& stage : plan_.stages) {
      if (stage.before == loop) staged_.emplace_back(cursor_, stage);
    }
    if (std::ranges::count(plan_.accumulators, loop) == 0) {
      write_loop(loop);
    } else {
      const Accumulators inner(cursor_, loop, accumulators_);
      const Accumulators* outer = std::exchange(accumulators_, &inner);
      write_loop(loop);
      accumulators_ = outer;
      inner.finish();
    }
    while (staged_.size() > outer_stages) staged_.pop_back();
  }

 private:
  void write_loop(size_t i) {
    if (i == plan_.loops.size()) return write_body();
    const Body next = [&] { write_from(i + 1); };
    if (!is_run_of_vectors(i))
      return cursor_.in_loop(i, plan_.loops[i].axis, kernel_.folds(), next);
    cursor_.in_loop(
        i, [&](int64_t vectors, const auto&) { write_run_of_vectors(vectors); }, next);
  }

  // Without a fold, a few upcast vectors are written as one longer upcast loop. That lets the
  // emitter take each step of the body for all of them in turn.
  bool is_run_of_vectors(size_t i) const {
    const Loop& lanes = plan_.loops.back();
    const Loop& loop = plan_.loops[i];
    return !kernel_.folds() && plan_.stages.empty() && i + 2 == plan_.loops.size() &&
           loop.dim == lanes.dim && loop.axis == Axis::Upcast && lanes.axis == Axis::Upcast &&
           loop.extent <= kMaxUpcastTrips;
  }

  void write_run_of_vectors(int64_t vectors) {
    const size_t last = plan_.loops.size() - 1;
    IndexBlock run = cursor_.block_of_dim(plan_.loops[last].dim);
    run.extent = vectors * plan_.loops[last - 1].step;
    cursor_.in_block(plan_.loops[last].dim, run, [&] { write_from(last); });
  }

  void write_body() {
    count_body(site_.bodies_left);
    Replacements known;
    for (const StagedValues& values : staged_) values.read_into(known);
    if (!kernel_.folds()) return cursor_.write_outputs(known);
    Graph& graph = site_.graph();
    const OriginScope scope(graph, graph[kernel_.update].origin.derived());
    known[kernel_.accumulator] = accumulators_->read();
    accumulators_->write(cursor_.value(kernel_.update, std::move(known)));
  }

  const Site& site_;
  const Kernel& kernel_;
  const LoopPlan& plan_;
  Cursor cursor_;
  std::vector<StagedValues> staged_;
  const Accumulators* accumulators_ = nullptr;
};

}  // namespace

void lower(const Site& site, const Kernel& kernel, Steps& steps) {
  const OriginScope scope(site.graph(), kernel.origin);
  LoopPlan plan = plan_loops(kernel, steps, site.surroundings());
  if (plan.grid) return write_grid(site, kernel, plan, *plan.grid);
  if (!plan.needs_spool) return KernelWriter(site, kernel, plan).write_from(0);
  const Spool spool(site, kernel, plan);
  KernelWriter(site, spool.writer(), plan).write_from(0);
  spool.copy_out();
}

}  // namespace uir::tiler
