// Each op that may fail gets a test of its operand, and a harmless operand where the test fails:
//
//   q = div a b      becomes      ok = b != 0;  q = div a (ok ? b : 1);  flag = max(flag, !ok)
//
// The language computes a value wherever its operands are known, even if no trip or lane uses it.
// So the flag is written straight after the last read or counter that the op depends on.
#include "driver/error_flag.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "ir/copy.h"
#include "lang/placement/execution_order.h"
#include "lang/placement/inline_calls.h"
#include "lang/types/oracle_intervals.h"
#include "loops/nest/bounds.h"
#include "loops/nest/delinearize.h"
#include "loops/nest/linearize.h"
#include "loops/nest/parallel.h"

namespace uir {
namespace {

// The trips of a thread loop cannot share a flag, so each has its own.
constexpr int64_t kMostThreadFlags = int64_t{1} << 26;

NodeId add_last_buffer(Program& program, DType dtype, int64_t size) {
  Graph& graph = program.graph;
  const std::string last =
      program.buffers.empty() ? "" : graph.buffer(graph[program.buffers.back()]).slot;
  return program.buffers.emplace_back(graph.buffer(dtype, size, {.slot = "1" + last}));
}

class Flagger {
 public:
  explicit Flagger(const Nest& nest)
      : from_(nest), to_(nest.sibling()), graph_(to_.program.graph), bounds_(graph_) {}

  // Nothing if a thread loop may have too many trips.
  std::optional<Nest> run() && {
    copy_nodes();
    to_.program.adopt_roots(from_.program, copies_);
    for (const auto& [alloc, loop] : from_.private_allocs) {
      to_.private_allocs[copies_[alloc]] = copies_[loop];
    }
    flag_ = add_last_buffer(to_.program, DType::I32, 1);
    add_flag_writes(kNoNode, kNoNode, to_.body);
    copy_block(from_.body, kNoNode, to_.body);
    for (const auto& [thread, flags] : thread_flags_) {
      if (graph_[flags].size() > kMostThreadFlags) return std::nullopt;
      const NodeId all = read(flags, graph_.integer(0), graph_[flags].shape, to_.body);
      raise(flag_, graph_.integer(0), graph_.reduce(all, Op::Max, 1), to_.body);
    }
    return std::move(to_);
  }

 private:
  void copy_nodes() {
    const Graph& from = from_.program.graph;
    std::vector<NodeId> statements{kNoNode};
    std::vector<size_t> known_at(from.size());  // a position in `statements`
    std::vector<NodeId> roots = from_.program.buffers;
    for_each_statement(from_.body, [&](NodeId id) {
      known_at[id] = statements.size();
      statements.push_back(id);
      roots.push_back(id);
    });
    const std::vector<bool> used = cone(from, roots);
    copies_.assign(from.size(), kNoNode);
    for (NodeId id = 0; id < from.size(); ++id) {
      if (!used[id]) continue;
      std::vector<NodeId> operands;
      for (NodeId operand : from[id].operands) {
        operands.push_back(copies_[operand]);
        known_at[id] = std::max(known_at[id], known_at[operand]);
      }
      copies_[id] = graph_.rebuild(from[id], operands);
      if (!bounds_.may_fail(copies_[id])) continue;
      graph_.set_origin(from[id].origin.derived("check"));
      make_safe(from[id].op, operands, failures_[statements[known_at[id]]]);
      copies_[id] = graph_.rebuild(from[id], operands);
    }
  }

  // Each of the `failures` is an i32 scalar: 1 if some element was replaced, and otherwise 0.
  void make_safe(Op op, std::vector<NodeId>& operands, std::vector<NodeId>& failures) {
    const auto require = [&](NodeId& operand, NodeId is_ok, Scalar otherwise) {
      const Dims shape = graph_[operand].shape;
      const NodeId failed = graph_.apply(Op::Where, {is_ok, graph_.filled(Scalar::of(0), shape),
                                                     graph_.filled(Scalar::of(1), shape)});
      failures.push_back(shape.empty() ? failed : graph_.reduce(failed, Op::Max, shape.size()));
      operand = graph_.apply(Op::Where, {is_ok, operand, graph_.filled(otherwise, shape)});
    };
    const auto require_below = [&](NodeId& operand, int32_t end) {
      require(operand, is_between(Scalar::of(-1), operand, Scalar::of(end)), Scalar::of(0));
    };
    if (op == Op::Div || op == Op::Mod) {
      require(operands[1], graph_.convert(Op::Cast, operands[1], DType::Bool), Scalar::of(1));
    } else if (op == Op::Shl) {
      require_below(operands[1], 32);
    } else if (op == Op::Cast) {
      const Scalar too_low = Scalar::of(std::nextafter(-0x1p31F, -INFINITY));
      require(operands[0], is_between(too_low, operands[0], Scalar::of(0x1p31F)), Scalar::of(0.0F));
    } else {
      const Dims extents = graph_[operands[0]].shape;
      for (size_t i = 1; i < operands.size(); ++i) require_below(operands[i], extents[i - 1]);
    }
  }

  // Both ends are left out, and so is NaN.
  NodeId is_between(Scalar low, NodeId value, Scalar high) {
    const Dims shape = graph_[value].shape;
    const NodeId above = graph_.apply(Op::CmpLt, {graph_.filled(low, shape), value});
    const NodeId below = graph_.apply(Op::CmpLt, {value, graph_.filled(high, shape)});
    return graph_.apply(Op::Where, {above, below, graph_.filled(Scalar::of(false), shape)});
  }

  // `thread` is the counter of the thread loop around the block, or kNoNode.
  void copy_block(const Block& block, NodeId thread, Block& copy) {
    for (const Statement& statement : block) {
      const NodeId id = copies_[statement.node];
      copy.push_back({id});
      if (graph_[id].op != Op::Range) {
        add_flag_writes(statement.node, thread, copy);
        continue;
      }
      const NodeId inner_thread = graph_[id].axis() == Axis::Thread ? id : thread;
      add_flag_writes(statement.node, inner_thread, copy.back().body);
      copy_block(statement.body, inner_thread, copy.back().body);
    }
  }

  void add_flag_writes(NodeId after, NodeId thread, Block& block) {
    const auto failures = failures_.find(after);
    if (failures == failures_.end()) return;
    for (NodeId failed : failures->second) {
      graph_.set_origin(graph_[failed].origin);
      if (thread == kNoNode) {
        raise(flag_, graph_.integer(0), failed, block);
      } else {
        raise(flags_of(thread), thread, failed, block);
      }
    }
  }

  NodeId flags_of(NodeId thread) {
    const auto [flags, is_new] = thread_flags_.try_emplace(thread);
    if (is_new) flags->second = graph_.alloc(DType::I32, provable_.of(thread).hi + 1);
    return flags->second;
  }

  NodeId read(NodeId storage, NodeId offset, Dims shape, Block& block) {
    block.push_back({graph_.make(Op::Read, DType::I32, shape, std::array{storage, offset})});
    return block.back().node;
  }

  void raise(NodeId storage, NodeId offset, NodeId failed, Block& block) {
    const NodeId raised = graph_.apply(Op::Max, {read(storage, offset, {}, block), failed});
    block.push_back({graph_.make(Op::Write, DType::Void, {}, std::array{storage, offset, raised})});
  }

  const Nest& from_;
  Nest to_;
  Graph& graph_;
  Bounds bounds_;
  OracleIntervals provable_{graph_, Dialect::Classic};
  std::vector<NodeId> copies_;
  std::map<NodeId, std::vector<NodeId>>
      failures_;  // by the statement to follow; kNoNode is the start
  NodeId flag_ = kNoNode;
  std::map<NodeId, NodeId> thread_flags_;
};

// Leaves every run to the interpreter.
Program only_raising_the_flag(const Program& program) {
  Program result = program.sibling();
  Graph& graph = result.graph;
  for (NodeId buffer : program.buffers) result.buffers.push_back(graph.add(program.graph[buffer]));
  store_in_new_buffer(result, graph.integer(1));
  return result;
}

}  // namespace

void store_in_new_buffer(Program& program, NodeId value) {
  Graph& graph = program.graph;
  const DType dtype = graph[value].dtype;
  const Shape flat{graph[value].size()};
  const NodeId buffer = add_last_buffer(program, dtype, flat[0]);
  const NodeId elements = graph.reshape(value, flat);
  const NodeId store = graph.make(Op::Store, DType::Void, {}, std::array{buffer, elements});
  graph.make(Op::After, dtype, flat, std::array{buffer, store});
}

std::optional<Program> with_error_flag(const Program& program) {
  // The asserts stay in the graph, where they pin loads, but are not run.
  Program kernel = inline_calls(copy_of(program));
  kernel.asserts.clear();
  kernel.out = kNoNode;

  const std::vector<bool> needed = cone(kernel.graph, final_versions(kernel));
  Bounds bounds(kernel.graph);
  bool may_fail = false;
  for (NodeId id = 0; id < kernel.graph.size(); ++id) {
    if (needed[id] && kernel.graph[id].op == Op::Param) return only_raising_the_flag(program);
    may_fail = may_fail || (needed[id] && bounds.may_fail(id));
  }
  // In 10-411 every op has a result, and checking has proved every index.
  if (!may_fail || program.header.dialect != Dialect::Classic) return std::nullopt;

  Nest nest = linearize(std::move(kernel));
  make_plain(nest,
             [&](const Statement& loop) { return is_gpu_loop(nest.program.graph, loop.node); });
  const std::optional<Nest> flagged = Flagger(nest).run();
  return flagged ? delinearize(*flagged) : only_raising_the_flag(program);
}

}  // namespace uir
