// The statements are copied in order. A store of a tensor becomes a kernel, and before each
// statement come the kernels of the temporaries that plan.h says are due. If those need more
// scratch than C can have, it starts again with a plan that stores only smaller ones.
#include "loops/rangeify/rangeify.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "ir/error.h"
#include "loops/nest/accesses.h"
#include "loops/nest/parallel.h"
#include "loops/rangeify/loop_writer.h"
#include "loops/rangeify/unroll.h"

namespace uir {
namespace {

class Rangeifier {
 public:
  Rangeifier(const Nest& nest, const Timeline& timeline, const Plan& plan)
      : nest_(nest),
        from_(nest.program.graph),
        timeline_(timeline),
        plan_(plan),
        result_(nest.sibling()),
        graph_(result_.program.graph),
        builder_(result_),
        writer_(from_, plan, builder_) {
    for (NodeId value : observed_values(nest.program)) observed_.insert(value);
  }

  const std::set<const Layout*>& awkward_orders() const { return writer_.awkward_orders(); }

  Nest run() {
    for (NodeId buffer : nest_.program.buffers)
      result_.program.buffers.push_back(writer_.copy(buffer));
    copy_block(nest_.body);
    compute_due(timeline_.finish());
    for (NodeId id : nest_.program.asserts) {
      const Node& node = from_[id];
      const std::array operands{flattened(node.operands[0]), flattened(node.operands[1])};
      result_.program.asserts.push_back(graph_.rebuild(node, operands));
    }
    if (nest_.program.out != kNoNode) result_.program.out = shaped(nest_.program.out);
    for (const auto& [alloc, thread] : nest_.private_allocs) {
      if (plan_.lowering[alloc] == Lowering::Unused) continue;
      const NodeId copy = writer_.copy(alloc);
      result_.private_allocs[copy] = writer_.copy(thread);
    }
    result_.body = std::move(builder_).finish();
    return std::move(result_);
  }

 private:
  void compute_due(Time time) {
    const auto due = plan_.due.find(time);
    if (due == plan_.due.end()) return;
    for (NodeId id : due->second) writer_.materialize(id);
  }

  void copy_block(const Block& block) {
    for (const Statement& statement : block) {
      compute_due(timeline_.time_of(statement.node));
      if (plan_.lowering[statement.node] == Lowering::Unused) continue;
      const Node& node = from_[statement.node];
      graph_.set_origin(node.origin.derived());
      if (node.op == Op::Range) {
        builder_.begin_loop(writer_.copy(statement.node));
        copy_block(statement.body);
        builder_.end_loop();
      } else if (from_[node.op == Op::Write ? value_of(node) : statement.node].is_scalar()) {
        builder_.append({writer_.copy(statement.node)});
      } else if (node.op == Op::Write) {
        writer_.write(value_of(node), place_of(node));
      } else {
        copy_tensor_read(statement.node);
      }
    }
  }

  Place place_of(const Node& access) {
    const NodeId storage = writer_.copy(storage_of(access));
    return {storage, linear_form(graph_, writer_.copy(offset_of(access)))};
  }

  void copy_tensor_read(NodeId id) {
    writer_.set_place(id, place_of(from_[id]));
    if (observed_.contains(id)) builder_.append({writer_.copy(id)});
    if (plan_.lowering[id] == Lowering::Stored) writer_.materialize(id);
  }

  // An observed value, with its elements in one row.
  NodeId flattened(NodeId value) {
    const NodeId id = beneath_reshapes(from_, value);
    if (from_[id].is_scalar() || plan_.lowering[id] == Lowering::Table ||
        from_[id].op == Op::Read) {
      return writer_.copy(id);
    }
    graph_.set_origin(from_[id].origin);
    return builder_.read(writer_.place_of(id).storage, graph_.integer(0), Shape{from_[id].size()});
  }

  // %out keeps its shape. Without reshape, that takes stacks of its elements.
  NodeId shaped(NodeId value) {
    const NodeId row = flattened(value);
    const Dims shape = from_[value].shape;
    if (shape.size() <= 1) return row;
    graph_.set_origin(from_[value].origin.derived());
    std::vector<NodeId> parts;
    for (int64_t i = 0; i < from_[value].size(); ++i) {
      parts.push_back(graph_.index(row, std::array{graph_.integer(i)}));
    }
    for (size_t axis = shape.size(); axis-- > 0;) {
      std::vector<NodeId> stacks;
      for (size_t i = 0; i < parts.size(); i += shape[axis]) {
        stacks.push_back(graph_.stack(NodeIds(parts).subspan(i, shape[axis])));
      }
      parts = std::move(stacks);
    }
    return parts.front();
  }

  const Nest& nest_;
  const Graph& from_;
  const Timeline& timeline_;
  const Plan& plan_;
  Nest result_;
  Graph& graph_;
  Builder builder_;
  LoopWriter writer_;
  std::set<NodeId> observed_;
};

bool is_tensor_op(const Graph& graph, const Node& node) {
  if (is_movement(node.op) || node.op == Op::Reduce || node.op == Op::Stage) return true;
  if (node.shape.size() > 1 || (is_elementwise(node.op) && !node.is_scalar())) return true;
  return node.op != Op::Assert && std::ranges::any_of(node.operands, [&](NodeId id) {
           return graph[id].op == Op::Read && graph[id].size() > kShortVector;
         });
}

struct Lowered {
  Nest nest;
  std::vector<Decision> decisions;
};

Lowered lower(const Nest& nest, const Timeline& timeline, int64_t most_bytes) {
  Plan plan = plan_fusion(nest, timeline, most_bytes);
  Rangeifier first(nest, timeline, plan);
  Lowered lowered{first.run(), plan.decisions};
  // An index that needs a division costs far more than a layout can gain.
  const auto is_awkward = [&](const auto& entry) {
    return first.awkward_orders().contains(&entry.second);
  };
  if (std::erase_if(plan.layouts, is_awkward) > 0)
    lowered.nest = Rangeifier(nest, timeline, plan).run();
  for (const auto& [id, layout] : plan.layouts)
    lowered.decisions.push_back({nest.program.graph[id].origin, "is laid out channels-last"});
  remove_dead_statements(lowered.nest);
  return lowered;
}

// An alloc takes up room from the first top-level statement that uses it to the last.
int64_t scratch_of(const Nest& nest) {
  const Graph& graph = nest.program.graph;
  std::map<NodeId, Interval> lifetimes;
  for (int64_t time = 0; time < std::ssize(nest.body); ++time) {
    for (NodeId access : accesses_in(graph, nest.body[time])) {
      const NodeId storage = storage_of(graph[access]);
      if (graph[storage].op == Op::Alloc)
        lifetimes.emplace(storage, Interval::of(time)).first->second.hi = time;
    }
  }
  std::vector<int64_t> bytes(nest.body.size() + 1);
  for (const auto& [alloc, lifetime] : lifetimes) {
    bytes[lifetime.lo] += bytes_in(graph[alloc]);
    bytes[lifetime.hi + 1] -= bytes_in(graph[alloc]);
  }
  std::partial_sum(bytes.begin(), bytes.end(), bytes.begin());
  return std::ranges::max(bytes);
}

// If no plan fits, the first one is kept: the tiler may yet shrink its temporaries.
Lowered lower_within(const Nest& nest, int64_t scratch_bytes) {
  constexpr int kMostHalvings = 10;
  const Timeline timeline(nest.program.graph, nest.body);
  Lowered first = lower(nest, timeline, INT64_MAX);
  if (scratch_of(first.nest) <= scratch_bytes) return first;
  for (int halvings = 0; halvings <= kMostHalvings; ++halvings) {
    try {
      Lowered leaner = lower(nest, timeline, scratch_bytes >> halvings);
      if (scratch_of(leaner.nest) <= scratch_bytes) return leaner;
    } catch (const InvalidInput&) {
      break;  // with more fused, an index is too large
    }
  }
  return first;
}

// The loops that a shaped value gets would not keep to the rules of a GPU loop around them.
void give_up_gpu_loops_with_shapes(Nest& nest) {
  const Graph& graph = nest.program.graph;
  const Timeline timeline(graph, nest.body);
  const auto is_shaped = [&](NodeId id) {
    return !graph[id].is_scalar() && !is_storage(graph[id].op);
  };
  std::set<NodeId> loops;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    const auto is_table = [&](NodeId x) {
      return graph[x].op == Op::Stack && graph[x].shape.size() == 1;
    };
    const bool picks = node.op == Op::Index && is_table(node.operands[0]);
    if (!picks && !is_table(id) && (is_shaped(id) || std::ranges::any_of(node.operands, is_shaped)))
      loops.insert(timeline.home_of(id));
  }
  make_plain(nest, [&](const Statement& loop) {
    if (!is_gpu_loop(graph, loop.node)) return false;
    bool has_shapes = loops.contains(loop.node);
    for_each_statement(loop.body, [&](NodeId id) { has_shapes |= loops.contains(id); });
    return has_shapes;
  });
}

bool writes_a_buffer(const Nest& nest) {
  const Graph& graph = nest.program.graph;
  bool writes = false;
  for_each_statement(nest.body, [&](NodeId id) {
    writes |= graph[id].op == Op::Write && graph[storage_of(graph[id])].op == Op::Buffer;
  });
  return writes;
}

}  // namespace

bool has_tensor_ops(const Nest& nest) {
  const Graph& graph = nest.program.graph;
  std::vector<NodeId> roots = nest.program.roots();
  for_each_statement(nest.body, [&](NodeId id) { roots.push_back(id); });
  const std::vector<bool> used = cone(graph, roots);
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (used[id] && is_tensor_op(graph, graph[id])) return true;
  }
  return false;
}

std::vector<Decision> rangeify(Nest& nest, int64_t scratch_bytes) {
  remove_dead_statements(nest);
  if (!has_tensor_ops(nest)) return {};
  if (!nest.program.header.has_loops()) {
    nest.program = unroll_vectors(nest.program);
    return {};
  }
  give_up_gpu_loops_with_shapes(nest);
  try {
    Lowered lowered = lower_within(nest, scratch_bytes);
    nest = std::move(lowered.nest);
    return std::move(lowered.decisions);
  } catch (const InvalidInput& past_a_limit) {
    if (writes_a_buffer(nest)) throw;
    return {{past_a_limit.origin, std::string("stays a tensor: ") + past_a_limit.what()}};
  }
}

}  // namespace uir
