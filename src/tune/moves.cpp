#include "tune/moves.h"

#include <algorithm>
#include <set>

namespace uir::tuner {
namespace {

using namespace tiler;

template <typename Action>
std::vector<Action*> all_of(Steps& steps) {
  std::vector<Action*> found;
  for (Step& step : steps) {
    if (auto* action = std::get_if<Action>(&step.action)) found.push_back(action);
  }
  return found;
}

int64_t near(int64_t n, Random& random) {
  return std::max<int64_t>(1, random.one_of({n - 1, n + 1, n - 2, n + 2, n / 2, n * 2, n * 4, n / 4,
                                             n * 2 / 3, n * 3 / 2}));
}

class Mutator {
 public:
  Mutator(Steps& steps, Random& random) : steps_(steps), random_(random) {
    for (const Bind* bind : all_of<Bind>(steps))
      bound_.insert(bind->loops.begin(), bind->loops.end());
    const std::vector<Order*> orders = all_of<Order>(steps);
    if (!orders.empty()) order_ = &orders.back()->loops;
  }

  void mutate() {
    const int64_t kind = random_.below(10);
    if (kind < 3) resize();  // and again, since a tile grows one way only if it shrinks the other
    if (kind < 6) return resize();
    if (kind == 6) return random_.percent(50) ? change_tail() : change_stage();
    const std::vector<size_t> loops = free_loops();
    if (loops.empty()) return;
    const size_t loop = random_.one_of(loops);
    if (kind == 7) return add_block(loop);
    std::swap((*order_)[loop], (*order_)[random_.one_of(loops)]);
  }

 private:
  // The positions in the order of the loops that have no axis.
  std::vector<size_t> free_loops() const {
    std::vector<size_t> loops;
    for (size_t i = 0; order_ != nullptr && i < order_->size(); ++i) {
      if (!bound_.contains((*order_)[i])) loops.push_back(i);
    }
    return loops;
  }

  // Blocks stay multiples of those inside them, and vectors keep their lanes.
  void resize() {
    std::vector<Split*> splits = all_of<Split>(steps_);
    if (splits.empty()) return;
    const auto chosen = splits.begin() + random_.below(std::ssize(splits));
    if (order_ != nullptr && (*chosen)->inner == order_->back() &&
        bound_.contains(order_->back()) &&
        std::ranges::find(chosen + 1, splits.end(), (*chosen)->inner, &Split::loop) == splits.end())
      return;
    const auto inside = std::ranges::find(chosen + 1, splits.end(), (*chosen)->inner, &Split::loop);
    const int64_t unit = inside == splits.end() ? 1 : (*inside)->size;
    (*chosen)->size = unit * near((*chosen)->size / unit, random_);
    const Split* inner = *chosen;
    for (auto outer = std::reverse_iterator(chosen); outer != splits.rend(); ++outer) {
      if ((*outer)->inner != inner->loop) continue;
      (*outer)->size = std::max<int64_t>((*outer)->size / inner->size, 1) * inner->size;
      inner = *outer;
    }
  }

  void change_tail() {
    const std::vector<Split*> splits = all_of<Split>(steps_);
    if (splits.empty()) return;
    Tail& tail = random_.one_of(splits)->tail;
    tail = tail == Tail::Peel ? Tail::Overlap : Tail::Peel;
  }

  void change_stage() {
    const std::vector<Stage*> stages = all_of<Stage>(steps_);
    const std::vector<size_t> loops = free_loops();
    if (stages.empty() || loops.empty()) return;
    Stage* stage = random_.one_of(stages);
    if (random_.percent(50)) {
      stage->at = (*order_)[random_.one_of(loops)];
      stage->copy.reset();
      return;
    }
    std::erase_if(steps_,
                  [&](const Step& step) { return std::get_if<Stage>(&step.action) == stage; });
  }

  void add_block(size_t loop) {
    const std::string name = (*order_)[loop];
    const Split split{name, int64_t{2} << random_.below(8), name + "o", name};
    order_->insert(
        order_->begin() + random_.below(std::max<int64_t>(1, static_cast<int64_t>(loop))),
        split.outer);
    const auto first_order = std::ranges::find_if(
        steps_, [](const Step& step) { return std::holds_alternative<Order>(step.action); });
    steps_.insert(first_order, {split});
  }

  Steps& steps_;
  Random& random_;
  std::set<std::string> bound_;
  Names* order_ = nullptr;
};

void mutate(Steps& steps, Random& random) {
  const std::vector<Stage*> stages = all_of<Stage>(steps);
  if (!stages.empty() && random.percent(10)) {
    if (OptionalSteps& copy = random.one_of(stages)->copy) return mutate(*copy, random);
  }
  Mutator(steps, random).mutate();
}

}  // namespace

Machine varied(Machine machine, Random& random) {
  for (int64_t Machine::*number :
       {&Machine::math_vectors,     &Machine::ordered_vectors, &Machine::chains,
        &Machine::most_rows,        &Machine::first_cache,     &Machine::second_cache,
        &Machine::fold_block,       &Machine::row_block,       &Machine::rows_per_packing,
        &Machine::rows_per_stream,  &Machine::paced_steps,     &Machine::steps_per_scatter,
        &Machine::blocks_per_copy,  &Machine::column_block,    &Machine::long_row,
        &Machine::transpose_block,  &Machine::most_fused,      &Machine::work_per_element,
        &Machine::work_for_threads, &Machine::thread_blocks}) {
    if (random.percent(25))
      machine.*number = std::max<int64_t>(1, machine.*number * random.one_of({1, 2, 8, 16}) / 4);
  }
  // The usual tile is an eighth of the registers wide.
  if (random.percent(25)) machine.registers = 8 * random.between(1, machine.registers / 8);
  if (random.percent(15)) machine.tile_tail = Tail::Overlap;
  return machine;
}

Schedule mutated(Schedule schedule, Random& random) {
  if (!schedule.fuse) {
    mutate(schedule.steps, random);
    schedule.remark = "";
  } else if (random.percent(25)) {
    schedule.fuse->rows = near(schedule.fuse->rows, random);
  } else {
    Schedule& member = schedule.members[random.below(std::ssize(schedule.members))];
    member = mutated(member, random);
  }
  return schedule;
}

}  // namespace uir::tuner
