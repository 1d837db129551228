// The state of one execution: a value for each node, and the contents of each buffer and alloc.
//
// A schedule is run one top-level item at a time. A loop is first turned into a flat list of steps,
// with every choice made that does not depend on the data, and that list is repeated.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lang/placement/placement.h"
#include "run/interpreter.h"
#include "run/tensor_ops.h"

namespace uir {

class Machine {
 public:
  // A tensor is freed when the last node of `order` that uses it has run.
  Machine(const Program& program, const Placement& placement, const RunInputs& inputs,
          NodeIds order);

  // Makes one more use of a node, so that it can be read after the run.
  void keep(NodeId id);
  void watch(NodeId id, std::function<void(Trip)> report);

  // One node, or one loop from its range to its end. Throws RuntimeError.
  void run(NodeIds item);
  // Frees what only this item still needed.
  void retire(NodeIds item);

  // A value, or what a version or view holds now.
  Tensor read(NodeId id);
  // How the operands of an assert differ, if they do.
  std::optional<std::string> failure_of(NodeId assertion);

 private:
  struct Memory {
    SharedWords words;  // a long load shares them, until the next store
    int64_t size = 0;
  };

  struct Step {
    // Most of a loop is index arithmetic, so that does without the call that Scalar makes.
    enum class Kind : uint8_t { AddI32, MulI32, Scalar, Load, Store, Loop, Report, General };

    Kind kind;
    NodeId node;
    NodeId a = 0;
    NodeId b = 0;
    NodeId c = 0;
    uint32_t body_length = 0;  // the steps that follow a Loop and belong to it
    decltype(RowOp::on_scalars) compute = nullptr;
    Memory* memory = nullptr;
  };

  // machine.cpp: loops and scalars
  void add_steps(NodeId id, std::vector<size_t>& open_loops);
  std::optional<Step> step_for(NodeId id);
  void execute(const Step* step, const Step* end);
  void repeat(const Step& loop);
  std::vector<Trip::Counter> counters_at(NodeId id) const;
  [[noreturn]] void fail(NodeId id, const std::string& message) const;
  [[noreturn]] void fail_in(const Step& step) const;

  // machine_memory.cpp
  Memory& memory_of(NodeId id);
  void make_writable(Memory& memory, NodeId writer);
  [[noreturn]] void out_of_bounds(NodeId access) const;
  Value load(NodeId memory_node);
  void store(NodeId id);
  void multiply_tiles(NodeId mma);
  void zero(NodeId alloc);

  // machine_tensors.cpp
  Value value_of(NodeId id);
  void run_general(NodeId id);
  Value evaluate_general(NodeId id);
  bool lacks_padding(NodeId id) const { return tensors_[id] && tensors_[id]->lacks_padding; }
  Value add_pad(NodeId id, NodeId sum, NodeId pad);
  Value argument(NodeId param);
  Shape corner_of(NodeId id) const;

  const Program& program_;
  const Graph& graph_;
  const Placement& placement_;
  const RunInputs& inputs_;
  Budget budget_;
  TensorOps ops_;

  // By node. A scalar's bits are in `scalars_`, and so is a view's offset into its storage.
  std::vector<uint32_t> scalars_;
  std::vector<std::unique_ptr<Value>> tensors_;
  std::vector<uint32_t> uses_left_;
  std::map<NodeId, Memory> memories_;
  std::multimap<NodeId, NodeId> private_allocs_;  // by the loop that owns them
  std::map<NodeId, const Bits*> given_contents_;

  std::vector<Step> steps_;
  NodeId watched_ = kNoNode;
  std::function<void(Trip)> report_;
};

}  // namespace uir
