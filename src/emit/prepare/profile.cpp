#include "emit/prepare/profile.h"

#include <set>

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "emit/prepare/plan.h"
#include "lang/text/marks.h"

namespace uir::emit {
namespace {

constexpr size_t kMostNodesNamed = 3;

class Describer {
 public:
  explicit Describer(const Plan& plan) : plan_(plan), graph_(plan.graph) {}

  KernelFacts describe(const Statement& loop) && {
    visit(loop, 1);
    return {label(), flops_, loop.node};
  }

 private:
  void visit(const Statement& statement, double runs) {
    if (plan_.is_loop(statement)) {
      runs *= static_cast<double>(plan_.most_trips(statement.node));
      runs_[statement.node] = runs;
      for (const Statement& inner : statement.body) visit(inner, runs);
    } else if (graph_[statement.node].op == Op::Write) {
      last_write_ = statement.node;
      plan_.walk(
          value_of(graph_[statement.node]),
          [&](NodeId id) { return !is_elementwise(graph_[id].op) || counted_.contains(id); },
          [&](NodeId id) { count(id); });
    }
  }

  void count(NodeId id) {
    counted_.insert(id);
    const Node& node = graph_[id];
    if (node.dtype != DType::F32) return;
    lines_.insert(plan_.line_of(id));
    const bool is_arithmetic = node.op == Op::Add || node.op == Op::Mul || node.op == Op::Max ||
                               node.op == Op::Recip || is_math(node.op);
    const int ops = plan_.multiply_adds.contains(id) ? 2 : is_arithmetic ? 1 : 0;
    flops_ += ops * runs_[plan_.timeline.home_of(id)];
  }

  std::string label() {
    const Program& program = plan_.nest.program;
    if (!program.header.nodes) {
      return fmt::format("%{}, line {}", nest_name(program, graph_[last_write_].origin),
                         plan_.line_of(last_write_));
    }
    lines_.insert(plan_.line_of(last_write_));
    std::vector<std::string> names;
    for (const uint32_t line : lines_) names.push_back(node_text(program.header, line));
    std::erase(names, "");
    if (const size_t count = names.size(); count > kMostNodesNamed + 1) {
      names.resize(kMostNodesNamed);
      names.push_back(fmt::format("and {} more", count - kMostNodesNamed));
    }
    return absl::StrJoin(names, ", ");
  }

  const Plan& plan_;
  const Graph& graph_;
  std::map<NodeId, double> runs_;  // of each loop's body
  std::set<NodeId> counted_;
  std::set<uint32_t> lines_;
  NodeId last_write_ = kNoNode;
  double flops_ = 0;
};

}  // namespace

std::vector<KernelFacts> describe_kernels(const Plan& plan) {
  std::vector<KernelFacts> kernels;
  for (const Statement& statement : plan.body) {
    if (plan.is_loop(statement)) kernels.push_back(Describer(plan).describe(statement));
  }
  return kernels;
}

}  // namespace uir::emit
