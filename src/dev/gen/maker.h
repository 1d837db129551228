// Grows one random program, from the outputs down: each function is asked for a type, picks an op
// that gives it, and asks for that op's operands.
//
// Types and bounds come out right by construction. Memory order does not always, and that is on
// purpose: programs near the edge of validity are the ones that test placement. The caller checks
// the result, and draws again if it must.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "dev/draft/week.h"
#include "dev/equiv/sampler.h"
#include "ir/program.h"
#include "lang/types/open_ranges.h"
#include "lang/types/oracle_intervals.h"
#include "support/random.h"

namespace uir {

class Maker {
 public:
  Maker(uint64_t seed, const Header& header);

  // Call one of these, once. The graph may hold sugar, so it is only good for printing.
  // Each assert expects zeros, for now.
  Program make_run_test();
  Program make_simplify_test();
  Program make_render_test();
  Program make_cuda_test(bool in_kernel_form);

 private:
  // A buffer or an alloc, as the statements so far have left it.
  struct Memory {
    NodeId storage;
    NodeId version;
    NodeId effect = kNoNode;  // the last one, which builds on `version`
    std::vector<NodeId> history;
    bool is_writable = true;
    int64_t slice = 0;  // in a thread or device loop, how many elements each trip owns; 0 if none
    bool is_replicated = false;  // the device loop that is open has read it whole
  };
  struct Body {
    NodeId result;
    std::vector<NodeId> params;
  };
  // What an expression may use.
  struct Scope {
    std::vector<NodeId> values;
    std::vector<NodeId> counters;  // of the loops around it, outermost first
    bool has_memory = false;
    bool is_outside = false;    // it may depend on no counter
    NodeId variable = kNoNode;  // it is part of a loss that is differentiated by this
  };
  // A loop's counter, or a sum of counters, and how many values it takes.
  struct Subscript {
    NodeId node;
    int64_t extent;
  };
  using Subscripts = std::vector<Subscript>;
  // The kernel that is open. The lists are of memories.
  struct Grid {
    NodeId block = kNoNode;
    int64_t threads = 0;
    std::vector<size_t> shared;
    std::map<size_t, int64_t> per_thread;  // shared memory of which each thread keeps to so much
    std::optional<size_t> tiles;           // shared memory that was filled for an mma
    std::vector<size_t> reads;
    std::vector<size_t> outputs;  // a buffer that it writes is out of reach from then on
    std::vector<size_t> phase_reads;
    std::vector<size_t> phase_writes;
  };

  bool has(int first_week) const { return program_.header.week >= first_week; }
  bool is_classic() const { return program_.header.dialect == Dialect::Classic; }
  bool has_floats() const { return program_.header.has_loops(); }

  // maker.cpp: whole programs.
  void add_params();
  void add_work();
  NodeId observed();
  void add_assert(NodeId node);

  // values.cpp: elementwise ops and calls.
  DType any_dtype();
  DType number_dtype();
  NodeId value(DType dtype, const Shape& shape, int depth);
  NodeId scalar(DType dtype, int depth) { return value(dtype, {}, depth); }
  NodeId outside_value(DType dtype, const Shape& shape, int depth);
  NodeId leaf(DType dtype, const Shape& shape);
  std::optional<NodeId> known_value(DType dtype, const Shape& shape);
  Scalar literal(DType dtype);
  NodeId apply_with(Op op, NodeId operand, Scalar constant);
  NodeId elementwise(DType dtype, const Shape& shape, int depth);
  NodeId combine(NodeId left, NodeId right);
  NodeId unary(NodeId operand);
  NodeId division(NodeId left, NodeId right);
  NodeId comparison(const Shape& shape, int depth);
  NodeId cast(NodeId operand, DType dtype);
  NodeId index_arithmetic(int depth);
  NodeId below(int64_t limit, int depth);
  NodeId confined(NodeId number, int64_t limit);
  NodeId param(uint32_t slot, DType dtype, const Shape& shape);
  NodeId call(DType dtype, const Shape& shape, int depth);
  Body call_body(DType dtype, const Shape& shape, int depth);

  // tensors.cpp: ops that change shapes, and gradients.
  Shape any_shape();
  Shape factors_of(int64_t count);
  NodeId reshaping(DType dtype, const Shape& shape, int depth);
  NodeId stacked(DType dtype, const Shape& shape, int depth);
  NodeId indexed(DType dtype, const Shape& shape, int depth);
  NodeId expanded(DType dtype, const Shape& shape, int depth);
  NodeId reduced(DType dtype, const Shape& shape, int depth);
  NodeId permuted(DType dtype, const Shape& shape, int depth);
  NodeId padded(DType dtype, const Shape& shape, int depth);
  NodeId windowed(DType dtype, const Shape& shape, int depth);
  NodeId matmul(NodeId left, NodeId right);
  NodeId gradient(const Shape& shape, int depth);
  NodeId fitted(NodeId tensor, const Shape& shape);
  NodeId reshaped(NodeId tensor, const Shape& shape);

  // loops.cpp: memory, and loops of any form.
  size_t add_memory(DType dtype, int64_t size, bool is_alloc = false);
  size_t memory_for(DType dtype, int64_t width, bool to_write);
  NodeId latest(size_t memory);
  NodeId place_in(size_t memory, NodeId version, const Shape& shape);
  NodeId load(DType dtype, const Shape& shape);
  void write(size_t memory, NodeId place, NodeId stored);
  void record(size_t memory, NodeId effect);
  void add_store();
  void add_block(int depth);
  void add_loop(int depth);
  NodeId trip_count(Axis axis);
  void share_out_memory(NodeId range);
  std::vector<NodeId> open_loop(NodeId range);
  void close_loop(const std::vector<NodeId>& effects_before, bool may_orphan = false);

  // kernels.cpp: the kernels of a neural network, at sizes that leave vector tiles ragged edges.
  Shape awkward_sizes(size_t count);
  NodeId input(DType dtype, const Shape& shape);
  NodeId broadcast(NodeId tensor, size_t axis, const Shape& shape);
  NodeId epilogue(NodeId tensor);
  NodeId contraction(DType dtype);
  NodeId convolution(DType dtype);
  NodeId row_chain(NodeId matrix);
  void add_tensor_kernel();
  void store_tensor(NodeId tensor);
  NodeId element(size_t memory, const Subscripts& subscripts, bool is_plain);
  NodeId operand_over(DType dtype, Subscripts subscripts);
  void add_loop_kernel();

  // gpu.cpp: kernels, phases and device loops.
  void add_gpu_work();
  void add_host_work();
  void add_i8_tensor();
  void add_launches();
  void within_loop(int64_t trips, Axis axis, const std::function<void()>& body);
  void add_device_loop();
  void add_kernel();
  void add_step();
  void add_phase(bool is_last);
  void add_thread_store(NodeId thread, bool is_shared);
  void add_tile_product();
  void add_tile_fill();
  NodeId tile_start();
  void add_mma(std::vector<NodeId> owners);

  // gpu_accesses.cpp: the memory, offsets and values of a kernel.
  NodeId anchored(NodeId stored, NodeId place);
  NodeId inside_kernel(NodeId counter);
  Subscript row_major(const std::vector<NodeId>& counters, int64_t width);
  Subscript digits(const std::vector<NodeId>& counters);
  Subscript positional(const Subscripts& parts, int64_t width, bool has_gaps);
  size_t destination(DType dtype, int64_t room, bool is_shared);
  void note_write(size_t memory);
  bool is_usable_buffer(size_t memory) const;
  int64_t room_in(size_t memory, bool would_shard);
  size_t add_gpu_memory(DType dtype, int64_t room, bool is_shared, bool is_sharded);
  NodeId gpu_place(size_t memory, NodeId offset);
  NodeId gpu_index(int64_t limit, NodeId without = kNoNode);
  NodeId gpu_load(size_t memory);
  NodeId gpu_leaf();
  NodeId gpu_value(DType dtype, int depth);
  DType element_dtype();
  NodeId converted(NodeId operand, DType dtype);

  Program program_;
  Graph& graph_ = program_.graph;
  OracleIntervals intervals_;
  OpenRanges open_{graph_};
  Random random_;
  Sampler sampler_;
  Style style_;  // of the buffers' data
  Scope scope_;
  std::vector<Memory> memories_;
  std::vector<Body> bodies_;
  NodeId thread_ = kNoNode;  // the thread loop that is open
  NodeId device_ = kNoNode;  // and the device loop
  Grid grid_;
};

inline Shape shape_of(const Node& node) { return {node.shape.begin(), node.shape.end()}; }

}  // namespace uir
