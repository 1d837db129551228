// What the choosers share: the kernel as they see it, and a way to write down its steps.
#pragma once

#include "schedule/choose/machine.h"
#include "schedule/lower/loop_plan.h"

namespace uir::tiler {

// A size from `least` to `most`, a multiple of `least`, that leaves nothing over if one can.
int64_t even_block(int64_t trips, int64_t least, int64_t most);

// Whether whole blocks can cover `trips` with few indices done twice.
bool wastes_little(const Machine& machine, int64_t trips, int64_t block);

Names names_of(const DimList& dims);
Names operator+(Names a, const Names& b);

class Script {
 public:
  Script(const Kernel& whole, const Machine& its_machine, const Surroundings& its_surroundings);

  const Machine& machine;
  const Surroundings& surroundings;
  const Graph& graph;
  // What is left to schedule: without loops of one trip, and with only one thread's share.
  const Kernel& kernel() const { return kernel_; }
  const Dependences& dependences() const { return *dependences_; }

  // Shares out a kept loop, in blocks. It must be the first step.
  void put_on_threads(const Dim& dim, int64_t block);

  // Returns the loop over blocks, or nothing if one block holds all the trips. `loop` runs in it.
  Names split(const std::string& loop, int64_t size, const std::string& outer,
              Tail tail = Tail::Peel);
  // Returns both new loops. A name that is taken gets a number.
  Names rename_and_split(const std::string& loop, int64_t size, const std::string& outer,
                         const std::string& inner, Tail tail = Tail::Peel);
  struct FoldBlocks {
    Names outer;
    Names inner;
    int64_t steps;  // of the inner ones
  };
  // Divides the folded loops, so that the inner ones make at most so many steps.
  FoldBlocks block_fold(int64_t most_steps);
  // Splits a loop into `v`, over vectors, and `lane`, and returns them. A few vectors are unrolled.
  Names vectorize(const std::string& loop, Tail tail = Tail::Peel);
  void upcast(const Names& loops);
  // Comes after the splits and upcasts. Any other loops go outside these.
  void order(const Names& inner);
  // Copies these parts of the kernel's body just before the loop `before`.
  void stage(NodeIds values, const std::string& before, const Names& layout,
             OptionalSteps copy = {});
  // Copies constants once, in the order of the loops.
  void pack(NodeIds values);
  void parts(const std::string& loop) { steps_.push_back({Parts{loop}}); }

  // Overlap where the kernel allows it.
  Tail overlap() const { return can_repeat(graph, {&kernel_, 1}) ? Tail::Overlap : Tail::Peel; }
  // Turns any tail=pad that the kernel does not allow into tail=peel.
  void pad_only_if_legal();
  Steps finish() && { return std::move(steps_); }

 private:
  struct NamedLoop {
    std::string name;
    int64_t trips;
    Dim dim;  // that it runs over
  };
  std::vector<NamedLoop>::iterator find(const std::string& name);
  std::string fresh(const std::string& wanted, const std::string& replacing);

  const Kernel& whole_;
  Kernel kernel_;
  std::optional<Dependences> dependences_;
  std::vector<NamedLoop> loops_;
  Names thread_;
  Names upcast_;
  std::set<NodeId> staged_;
  Steps steps_;
};

// Each chooser looks at how the kernel's reads and writes move with its loops. If it suits, it
// writes steps and says what they do. If not, it leaves the script alone.
using Remark = std::optional<std::string>;

// No fold: vectors along the output, and squares transposed in registers for reads that run across.
Remark choose_for_elementwise(Script& script);
// A fold with constant operands, whatever else it is.
Remark choose_for_weights(Script& script);
// A fold whose operands are each reused along some kept loop: a matmul or a relative of it.
Remark choose_for_contraction(Script& script);
// A fold whose reads are contiguous along a kept loop.
Remark choose_for_column_fold(Script& script);
// A fold whose reads are contiguous along the folded loop.
Remark choose_for_row_fold(Script& script);

struct ThreadShare {
  Dim dim;
  int64_t block;
};
// `lead` is the outermost loop over the output. In place, its trips write where the results belong.
std::optional<ThreadShare> share_out(const Script& script, const Dim& lead, bool is_in_place);

// The loop that goes through a layer's panels, if its weights do not stay in cache.
std::optional<Dim> columns_of_large_weights(const Script& script);
// Whether a contraction would reuse its panels along this kept loop.
bool reuses_along(const Script& script, const Dim& dim);
// Whether a row fold would be as fast on a row alone as on a vector of rows.
bool is_fast_on_one_row(const Script& script);

// The steps of a copy that reads vectors along one loop, and writes them along another.
Steps transposing_copy(const std::string& read_along, const std::string& written_along);

}  // namespace uir::tiler
