#include "emit/prepare/vectors.h"

#include <algorithm>

#include <fmt/core.h>

#include "emit/prepare/plan.h"
#include "lang/text/print.h"
#include "loops/nest/accesses.h"

namespace uir::emit {
namespace {

// The functions that return a string give an obstacle, or nothing if there is none.
class Vectorizer {
 public:
  explicit Vectorizer(const Plan& plan)
      : plan_(plan), graph_(plan.graph), lanes_(plan.target.lanes), visited_(graph_.size()) {
    result_.varies.resize(graph_.size());
  }

  Vectors run() && {
    if (plan_.target.is_gpu) return std::move(result_);
    for (const Statement& statement : plan_.body) visit(statement);
    return std::move(result_);
  }

 private:
  // True if the statement has vector code.
  bool visit(const Statement& loop) {
    bool has_vectors = plan_.is_loop(loop, Axis::Upcast) && (try_square(loop) || try_lanes(loop));
    if (!has_vectors) {
      for (const Statement& inner : loop.body) has_vectors |= visit(inner);
    }
    if (has_vectors) result_.holders.insert(loop.node);
    return has_vectors;
  }

  bool try_lanes(const Statement& loop) {
    std::string obstacle = compute_in_lanes(loop);
    if (obstacle.empty()) obstacle = dependence_in(loop);
    if (!obstacle.empty()) {
      for (NodeId id : varying_) result_.varies[id] = false;
      result_.loops[loop.node].obstacle = std::move(obstacle);
      return false;
    }
    const int64_t group = lanes_ * plan_.target.interleaved_vectors();
    const auto is_long_chain = [&](NodeId id) { return is_math(graph_[id].op); };
    const bool interleaves =
        std::ranges::any_of(varying_, is_long_chain) && plan_.most_trips(loop.node) % group == 0;
    accept(loop, interleaves ? VectorKind::Interleaved : VectorKind::Lanes,
           interleaves ? group : lanes_);
    return true;
  }

  bool try_square(const Statement& outer) {
    if (!is_transposing_square(outer) || !compute_in_lanes(outer.body.back()).empty()) return false;
    accept(outer.body.back(), VectorKind::Lanes, lanes_);
    result_.loops[outer.node].kind = VectorKind::Transposed;
    return true;
  }

  void accept(const Statement& loop, VectorKind kind, int64_t step) {
    result_.loops[loop.node] = {kind, step};
    for (NodeId id : varying_) {
      if (graph_[id].op != Op::Read || is_contiguous(id, loop.node)) continue;
      const bool alternates = graph_[id].dtype == DType::F32 && has_stride(id, loop.node, 2);
      (alternates ? result_.alternates : result_.gathers).insert(id);
    }
  }

  std::string name_of(NodeId id) const {
    return fmt::format("%{}", source_name(plan_.nest.program, graph_[id].origin));
  }

  std::string obstacle_in_statements(const Statement& loop) const {
    if (std::ranges::any_of(loop.body, [&](const Statement& x) { return plan_.is_loop(x); }))
      return "it has a loop in it";
    if (!plan_.target.has_vector_types) return "the target has no vectors";
    if (plan_.most_trips(loop.node) % lanes_ != 0)
      return fmt::format("its trips are not a multiple of {} lanes", lanes_);
    for (const Statement& statement : loop.body) {
      const Node& access = graph_[statement.node];
      const NodeId storage = storage_of(access);
      if (!(access.op == Op::Read ? access : graph_[value_of(access)]).is_scalar())
        return fmt::format("it moves several elements of {} at once", name_of(storage));
      if (access.op == Op::Write && graph_[storage].dtype == DType::I8)
        return fmt::format("{} holds bytes", name_of(storage));
    }
    return "";
  }

  // If that is possible, this leaves the values that differ between lanes in `varying_`.
  std::string compute_in_lanes(const Statement& loop) {
    varying_.clear();
    if (std::string obstacle = obstacle_in_statements(loop); !obstacle.empty()) return obstacle;
    find_varying(loop);
    const auto scalar = std::ranges::find_if(varying_, [&](NodeId id) {
      return !row_of(plan_.instructions[id]).has_vector_form() || graph_[id].dtype == DType::I8;
    });
    const auto gather = std::ranges::find_if(varying_, [&](NodeId id) {
      return graph_[id].op == Op::Read && graph_[id].dtype == DType::Bool &&
             !is_contiguous(id, loop.node);
    });
    if (scalar == varying_.end() && gather == varying_.end()) return "";
    for (NodeId id : varying_) result_.varies[id] = false;
    if (gather != varying_.end())
      return fmt::format("the bools of {} are not next to each other",
                         name_of(storage_of(graph_[*gather])));
    return fmt::format("the {} of {} has no vector form", spelling(graph_[*scalar].op),
                       name_of(*scalar));
  }

  void find_varying(const Statement& loop) {
    std::vector<NodeId> seen{loop.node};
    visited_[loop.node] = result_.varies[loop.node] = true;
    const auto varies = [&](NodeId id) { return result_.varies[id]; };
    for (const Statement& statement : loop.body) {
      plan_.walk(
          statement.node,
          [&](NodeId id) { return visited_[id] || plan_.timeline.home_of(id) != loop.node; },
          [&](NodeId id) {
            visited_[id] = true;
            seen.push_back(id);
            result_.varies[id] = std::ranges::any_of(plan_.operands_of(id), varies);
          });
    }
    for (NodeId id : seen) {
      visited_[id] = false;
      if (varies(id)) varying_.push_back(id);
    }
  }

  bool is_contiguous(NodeId access, NodeId lane) const { return has_stride(access, lane, 1); }

  bool has_stride(NodeId access, NodeId lane, int64_t stride) const {
    const Linear& offset = plan_.offset(access);
    return offset.scale_of(lane) == stride &&
           std::ranges::none_of(offset.terms, [&](const Linear::Term& term) {
             return term.atom != lane && result_.varies[term.atom];
           });
  }

  // Each trip must have elements of its own in every storage that the loop writes.
  std::string dependence_in(const Statement& loop) const {
    const std::set<NodeId> written = storage_written_by(graph_, loop);
    std::map<NodeId, Linear> first_offsets;
    for (const Statement& statement : loop.body) {
      const NodeId storage = storage_of(graph_[statement.node]);
      if (!written.contains(storage)) continue;
      if (!is_contiguous(statement.node, loop.node))
        return fmt::format("it writes {}, but not one element after another", name_of(storage));
      const Linear& offset = plan_.offset(statement.node);
      const Linear apart = offset - first_offsets.try_emplace(storage, offset).first->second;
      if (!apart.is_constant() || apart.constant % plan_.most_trips(loop.node) != 0)
        return fmt::format("its trips may share elements of {}", name_of(storage));
    }
    return "";
  }

  bool is_transposing_square(const Statement& outer) const {
    // One that was made for vectors twice as wide is done in quarters.
    const int64_t side = plan_.most_trips(outer.node);
    if (side != lanes_ && side != 2 * lanes_) return false;
    const auto is_side = [&](const Statement& loop) {
      return plan_.is_loop(loop, Axis::Upcast) && plan_.most_trips(loop.node) == side;
    };
    if (!is_side(outer) || !is_side(outer.body.back())) return false;
    const Statement& inner = outer.body.back();
    const NodeId write = inner.body.back().node;
    if (graph_[write].op != Op::Write || graph_[value_of(graph_[write])].dtype == DType::Bool)
      return false;
    const auto is_other_read = [&](NodeId id) {
      return id == write ||
             (graph_[id].op == Op::Read && storage_of(graph_[id]) != storage_of(graph_[write]));
    };
    if (!std::ranges::all_of(accesses_in(graph_, outer), is_other_read)) return false;

    // The rest of the offset must be known outside the square, and its rows must not overlap.
    const Linear& offset = plan_.offset(write);
    const auto is_outside = [&](const Linear::Term& term) {
      return plan_.depth_of(term.atom) < plan_.depth_of(outer.node);
    };
    return offset.scale_of(outer.node) == 1 && std::abs(offset.scale_of(inner.node)) >= side &&
           std::ranges::all_of(offset.without(outer.node).without(inner.node).terms, is_outside);
  }

  const Plan& plan_;
  const Graph& graph_;
  int64_t lanes_;
  std::vector<bool> visited_;
  std::vector<NodeId> varying_;  // in the last loop that was tried
  Vectors result_;
};

}  // namespace

Vectors vectorize(const Plan& plan) { return Vectorizer(plan).run(); }

}  // namespace uir::emit
