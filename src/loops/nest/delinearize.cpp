#include "loops/nest/delinearize.h"

#include <algorithm>
#include <array>
#include <utility>

#include "ir/error.h"
#include "ir/post_order.h"
#include "lang/types/open_ranges.h"
#include "lang/types/oracle_intervals.h"
#include "loops/nest/accesses.h"
#include "loops/nest/builder.h"
#include "loops/nest/linear.h"
#include "loops/nest/mma.h"
#include "loops/nest/timeline.h"

namespace uir {
namespace {

class Delinearizer {
 public:
  explicit Delinearizer(const Nest& nest)
      : nest_(nest),
        from_(nest.program.graph),
        body_(statements_needed_by(from_, nest.body, nest.program.roots())),
        timeline_(from_, body_),
        outlives_(timeline_.reads_that_outlive_their_memory(nest.program.roots())),
        result_(nest.program.sibling()),
        graph_(result_.graph),
        open_(graph_),
        intervals_(graph_, result_.header.dialect),
        copy_(from_.size(), kNoNode) {}

  Program run() && {
    for (NodeId buffer : nest_.program.buffers) copy(buffer);
    copy_block(body_);
    for (auto& [storage, chain] : chains_) {
      if (from_[storage].op == Op::Buffer) current_version(storage);
      keep_shared(storage);
    }
    for (NodeId root : nest_.program.roots()) copy(root);
    result_.adopt_roots(nest_.program, copy_);
    if (!has_leftovers_) return std::move(result_);
    std::vector<NodeId> new_ids;
    return pruned(result_, kept_, new_ids);
  }

 private:
  // Where one storage's versions have got to. An after is made only when something needs it.
  struct Chain {
    NodeId version = kNoNode;
    NodeId last_effect = kNoNode;
    bool needs_after = false;
    Origin next_origin;
  };
  struct Loop {
    NodeId range;  // in the result
    std::set<NodeId> written;
    std::map<NodeId, int64_t> strides;  // in a thread loop, of each storage's writes
  };
  // The thread rule lets only one term of an offset use the counter. A read that needs it in two
  // loads its trip's whole slice, of `span` elements, and picks from that.
  struct Place {
    NodeId offset;
    NodeId pick = kNoNode;
    int64_t span = 0;
  };

  void copy_block(const Block& block) {
    for (const Statement& statement : block) {
      switch (from_[statement.node].op) {
        case Op::Read: copy_read(statement.node); break;
        case Op::Write: copy_write(from_[statement.node]); break;
        default: copy_loop(statement);  // the only other statement
      }
    }
  }

  void copy_loop(const Statement& statement) {
    const Node& node = from_[statement.node];
    if (node.axis() == Axis::Mma) return copy_mma(statement);
    Loop loop{kNoNode, storage_written_by(from_, statement)};
    std::vector<NodeId> versions_before;
    for (NodeId storage : loop.written) versions_before.push_back(current_version(storage));
    const NodeId trips = copy(node.operands[0]);
    loop.range = copy_[statement.node] = graph_.rebuild(node, {&trips, 1});

    if (node.axis() == Axis::Thread) loop.strides = strides_of_writes(statement);

    loops_.push_back(loop);
    copy_block(statement.body);
    loops_.pop_back();

    std::set<NodeId> effects;
    for (NodeId storage : loop.written) effects.insert(chains_[storage].last_effect);
    std::vector<NodeId> operands(effects.begin(), effects.end());
    operands.push_back(loop.range);
    graph_.set_origin(origin_of(Op::End, node, kNoNode, node.origin.derived()));
    const NodeId end = graph_.make(Op::End, DType::Void, {}, operands);
    auto before = versions_before.begin();
    for (NodeId storage : loop.written) {
      chains_[storage].version = *before++;
      record_effect(storage, end, node);
    }
  }

  std::map<NodeId, int64_t> strides_of_writes(const Statement& loop) const {
    std::map<NodeId, int64_t> strides;
    for_each_statement(loop.body, [&](NodeId id) {
      const Node& node = from_[id];
      if (node.op != Op::Write) return;
      strides[storage_of(node)] = linear_form(from_, offset_of(node)).scale_of(loop.node);
    });
    return strides;
  }

  // A load may drift out of loops that leave its storage alone, but out of no other.
  void copy_read(NodeId id) {
    const Node& read = from_[id];
    const NodeId version = current_version(storage_of(read));
    auto [offset, pick, span] = provable_place(read);
    const auto writer = std::find_if(loops_.rbegin(), loops_.rend(), [&](const Loop& loop) {
      return loop.written.contains(storage_of(read));
    });
    const bool may_drift = writer != loops_.rend() && !open_.has(version, writer->range) &&
                           !open_.has(offset, writer->range);
    if (may_drift && !is_on_gpu()) offset = anchored(offset, writer->range);
    const Dims shape = pick == kNoNode ? read.shape : Dims(&span, 1);
    const NodeId place = view(read, version, offset, shape);
    const NodeId load = graph_.add({Op::Load, read.dtype, 0, {&place, 1}, shape, read.origin});
    if (may_drift && is_on_gpu()) {
      copy_[id] = sunk(read, load, writer->range);
      return;
    }
    const bool would_sink = outlives_[id] && timeline_.is_loop(timeline_.overwritten_at(id));
    copy_[id] = would_sink ? pinned(load) : load;
    if (pick != kNoNode) copy_[id] = picked(read, copy_[id], pick);
  }

  // A load follows its users into the loop that overwrites it, if they are all in there.
  NodeId sunk(const Node& read, NodeId load, NodeId range) {
    const OriginScope scope(graph_, graph_.origin().derived("anchor"));
    return read.is_scalar() ? held(load, range)
                            : picked(read, load, anchored(graph_.integer(0), range));
  }

  NodeId picked(const Node& read, NodeId slice, NodeId first) {
    std::vector<NodeId> elements;
    for (int64_t i = 0; i < read.size(); ++i) {
      const NodeId at = i == 0 ? first : graph_.apply(Op::Add, {first, graph_.integer(i)});
      elements.push_back(graph_.index(slice, {&at, 1}));
    }
    return read.is_scalar() ? elements.front() : graph_.stack(elements);
  }

  // A store that depends on every loop around it holds those loops inside one another, too.
  void copy_write(const Node& write) {
    NodeId value = copy(value_of(write));
    const NodeId version = current_version(storage_of(write));
    NodeId offset = provable_place(write).offset;
    for (const Loop& loop : loops_) {
      if (open_.has(version, loop.range) || open_.has(value, loop.range)) continue;
      if (!is_on_gpu()) {
        offset = anchored(offset, loop.range);
      } else if (!open_.has(offset, loop.range)) {
        const OriginScope scope(graph_, graph_.origin().derived("anchor"));
        value = graph_.index(graph_.stack({&value, 1}),
                             std::array{anchored(graph_.integer(0), loop.range)});
      }
    }
    const std::array operands{view(write, version, offset, graph_[value].shape), value};
    record_effect(storage_of(write),
                  graph_.add({Op::Store, DType::Void, 0, operands, {}, write.origin}), write);
  }

  // Its anchors go on A, which no loop that needs one can be writing.
  void copy_mma(const Statement& loops) {
    const Node& write = from_[accesses_in(from_, loops).back()];
    std::vector<NodeId> views;
    Shape strides;
    for (const Tile& tile : tiles_of(from_, loops)) {
      const NodeId version = current_version(tile.storage);
      const NodeId offset = copy(tile.offset);
      graph_.set_origin(write.origin.derived());
      note_owner(tile.storage);
      views.push_back(graph_.view(version, offset, {}));
      strides.push_back(tile.row_stride);
    }
    for (const Loop& loop : loops_) {
      if (std::ranges::any_of(views, [&](NodeId id) { return open_.has(id, loop.range); }))
        continue;
      const NodeIds a = graph_[views[1]].operands;
      views[1] = graph_.view(a[0], anchored(a[1], loop.range), {});
      has_leftovers_ = true;
    }
    graph_.set_origin(write.origin);
    record_effect(storage_of(write), graph_.mma(views, strides), write);
  }

  // The origin that a view, an end or an after had, if `owner` is still the statement that it was.
  Origin origin_of(Op op, const Node& owner, NodeId storage, Origin otherwise) const {
    const StatementId memory = storage == kNoNode ? kNoStatement : from_[storage].origin.statement;
    const auto known = nest_.absent_origins.find({op, owner.origin.statement, memory});
    return known == nest_.absent_origins.end() ? otherwise : known->second;
  }

  // `owner` is the write or the loop. Only the outermost can be the effect that the source had.
  void record_effect(NodeId storage, NodeId effect, const Node& owner) {
    const Origin own = from_[storage].origin;
    const Origin derived = own.derived(own.role == nullptr ? "" : own.role);
    Chain& chain = chains_[storage];
    chain.last_effect = effect;
    chain.next_origin = owner.origin.role == nullptr || loops_.empty()
                            ? origin_of(Op::After, owner, storage, derived)
                            : derived;
    chain.needs_after = true;
  }

  NodeId current_version(NodeId storage) {
    Chain& chain = chains_[storage];
    if (chain.version == kNoNode) chain.version = copy(storage);
    if (chain.needs_after) {
      const Node& node = from_[storage];
      const std::array operands{chain.version, chain.last_effect};
      chain.version =
          graph_.add({Op::After, node.dtype, 0, operands, node.shape, chain.next_origin});
      chain.needs_after = false;
      kept_.push_back(chain.version);
    }
    return chain.version;
  }

  NodeId view(const Node& access, NodeId version, NodeId offset, Dims shape) {
    if (graph_.integer_value(offset) == 0 && same_shape(graph_[version].shape, shape) &&
        !is_on_gpu())
      return version;
    const OriginScope scope(
        graph_, origin_of(Op::View, access, storage_of(access), access.origin.derived()));
    return graph_.view(version, offset, shape);
  }

  NodeId anchored(NodeId offset, NodeId range) {
    if (open_.has(offset, range)) return offset;
    const OriginScope scope(graph_, graph_.origin().derived("anchor"));
    const NodeId zero = graph_.integer(0);
    const NodeId anchor = graph_.apply(Op::Mul, {range, zero});
    return offset == zero ? anchor : graph_.apply(Op::Add, {offset, anchor});
  }

  NodeId pinned(NodeId load) {
    const OriginScope scope(graph_, graph_.origin().derived("pin"));
    if (graph_[load].is_scalar()) return graph_.convert(Op::Cast, load, graph_[load].dtype);
    const NodeId wrapped = graph_.stack({&load, 1});
    return graph_.index(wrapped, std::array{graph_.integer(0)});
  }

  bool is_on_gpu() const {
    return std::ranges::any_of(
        loops_, [&](const Loop& loop) { return is_gpu_axis(graph_[loop.range].axis()); });
  }

  void note_owner(NodeId storage) {
    const auto owner = std::ranges::find_if(
        loops_, [&](const Loop& loop) { return owns_allocs(graph_[loop.range].axis()); });
    const NodeId range = owner == loops_.end() ? kNoNode : owner->range;
    NodeId& only = owners_.try_emplace(storage, range).first->second;
    if (only != range) only = kNoNode;
  }

  const Loop* thread_loop() const {
    const auto thread = std::ranges::find_if(
        loops_, [&](const Loop& loop) { return graph_[loop.range].axis() == Axis::Thread; });
    return thread == loops_.end() ? nullptr : &*thread;
  }

  Place provable_place(const Node& access) {
    const NodeId storage = storage_of(access);
    const NodeId offset = copy(offset_of(access));
    const int64_t width = width_of(from_, access);
    const int64_t last = from_[storage].size() - width;
    graph_.set_origin(access.origin.derived());

    const Loop* thread = thread_loop();
    note_owner(storage);
    if (thread == nullptr || !thread->written.contains(storage) ||
        nest_.private_allocs.contains(storage)) {
      return {within(offset, last)};
    }

    const NodeId counter = thread->range;
    const Linear form = linear_form(graph_, offset);
    const int64_t stride = thread->strides.at(storage);
    const int64_t room = std::min(stride - width, last - intervals_.of(counter).hi * stride);
    if (room < 0) throw InternalError(access.origin, "a thread's access is outside its slice");
    has_leftovers_ = true;
    const NodeId start = build(graph_, Linear::atom(counter) * stride);
    const NodeId rest = within(build(graph_, form - Linear::atom(counter) * stride), room);
    if (access.op == Op::Read && open_.has(rest, counter)) return {start, rest, room + width};
    return {graph_.integer_value(rest) == 0 ? start : graph_.apply(Op::Add, {start, rest})};
  }

  // `value` is from 0 to `last`. If the oracle cannot see that, this clamps it so that it can.
  NodeId within(NodeId value, int64_t last) {
    if (intervals_.of(value).within({0, last})) return value;
    const OriginScope scope(graph_, graph_.origin().derived("clamp"));
    if (intervals_.of(value).lo < 0) value = graph_.apply(Op::Max, {value, graph_.integer(0)});
    if (intervals_.of(value).hi > last)
      value = graph_.apply(Op::Mod, {value, graph_.integer(last + 1)});
    return value;
  }

  // An alloc that only one thread loop or kernel touches would become private to it.
  void keep_shared(NodeId storage) {
    const auto owner = owners_.find(storage);
    if (owner == owners_.end() || owner->second == kNoNode) return;
    if (from_[storage].op != Op::Alloc || nest_.private_allocs.contains(storage)) return;
    graph_.set_origin(from_[storage].origin.derived("shared"));
    const NodeId place = graph_.view(current_version(storage), graph_.integer(0), {});
    kept_.push_back(graph_.make(Op::Load, from_[storage].dtype, {}, {&place, 1}));
  }

  NodeId copy(NodeId root) {
    post_order(
        from_, root, [&](NodeId id) { return copy_[id] != kNoNode; },
        [&](NodeId id) { copy_[id] = copy_expression(from_[id]); });
    return copy_[root];
  }

  NodeId copy_expression(const Node& node) {
    if (node.op == Op::Read || node.op == Op::Range) {
      throw InternalError(node.origin, "a read or a counter is used outside its statement");
    }
    std::vector<NodeId> operands;
    for (NodeId operand : node.operands) operands.push_back(copy_[operand]);
    graph_.set_origin(node.origin.derived());
    if (node.op == Op::Hold) return held(operands[0], operands[1]);
    drop_needless_hold(node, operands);
    const bool needs_proof = node.op == Op::Window ||
                             (node.op == Op::Index && result_.header.dialect != Dialect::Classic);
    for (size_t i = 1; needs_proof && i < operands.size(); ++i) {
      const int64_t taken = node.op == Op::Window ? node.shape[i - 1] : 1;
      operands[i] = within(operands[i], graph_[operands[0]].shape[i - 1] - taken);
    }
    return graph_.rebuild(node, operands);
  }

  // An op that uses the counter of a loop inside a thread loop stays there anyway. Held by the
  // thread's counter, it could not be part of a store's offset.
  void drop_needless_hold(const Node& node, std::vector<NodeId>& operands) {
    const Loop* thread = thread_loop();
    for (size_t i = 0; thread != nullptr && i < operands.size(); ++i) {
      const Node& hold = from_[node.operands[i]];
      if (hold.op != Op::Hold || copy_[hold.operands[1]] != thread->range) continue;
      const auto is_used = [&](const Loop& loop) {
        return std::ranges::any_of(operands, [&](NodeId id) { return open_.has(id, loop.range); });
      };
      if (std::none_of(thread + 1, &std::as_const(loops_).back() + 1, is_used)) continue;
      operands[i] = copy_[hold.operands[0]];
      has_leftovers_ = true;
    }
  }

  NodeId held(NodeId value, NodeId range) {
    if (open_.has(value, range)) return value;
    const NodeId either = graph_.apply(Op::CmpLt, {range, graph_.integer(0)});
    return graph_.apply(Op::Where, {either, value, value});
  }

  const Nest& nest_;
  const Graph& from_;
  Block body_;
  Timeline timeline_;
  std::vector<bool> outlives_;
  Program result_;
  Graph& graph_;
  OpenRanges open_;
  OracleIntervals intervals_;
  std::vector<NodeId> copy_;
  std::map<NodeId, Chain> chains_;
  std::map<NodeId, NodeId> owners_;  // by storage, the thread loop or kernel that has every access
  std::vector<Loop> loops_;
  std::vector<NodeId> kept_;    // nodes that matter although no root uses them
  bool has_leftovers_ = false;  // rewriting an offset leaves its first form unused
};

}  // namespace

bool can_delinearize(const Nest& nest) {
  const Graph& graph = nest.program.graph;
  if (nest.program.header.dialect == Dialect::Classic) return true;
  const Timeline timeline(graph, nest.body);
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    const bool is_tensor_op = is_movement(node.op) || node.op == Op::Reduce ||
                              node.op == Op::Stage ||
                              (is_elementwise(node.op) && !node.is_scalar());
    if (is_tensor_op && timeline.home_of(id) != kNoNode) return false;
  }
  return !has_varying_trips(nest);
}

bool has_varying_trips(const Nest& nest) {
  const Graph& graph = nest.program.graph;
  const Timeline timeline(graph, nest.body);
  bool varies = false;
  for_each_statement(nest.body, [&](NodeId id) {
    varies |= graph[id].op == Op::Range && timeline.home_of(graph[id].operands[0]) != kNoNode;
  });
  return varies;
}

Program delinearize(const Nest& nest) { return Delinearizer(nest).run(); }

}  // namespace uir
