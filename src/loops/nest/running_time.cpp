#include "loops/nest/running_time.h"

#include <set>

#include "ir/post_order.h"

namespace uir {
namespace {

// Scalar ops mostly wait for each other. Vectors come several at a time.
constexpr double kScalarSeconds = 0.5e-9;
constexpr double kVectorSeconds = 0.25e-9;
constexpr double kSecondsPerByte = 0.125e-9;
// So few elements stay in registers, or close to them.
constexpr int64_t kSmallStorage = 1024;

class Estimator {
 public:
  Estimator(const Graph& graph, int64_t lanes, bool is_all_vectors)
      : graph_(graph),
        lanes_(static_cast<double>(lanes)),
        is_all_vectors_(is_all_vectors),
        is_counted_(graph.size()) {}

  double seconds_of(const Block& block, bool in_lanes) {
    double seconds = 0;
    for (const Statement& statement : block) {
      const Node& node = graph_[statement.node];
      if (node.op == Op::Range) {
        const int64_t trips =
            std::max<int64_t>(graph_.integer_value(node.operands[0]).value_or(1), 0);
        seconds += static_cast<double>(trips) *
                   seconds_of(statement.body, is_all_vectors_ || node.axis() == Axis::Upcast);
        continue;
      }
      touched_.insert(storage_of(node));
      const bool is_free =
          in_lanes && (node.op == Op::Read || graph_[storage_of(node)].size() <= kSmallStorage);
      const double ops = (is_free ? 0 : 1) + (node.op == Op::Write ? ops_under(value_of(node)) : 0);
      seconds += ops * (in_lanes ? kVectorSeconds / lanes_ : kScalarSeconds);
    }
    return seconds;
  }

  // A large buffer of which little is used counts for no more than all the work does.
  double seconds_for_memory(double working) const {
    double bytes = 0;
    for (NodeId id : touched_)
      bytes += static_cast<double>(graph_[id].size() * bytes_of(graph_[id].dtype));
    return std::min(bytes * kSecondsPerByte, working * 4 * lanes_);
  }

 private:
  double ops_under(NodeId value) {
    double ops = 0;
    post_order(
        graph_, value, [&](NodeId id) { return is_counted_[id] || !is_elementwise(graph_[id].op); },
        [&](NodeId id) {
          is_counted_[id] = true;
          ops += cost_of(graph_[id].op);
        });
    return ops;
  }

  const Graph& graph_;
  double lanes_;
  bool is_all_vectors_;
  std::vector<bool> is_counted_;
  std::set<NodeId> touched_;
};

}  // namespace

double estimated_seconds(const Nest& nest, int64_t lanes, TakeLoops loops) {
  const Graph& graph = nest.program.graph;
  Estimator estimator(graph, lanes, loops == TakeLoops::AsVectors);
  const double working =
      estimator.seconds_of(statements_needed_by(graph, nest.body, nest.program.buffers), false);
  return working + estimator.seconds_for_memory(working);
}

}  // namespace uir
