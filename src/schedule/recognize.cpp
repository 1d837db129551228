// One trip of the nest is run symbolically. Each storage that the nest writes must be touched at a
// single cell per trip, so its value can be followed as an expression. Then the cell is either the
// trip's own, and so an output, or scratch that every trip starts afresh.
#include "schedule/recognize.h"

#include <algorithm>
#include <utility>

#include "ir/post_order.h"
#include "loops/nest/accesses.h"
#include "loops/nest/builder.h"
#include "schedule/dependences.h"

namespace uir::tiler {
namespace {

struct Obstacle {
  const char* reason;
};

// Past the last letter, they go on as n2, n3 and so on.
void name_dims(DimList& dims, std::string_view letters) {
  for (size_t i = 0; i < dims.size(); ++i) {
    dims[i].name = letters[std::min(i, letters.size() - 1)];
    if (i >= letters.size()) dims[i].name += std::to_string(i - letters.size() + 2);
  }
}

class Recognizer {
 public:
  Recognizer(Graph& graph, const Statement& loop, const AccessCounts& in_program,
             std::optional<int64_t> strip)
      : graph_(graph),
        strip_(strip),
        nest_(loop),
        in_program_(in_program),
        written_(storage_written_by(graph, loop)) {
    kernel_.first_node = graph.size();
  }

  Kernel run() && {
    const Block& body = enter_loops(nest_, kernel_.kept);
    if (std::ranges::none_of(body,
                             [&](const Statement& statement) { return is_loop(statement); })) {
      run_innermost(body);
    } else {
      for (const Statement& statement : body) {
        if (is_loop(statement)) {
          fold(enter_loops(statement, kernel_.folded));
        } else {
          access(statement.node);
        }
      }
    }
    collect_outputs();
    name_dims(kernel_.kept, "ijmn");
    name_dims(kernel_.folded, "kl");
    return std::move(kernel_);
  }

 private:
  struct Cell {
    Linear offset;
    NodeId value = kNoNode;
    bool needs_old_value = false;
  };

  bool is_loop(const Statement& statement) const { return graph_[statement.node].op == Op::Range; }

  // Goes down through loops that hold only reads and one loop, and returns the first other body.
  const Block& enter_loops(const Statement& loop, DimList& loops) {
    const Node& range = graph_[loop.node];
    const std::optional<int64_t> trips =
        strip_ && &loop == &nest_ ? strip_ : graph_.integer_value(range.operands[0]);
    if (range.axis() != Axis::Loop) throw Obstacle{"it already has an axis="};
    if (!trips || *trips < 1) throw Obstacle{"a trip count is not a positive constant"};
    if (kernel_.kept.size() + kernel_.folded.size() == kMostDims) throw Obstacle{"it is too deep"};
    copies_[loop.node] =
        *trips == 1 ? graph_.integer(0) : loops.emplace_back(template_dim(graph_, *trips)).counter;
    lowest_own_node_ = std::min(lowest_own_node_, loop.node);

    const Block& body = loop.body;
    const auto is_input = [&](const Statement& statement) {
      const Node& node = graph_[statement.node];
      return node.op == Op::Read && !written_.contains(storage_of(node));
    };
    if (body.empty() || !is_loop(body.back()) ||
        !std::all_of(body.begin(), body.end() - 1, is_input))
      return body;
    for (size_t i = 0; i + 1 < body.size(); ++i) access(body[i].node);
    return enter_loops(body.back(), loops);
  }

  // In a perfect nest, the loops that do not move the one written cell are folded into it.
  void run_innermost(const Block& body) {
    const Node& last = graph_[body.back().node];
    if (written_.size() == 1 && last.op == Op::Write &&
        is_computed_from_counters(offset_of(last))) {
      const Linear offset = linear_form(graph_, copy(offset_of(last)));
      for (const Dim& dim : DimList(kernel_.kept)) {
        if (offset.scale_of(dim.counter) != 0) continue;
        kernel_.folded.push_back(dim);
        std::erase(kernel_.kept, dim);
      }
    }
    if (!kernel_.folded.empty()) {
      fold(body);
      return;
    }
    for (const Statement& statement : body) access(statement.node);
  }

  bool is_computed_from_counters(NodeId offset) const {
    return std::ranges::all_of(linear_form(graph_, offset).terms, [&](const Linear::Term& term) {
      return graph_[term.atom].op == Op::Range || term.atom < lowest_own_node_;
    });
  }

  void fold(const Block& body) {
    if (kernel_.folds() ||
        std::ranges::any_of(body, [&](const Statement& s) { return is_loop(s); })) {
      throw Obstacle{"it holds more than one inner loop"};
    }
    const Node& write = graph_[body.back().node];
    const auto writes =
        std::ranges::count(body, Op::Write, [&](const Statement& s) { return graph_[s.node].op; });
    if (writes != 1 || write.op != Op::Write || !is_computed_from_counters(offset_of(write))) {
      throw Obstacle{"its inner loop does not just update one cell"};
    }
    Cell& cell = cell_of(write);
    kernel_.initial = current_value(storage_of(write), cell);
    cell.value = kernel_.accumulator = template_read(graph_, storage_of(write), {});
    for (const Statement& statement : body) access(statement.node);
    kernel_.update = std::exchange(cell.value, kernel_.accumulator);
  }

  void access(NodeId id) {
    const Node& node = graph_[id];
    const NodeId storage = storage_of(node);
    lowest_own_node_ = std::min(lowest_own_node_, id);
    if (!graph_[node.op == Op::Write ? value_of(node) : id].is_scalar())
      throw Obstacle{"it moves whole vectors"};
    const OriginScope scope(graph_, node.origin);
    // A kernel is known by the result of its fold if that is read, and else by its last write.
    const bool is_result = node.op == Op::Read && kernel_.update != kNoNode &&
                           storage == storage_of(graph_[kernel_.accumulator]);
    if (is_result || (node.op == Op::Write && !has_result_)) kernel_.origin = node.origin.derived();
    has_result_ |= is_result;
    if (node.op == Op::Write) {
      const NodeId value = copy(value_of(node));
      cell_of(node).value = value;
    } else if (written_.contains(storage)) {
      copies_[id] = current_value(storage, cell_of(node));
    } else {
      copies_[id] = template_read(graph_, storage, linear_form(graph_, copy(offset_of(node))));
    }
  }

  Cell& cell_of(const Node& access) {
    const Linear offset = linear_form(graph_, copy(offset_of(access)));
    Cell& cell = cells_.try_emplace(storage_of(access), Cell{offset}).first->second;
    if (cell.offset != offset)
      throw Obstacle{"a trip touches several cells of memory that it writes"};
    return cell;
  }

  NodeId current_value(NodeId storage, Cell& cell) {
    if (cell.value == kNoNode) {
      cell.needs_old_value = true;
      cell.value = template_read(graph_, storage, cell.offset);
    }
    return cell.value;
  }

  // Whatever does not depend on the nest merges with its old self, and stays an outside value.
  NodeId copy(NodeId root) {
    const auto copy_of = [&](NodeId id) { return copies_.contains(id) ? copies_[id] : id; };
    post_order(
        graph_, root,
        [&](NodeId id) {
          const Op op = graph_[id].op;
          return id < lowest_own_node_ || op == Op::Read || op == Op::Range || copies_.contains(id);
        },
        [&](NodeId id) {
          std::vector<NodeId> operands;
          for (NodeId operand : graph_[id].operands) operands.push_back(copy_of(operand));
          copies_[id] = graph_.rebuild(graph_[id], operands);
        });
    return copy_of(root);
  }

  // Each stride must step over all that the smaller strides can reach.
  bool is_distinct_for_each_point(Linear offset) const {
    std::vector<std::pair<int64_t, int64_t>> steps;
    for (const Dim& dim : kernel_.kept) {
      steps.emplace_back(std::abs(offset.scale_of(dim.counter)), dim.trips);
      offset = offset.without(dim.counter);
    }
    std::ranges::sort(steps);
    int64_t reach = 0;
    for (const auto& [stride, trips] : steps) {
      if (stride <= reach) return false;
      reach += stride * (trips - 1);
    }
    return reach <= INT32_MAX && is_fixed(offset);
  }

  bool is_fixed(const Linear& offset) const {
    return std::ranges::all_of(
        offset.terms, [&](const Linear::Term& term) { return term.atom < kernel_.first_node; });
  }

  void collect_outputs() {
    const AccessCounts here = count_accesses(graph_, {&nest_, 1});
    for (const auto& [storage, cell] : cells_) {
      const bool is_local =
          graph_[storage].op == Op::Alloc && here.at(storage) == in_program_.at(storage);
      if (is_local && !cell.needs_old_value && is_fixed(cell.offset)) continue;
      if (!is_distinct_for_each_point(cell.offset))
        throw Obstacle{"its trips may write the same cell"};
      kernel_.outputs.push_back({storage, build(graph_, cell.offset), cell.value});
    }
    if (kernel_.outputs.empty()) throw Obstacle{"it has no result"};
  }

  Graph& graph_;
  const std::optional<int64_t> strip_;
  const Statement& nest_;
  const AccessCounts& in_program_;
  std::set<NodeId> written_;
  Kernel kernel_;
  bool has_result_ = false;
  Replacements copies_;
  std::map<NodeId, Cell> cells_;
  NodeId lowest_own_node_ = kNoNode;  // nothing older can depend on the nest
};

}  // namespace

AccessCounts count_accesses(const Graph& graph, std::span<const Statement> statements) {
  AccessCounts counts;
  for (const Statement& statement : statements) {
    for (NodeId access : accesses_in(graph, statement)) ++counts[storage_of(graph[access])];
  }
  return counts;
}

Recognized recognize(Graph& graph, const Statement& loop, const AccessCounts& in_program,
                     std::optional<int64_t> strip) {
  const OriginScope scope(graph, graph[loop.node].origin.derived());
  try {
    return {Recognizer(graph, loop, in_program, strip).run()};
  } catch (const Obstacle& obstacle) {
    return {std::nullopt, obstacle.reason};
  }
}

}  // namespace uir::tiler
