#include "emit/masked_tiles.h"

#include <algorithm>
#include <array>

#include <absl/container/flat_hash_map.h>

#include "ir/post_order.h"
#include "loops/nest/accesses.h"
#include "loops/nest/builder.h"
#include "loops/nest/coverage.h"

namespace uir {
namespace {

// A shorter fold costs little more than looking at its mask.
constexpr int64_t kFewestSteps = 32;

using NodeMap = absl::flat_hash_map<NodeId, NodeId>;

class Skipper {
 public:
  explicit Skipper(Nest& nest) : nest_(nest), graph_(nest.program.graph) {
    for_each_statement(nest.body, [&](NodeId id) {
      if (graph_[id].op == Op::Read) ++reads_[storage_of(graph_[id])];
    });
  }

  std::vector<Decision> run() && {
    for (Statement& statement : nest_.body) visit(statement, kNoNode);
    return std::move(decisions_);
  }

 private:
  void visit(Statement& loop, NodeId thread) {
    if (loop.body.empty() || is_gpu_axis(graph_[loop.node].axis())) return;
    if (graph_[loop.node].axis() == Axis::Thread) thread = loop.node;
    Block body;
    for (size_t i = 0; i < loop.body.size(); ++i) {
      Statement& fold = loop.body[i];
      const bool is_between = i > 0 && i + 1 < loop.body.size();
      const NodeId wanted = is_between ? need_for(body.back(), fold, loop.body[i + 1]) : kNoNode;
      if (wanted == kNoNode) {
        visit(fold, thread);
        body.push_back(std::move(fold));
        continue;
      }
      for (Statement& made : guarded(std::move(fold), loop.body[i + 1], wanted, thread))
        body.push_back(std::move(made));
    }
    loop.body = std::move(body);
  }

  // The innermost loop, if these are upcast loops around reads and one last write.
  const Statement* lanes_of(const Statement& loop) const {
    const Node& range = graph_[loop.node];
    if (loop.body.empty() || range.axis() != Axis::Upcast ||
        graph_.integer_value(range.operands[0]).value_or(0) < 1)
      return nullptr;
    for (size_t i = 0; i + 1 < loop.body.size(); ++i) {
      if (graph_[loop.body[i].node].op != Op::Read) return nullptr;
    }
    return graph_[loop.body.back().node].op == Op::Write ? &loop : lanes_of(loop.body.back());
  }

  // The condition on which a point of `stores` needs what `fold` computes, unless it always does.
  NodeId need_for(const Statement& start, const Statement& fold, const Statement& stores) {
    const Statement* lanes = lanes_of(stores);
    if (lanes == nullptr || fold.body.empty() ||
        graph_.integer_value(graph_[fold.node].operands[0]).value_or(0) < kFewestSteps)
      return kNoNode;
    const std::set<NodeId> written = storage_written_by(graph_, fold);
    if (written.size() != 1 || graph_[*written.begin()].op != Op::Alloc) return kNoNode;
    const NodeId sums = *written.begin();
    const Node& write = graph_[lanes->body.back().node];
    if (storage_of(write) == sums || reads_in(stores, storage_of(write)) != 0 ||
        reads_in(fold, sums) + reads_in(stores, sums) != reads_[sums] ||
        !fills_before_reading(graph_, std::array{&start, &stores}, sums))
      return kNoNode;
    NodeMap needs;
    const NodeId need = need_of(value_of(write), sums, needs);
    return need == kNoNode || graph_[need].op == Op::Const ||
                   need_of(offset_of(write), sums, needs) != kNoNode
               ? kNoNode
               : need;
  }

  size_t reads_in(const Statement& statement, NodeId storage) const {
    return std::ranges::count_if(accesses_in(graph_, statement), [&](NodeId id) {
      return graph_[id].op == Op::Read && storage_of(graph_[id]) == storage;
    });
  }

  // kNoNode for a value that does not depend on the sums.
  NodeId need_of(NodeId root, NodeId sums, NodeMap& needs) {
    const NodeId always = graph_.constant(Scalar::of(true));
    const auto or_never = [&](NodeId id) {
      return needs[id] == kNoNode ? graph_.constant(Scalar::of(false)) : needs[id];
    };
    post_order(
        graph_, root,
        [&](NodeId id) {
          if (id < sums) needs[id] = kNoNode;
          return needs.contains(id);
        },
        [&](NodeId id) {
          const Node& node = graph_[id];
          NodeId need = id == sums ? always : kNoNode;
          for (NodeId operand : node.operands) {
            if (needs[operand] != kNoNode && needs[operand] != need)
              need = need == kNoNode ? needs[operand] : always;
          }
          if (need != kNoNode && node.op == Op::Where && needs[node.operands[0]] == kNoNode &&
              needs[node.operands[1]] != needs[node.operands[2]]) {
            need = graph_.apply(Op::Where, {node.operands[0], or_never(node.operands[1]),
                                            or_never(node.operands[2])});
          }
          needs[id] = need;
        });
    return needs[root];
  }

  Block guarded(Statement fold, const Statement& stores, NodeId need, NodeId thread) {
    const OriginScope scope(graph_, graph_[fold.node].origin.derived());
    decisions_.push_back({graph_.origin(), "skips the tiles that its mask would throw away"});
    Builder builder(nest_);
    const int64_t lanes = *graph_.integer_value(graph_[lanes_of(stores)->node].operands[0]);
    const NodeId zero = graph_.integer(0);
    const NodeId by_lane = builder.alloc(DType::I32, lanes, "wanted");
    const NodeId any = builder.alloc(DType::I32, 1, "any");
    if (thread != kNoNode) nest_.private_allocs[by_lane] = nest_.private_allocs[any] = thread;
    const auto raise = [&](NodeId storage, NodeId at, NodeId value) {
      builder.write(storage, at, graph_.apply(Op::Max, {builder.read(storage, at), value}));
    };

    builder.loop(
        lanes, "lane", [&](NodeId lane) { builder.write(by_lane, lane, zero); }, Axis::Upcast);
    NodeMap copies;
    each_point(builder, stores, copies, [&](NodeId lane) {
      const NodeId is_needed = copy(builder, need, copies);
      raise(by_lane, lane, graph_.apply(Op::Where, {is_needed, graph_.integer(1), zero}));
    });
    builder.write(any, zero, zero);
    builder.loop(lanes, "lane",
                 [&](NodeId lane) { raise(any, zero, builder.read(by_lane, lane)); });
    const NodeId is_wanted = graph_.apply(Op::CmpLt, {zero, builder.read(any, zero)});
    builder.begin_loop(graph_.range(graph_.apply(Op::Where, {is_wanted, graph_.integer(1), zero})));
    builder.append(std::move(fold));
    builder.end_loop();
    return std::move(builder).finish();
  }

  // Opens a copy of the loops. Their reads are noted, to be made again where they are needed.
  void each_point(Builder& builder, const Statement& loop, NodeMap& copies,
                  const std::function<void(NodeId lane)>& body) {
    const Node& range = graph_[loop.node];
    copies[loop.node] = graph_.range(range.operands[0], Axis::Upcast);
    for (const Statement& statement : loop.body) own_statements_.insert(statement.node);
    builder.begin_loop(copies[loop.node]);
    const bool is_innermost = graph_[loop.body.back().node].op == Op::Write;
    is_innermost ? body(copies[loop.node]) : each_point(builder, loop.body.back(), copies, body);
    builder.end_loop();
  }

  NodeId copy(Builder& builder, NodeId root, NodeMap& copies) {
    const auto is_done = [&](NodeId id) {
      const Op op = graph_[id].op;
      if (is_storage(op) || op == Op::Range || (op == Op::Read && !own_statements_.contains(id)))
        copies.try_emplace(id, id);
      return copies.contains(id);
    };
    post_order(graph_, root, is_done, [&](NodeId id) {
      const Node& node = graph_[id];
      std::vector<NodeId> operands;
      for (NodeId operand : node.operands) operands.push_back(copies.at(operand));
      const NodeId made = node.op == Op::Read ? builder.read(operands[0], operands[1], node.shape)
                                              : graph_.rebuild(node, operands);
      copies[id] = made;
    });
    return copies.at(root);
  }

  Nest& nest_;
  Graph& graph_;
  absl::flat_hash_map<NodeId, size_t> reads_;  // by storage
  std::set<NodeId> own_statements_;            // of the loops that have been copied
  std::vector<Decision> decisions_;
};

}  // namespace

std::vector<Decision> skip_masked_tiles(Nest& nest) { return Skipper(nest).run(); }

}  // namespace uir
