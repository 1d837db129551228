// Placement and scheduling say where and when each node runs. What is left is to copy the nodes in
// that order, with loads and stores as reads and writes of their storage.
//
// A nest is one execution, but the language runs each assert by itself. The two agree unless
// versions fork, or an assert needs a store to a buffer that no final version needs. For such a
// program each group of asserts gets a copy of its slice, on scratch copies of the buffers that it
// changes.
#include "loops/nest/linearize.h"

#include <algorithm>
#include <array>
#include <set>

#include "ir/access.h"
#include "lang/placement/execution_order.h"
#include "lang/placement/inline_calls.h"
#include "lang/placement/placement.h"
#include "lang/types/open_ranges.h"
#include "loops/nest/bounds.h"
#include "loops/nest/mma.h"
#include "loops/nest/parallel.h"

namespace uir {
namespace {

bool is_parallel(Axis axis) { return axis == Axis::Thread || is_gpu_axis(axis); }

// The views of the accesses in GPU loops and of mmas, and the integers that they are made of.
std::vector<bool> find_gpu_offsets(const Graph& graph, const Placement& placement) {
  std::vector<NodeId> offsets;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Op op = graph[id].op;
    if ((op != Op::Load && !is_store(op) && op != Op::Range) || !placement.is_live(id)) continue;
    if (op != Op::Mma && placement.around(placement.loop_of(id), is_gpu_axis) == kNoNode) continue;
    if (op == Op::Range) offsets.push_back(id);
    for (const Access& access : accesses_of(graph, id)) offsets.push_back(access.memory);
  }
  return parts_of_offsets(graph, offsets);
}

class Linearizer {
 public:
  Linearizer(const Program& program, const Placement& placement)
      : program_(program),
        from_(program.graph),
        placement_(placement),
        nest_{program.sibling()},
        graph_(nest_.program.graph),
        builder_(nest_),
        bounds_(graph_),
        copy_(from_.size(), kNoNode),
        offset_(from_.size(), kNoNode),
        keeps_form_(find_gpu_offsets(from_, placement)),
        values_(program.asserts) {
    if (program.out != kNoNode) values_.push_back(program.out);
  }

  Nest whole() && {
    for (NodeId buffer : program_.buffers) add_buffer({buffer, buffer});
    const std::vector<NodeId> finals = final_versions(program_);
    std::vector<NodeId> roots = finals;
    roots.insert(roots.end(), values_.begin(), values_.end());
    if (placement_.has_forks() || buffer_stores_under(roots) != buffer_stores_under(finals)) {
      copy_values_on_scratch();
      copy_slice(finals, /*on_scratch=*/false);
    } else {
      copy_slice(roots, /*on_scratch=*/false);
    }
    return std::move(*this).finish(values_);
  }

  Nest kernel() && {
    for (NodeId buffer : program_.buffers) add_buffer({buffer, buffer});
    copy_slice(final_versions(program_), /*on_scratch=*/false);
    return std::move(*this).finish({});
  }

  Nest checks(std::span<const GivenVersion> given) && {
    for (const GivenVersion& one : given) add_buffer(one);
    reads_given_versions_ = true;
    copy_values_on_scratch();
    return std::move(*this).finish(values_);
  }

 private:
  void add_buffer(GivenVersion given) {
    buffers_[given.version] = graph_.add(from_[given.buffer]);
    nest_.program.buffers.push_back(buffers_[given.version]);
  }

  Nest finish(NodeIds values) && {
    for (NodeId value : values) {
      if (value == program_.out) {
        nest_.program.out = results_.at(value);
      } else {
        nest_.program.asserts.push_back(results_.at(value));
      }
    }
    nest_.body = std::move(builder_).finish();
    make_plain(nest_, [&](const Statement& loop) { return sequential_.contains(loop.node); });
    return std::move(nest_);
  }

  void copy_values_on_scratch() {
    for (const std::vector<size_t>& group : execution_groups(program_, placement_, values_)) {
      std::vector<NodeId> roots;
      for (size_t i : group) roots.push_back(values_[i]);
      copy_slice(roots, /*on_scratch=*/true);
    }
  }

  bool is_buffer_store(NodeId id) const {
    return is_store(from_[id].op) && from_[placement_.storage_of(id)].op == Op::Buffer;
  }

  size_t buffer_stores_under(NodeIds roots) const {
    const std::vector<bool> needed = cone(from_, roots);
    size_t count = 0;
    for (NodeId id = 0; id < from_.size(); ++id) count += needed[id] && is_buffer_store(id) ? 1 : 0;
    return count;
  }

  void copy_slice(NodeIds roots, bool on_scratch) {
    const std::vector<NodeId> order = execution_order(from_, placement_, roots);
    for (NodeId buffer : program_.buffers) copy_[buffer] = buffers_[buffer];
    for (NodeId id : order) {
      if (from_[id].op == Op::Alloc) copy_[id] = graph_.add(from_[id]);
      if (on_scratch && is_buffer_store(id)) move_to_scratch(placement_.storage_of(id));
    }
    find_escaping_values(order, roots);
    for (NodeId id : order) copy_node(id);
    find_sequential_loops(order);
    for (NodeId id : order) {
      const NodeId owner = from_[id].op == Op::Alloc ? placement_.private_to(id) : kNoNode;
      if (owner != kNoNode) nest_.private_allocs[copy_[id]] = copy_[owner];
    }
    for (NodeId root : roots) {
      if (!is_memory(from_[root].op)) results_[root] = value_here(root);
    }
  }

  // The rules of parallel loops are checked before calls are inlined. Inlining can then let a load
  // sink into one, with no cell of its own, and the trips must run in order to mean what the
  // language says. So must those that carry a value out.
  void find_sequential_loops(NodeIds order) {
    OpenRanges open(from_);
    for (NodeId id : order) {
      const bool escapes = escapes_.contains(id);
      if (from_[id].op != Op::Load && !escapes) continue;
      bool is_sequential = escapes;
      for (NodeId loop = placement_.around(placement_.loop_of(id), is_parallel); loop != kNoNode;
           loop = placement_.around(placement_.parent_of(loop), is_parallel)) {
        is_sequential = is_sequential || (!open.has(id, loop) && is_overwritten_in(loop, id));
        if (is_sequential) sequential_.insert(copy_[loop]);
      }
    }
  }

  // By another trip of the loop.
  bool is_overwritten_in(NodeId loop, NodeId load) const {
    const NodeId store = placement_.store_into(placement_.version_of(load));
    const NodeId owner = placement_.private_to(placement_.storage_of(load));
    const bool is_alone =
        is_gpu_axis(from_[loop].axis()) && from_.integer_value(from_[loop].operands[0]) == 1;
    return store != kNoNode && placement_.encloses(loop, placement_.loop_of(store)) && !is_alone &&
           (owner == kNoNode || !placement_.encloses(loop, owner));
  }

  void move_to_scratch(NodeId buffer) {
    if (copy_[buffer] != buffers_[buffer]) return;
    const Node& node = from_[buffer];
    graph_.set_origin(node.origin.derived());
    copy_[buffer] = builder_.alloc(node.dtype, node.size(), "copy");
    const NodeId start = graph_.integer(0);
    builder_.write(copy_[buffer], start, builder_.read(buffers_[buffer], start, node.shape));
  }

  // In 10-411 a root or a trip count can use a value that was pulled into some loop. It gets the
  // last trip's value, which a nest can carry out only in memory.
  void find_escaping_values(NodeIds order, NodeIds roots) {
    escapes_.clear();
    const auto use = [&](NodeId value, NodeId loop) {
      if (!placement_.encloses(placement_.loop_of(value), loop)) escapes_[value] = kNoNode;
    };
    for (NodeId id : order) {
      const Node& node = from_[id];
      if (node.op == Op::Range) use(node.operands[0], placement_.parent_of(id));
      if (node.op != Op::Assert) continue;
      for (NodeId operand : node.operands) use(operand, kNoNode);
    }
    if (std::ranges::count(roots, program_.out) != 0) use(program_.out, kNoNode);
  }

  void save_escaping(NodeId id, NodeId& saved) {
    const Node& node = from_[id];
    const Shape flat{node.size()};
    saved = builder_.alloc(node.dtype, node.size(), "last");
    nest_.private_allocs.erase(saved);
    builder_.write(saved, graph_.integer(0),
                   node.shape.size() > 1 ? graph_.reshape(copy_[id], flat) : copy_[id]);
  }

  // The copy of a root or a trip count, as it can be used at this point.
  NodeId value_here(NodeId id) {
    const Node& node = from_[id];
    if (node.op == Op::Assert) {
      const std::array operands{value_here(node.operands[0]), value_here(node.operands[1])};
      return graph_.rebuild(node, operands);
    }
    const auto escape = escapes_.find(id);
    if (escape == escapes_.end()) return copy_[id];
    const Shape flat = node.is_scalar() ? Shape{} : Shape{node.size()};
    const NodeId value = builder_.read(escape->second, graph_.integer(0), flat);
    return node.shape.size() > 1 ? graph_.reshape(value, node.shape) : value;
  }

  void copy_node(NodeId id) {
    const Node& node = from_[id];
    graph_.set_origin(node.origin.derived());
    remember_absent_origin(id);
    switch (node.op) {
      case Op::Assert: return;
      case Op::Buffer:
      case Op::Alloc:
      case Op::After: offset_[id] = graph_.integer(0); return;
      case Op::View: offset_[id] = offset_of_view(id); return;
      case Op::Mma: copy_mma(id); return;
      case Op::Range: begin_loop(id); return;
      case Op::End:
        builder_.end_loop();
        possibly_empty_.pop_back();
        return;
      case Op::Load:
      case Op::Store: copy_[id] = copy_access(id); break;
      // clang-format off
      case Op::Const: case Op::Param: case Op::Call: case Op::Stack: case Op::Index:
      case Op::Expand: case Op::Reshape: case Op::Permute: case Op::Pad: case Op::Window:
      case Op::Reduce: case Op::Stage: case Op::Read: case Op::Write: case Op::Hold:
      case UIR_ELEMENTWISE_OPS: case UIR_SUGAR_OPS: copy_[id] = copy_expression(id);
        // clang-format on
    }
    if (const auto escape = escapes_.find(id); escape != escapes_.end())
      save_escaping(id, escape->second);
  }

  void remember_absent_origin(NodeId id) {
    const Node& node = from_[id];
    const auto remember = [&](NodeId absent, NodeId owner, NodeId storage) {
      const std::tuple key(from_[absent].op, from_[owner].origin.statement,
                           storage == kNoNode ? kNoStatement : from_[storage].origin.statement);
      nest_.absent_origins.emplace(key, from_[absent].origin);
    };
    if (node.op == Op::End) remember(id, node.operands.back(), kNoNode);
    if (node.op == Op::After) {
      const Node& effect = from_[node.operands[1]];
      remember(id, effect.op == Op::End ? effect.operands.back() : node.operands[1],
               placement_.storage_of(id));
    }
    if ((node.op == Op::Load || node.op == Op::Store) && from_[node.operands[0]].op == Op::View) {
      remember(node.operands[0], id, placement_.storage_of(id));
    }
  }

  void begin_loop(NodeId id) {
    const NodeId trips = value_here(from_[id].operands[0]);
    copy_[id] = graph_.rebuild(from_[id], {&trips, 1});
    builder_.begin_loop(copy_[id]);
    possibly_empty_.push_back(bounds_.of(trips).lo < 1 ? copy_[id] : possibly_empty_.back());
  }

  // A load in the loop that overwrites its version sees earlier trips, and not what was given.
  NodeId storage_for(const Access& access) const {
    const NodeId own = copy_[placement_.storage_of(access.memory)];
    if (!reads_given_versions_ || access.writes) return own;
    const auto given = buffers_.find(placement_.version_of(access.memory));
    if (given == buffers_.end()) return own;
    const NodeId store = placement_.store_into(given->first);
    const bool sees_store =
        store != kNoNode && placement_.common_loop(placement_.loop_of(access.node),
                                                   placement_.loop_of(store)) != kNoNode;
    return sees_store ? own : given->second;
  }

  NodeId copy_access(NodeId id) {
    Node access = from_[id];
    std::vector operands{storage_for(accesses_of(from_, id).front()), offset_[access.operands[0]]};
    if (access.op == Op::Store) operands.push_back(copy_[access.operands[1]]);
    access.op = access.op == Op::Load ? Op::Read : Op::Write;
    const NodeId statement = graph_.rebuild(access, operands);
    builder_.append({statement});
    return statement;
  }

  void copy_mma(NodeId id) {
    const auto accesses = accesses_of(from_, id);
    const auto tile = [&](size_t n) {
      return Tile{storage_for(accesses[n]), offset_[accesses[n].memory], accesses[n].row_stride};
    };
    write_mma(builder_, {tile(0), tile(1), tile(2)}, from_[id].origin);
  }

  NodeId copy_expression(NodeId id) {
    const Node& node = from_[id];
    operands_.clear();
    for (NodeId operand : node.operands) operands_.push_back(copy_[operand]);
    if (is_held_read(node)) return operands_[1];
    if (keeps_form_[id]) return graph_.rebuild(node, operands_);
    if (const NodeId plain = without_anchor_or_pin(node); plain != kNoNode) return plain;
    const NodeId copy = graph_.rebuild(node, operands_);
    if (possibly_empty_.back() == kNoNode || !bounds_.may_fail(copy)) return copy;
    // However it is rewritten, an op that can fail must not leave a loop that may never run.
    NodeId& held = operands_[node.op == Op::Index ? 1 : 0];
    if (graph_[held].is_scalar()) held = graph_.apply(Op::Hold, {held, possibly_empty_.back()});
    return graph_.rebuild(node, operands_);
  }

  bool is_held_read(const Node& node) const {
    if (node.op != Op::Where || operands_[1] != operands_[2]) return false;
    const Node& test = graph_[operands_[0]];
    return graph_[operands_[1]].op == Op::Read && test.op == Op::CmpLt &&
           graph_[test.operands[0]].op == Op::Range && graph_.integer_value(test.operands[1]) == 0;
  }

  NodeId without_anchor_or_pin(const Node& node) {
    if (node.operands.empty()) return kNoNode;
    const Node& first = graph_[operands_[0]];
    const bool second_is_zero = operands_.size() == 2 && graph_.integer_value(operands_[1]) == 0;
    if (node.op == Op::Mul && first.op == Op::Range && second_is_zero) return operands_[1];
    const bool has_ties = program_.header.dialect != Dialect::Classic;
    if (node.op == Op::Mul && has_ties && graph_.integer_value(operands_[0]) == 0)
      return operands_[0];
    if (node.op == Op::Add && second_is_zero) return operands_[0];
    if (node.op == Op::Cast && first.op == Op::Read && first.dtype == node.dtype)
      return operands_[0];
    if (node.op == Op::Index && first.op == Op::Stack && first.operands.size() == 1 &&
        second_is_zero) {
      return first.operands[0];
    }
    return kNoNode;
  }

  NodeId offset_of_view(NodeId view) {
    const NodeId whole = from_[view].operands[0];
    const NodeId start = offset_[whole];
    const NodeId own = copy_[from_[view].operands[1]];
    const auto is_nothing = [&](NodeId x) {
      return !keeps_form_[view] && graph_.integer_value(x) == 0;
    };
    if (from_[whole].op != Op::View || is_nothing(start)) return own;
    return is_nothing(own) ? start : graph_.apply(Op::Add, {start, own});
  }

  const Program& program_;
  const Graph& from_;
  const Placement& placement_;
  Nest nest_;
  Graph& graph_;
  Builder builder_;
  Bounds bounds_;
  std::map<NodeId, NodeId> buffers_;  // the nest's, by the version that each starts as
  bool reads_given_versions_ = false;
  std::vector<NodeId> copy_;
  std::vector<NodeId> offset_;  // of each memory node, from the start of its storage
  const std::vector<bool> keeps_form_;
  std::vector<NodeId> values_;  // the asserts and %out
  std::map<NodeId, NodeId> results_;
  std::map<NodeId, NodeId> escapes_;
  std::set<NodeId> sequential_;  // the nest's loops that must be plain
  // For each open loop, the innermost one so far that may have no trips.
  std::vector<NodeId> possibly_empty_{kNoNode};
  std::vector<NodeId> operands_;
};

}  // namespace

Nest linearize(Program program) {
  const Program inlined = inline_calls(std::move(program));
  const Placement placement(inlined.graph, inlined.header.dialect);
  return Linearizer(inlined, placement).whole();
}

Nest linearize_kernel(const Program& program, const Placement& placement) {
  return Linearizer(program, placement).kernel();
}

Nest linearize_checks(const Program& program, const Placement& placement,
                      std::span<const GivenVersion> given) {
  return Linearizer(program, placement).checks(given);
}

}  // namespace uir
