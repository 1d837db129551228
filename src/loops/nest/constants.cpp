// Being variable spreads from the parameters: from a node to its users, from those to the top-level
// statement that holds them, and from that to the storage that it writes. The rest is constant.
#include "loops/nest/constants.h"

#include <algorithm>

#include "loops/nest/accesses.h"

namespace uir {
namespace {

constexpr int64_t kElementsAlwaysAllowed = 1 << 24;
// This keeps compile time in proportion to the constants.
constexpr double kTripsPerElement = 16;

class Finder {
 public:
  explicit Finder(const Nest& nest)
      : nest_(nest),
        graph_(nest.program.graph),
        most_elements_(most_constant_elements(nest.program)),
        spreads_to_(graph_.size() + nest.body.size()),
        is_variable_(spreads_to_.size()) {}

  Constants run() && {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      for (NodeId operand : graph_[id].operands) spreads_to_[operand].push_back(id);
      if (starts_variable(id)) pending_.push_back(id);
    }
    for (size_t top = nest_.body.size(); top-- > 0;) link_statement(top);
    spread();

    Constants constants;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (is_storage(graph_[id].op) && !is_variable_[id]) constants.storage.insert(id);
    }
    for (size_t top = 0; top < nest_.body.size(); ++top) {
      if (!is_variable_[graph_.size() + top]) constants.statements.insert(nest_.body[top].node);
    }
    return constants;
  }

 private:
  bool starts_variable(NodeId id) const {
    const Node& node = graph_[id];
    if (node.op == Op::Buffer) return !marks_of(graph_, id).is_constant;
    if (node.op == Op::Alloc)
      return node.size() > most_elements_ || nest_.private_allocs.contains(id);
    if (node.op == Op::Range) return !graph_.integer_value(node.operands[0]);
    if (node.op == Op::Stack) return node.shape.size() > 1;
    return node.op == Op::Param || (node.op != Op::Write && !node.is_scalar());
  }

  double trips_in(const Statement& statement) const {
    const Node& node = graph_[statement.node];
    double inner = 1;
    for (const Statement& child : statement.body) inner = std::max(inner, trips_in(child));
    if (node.op != Op::Range) return inner;
    return inner * static_cast<double>(graph_.integer_value(node.operands[0]).value_or(1));
  }

  // The later statements have been linked already.
  void link_statement(size_t top) {
    const Statement& statement = nest_.body[top];
    const auto whole = static_cast<NodeId>(graph_.size() + top);
    if (trips_in(statement) > kTripsPerElement * static_cast<double>(most_elements_))
      pending_.push_back(whole);
    spreads_to_[statement.node].push_back(whole);
    for_each_statement(statement.body, [&](NodeId id) { spreads_to_[id].push_back(whole); });
    written_later_.merge(storage_written_by(graph_, statement));
    // At run time there are only the final contents, so an earlier read must be constant too.
    for (NodeId access : accesses_in(graph_, statement)) {
      const NodeId storage = storage_of(graph_[access]);
      if (!written_later_.contains(storage)) continue;
      spreads_to_[whole].push_back(storage);
      if (access == statement.node && graph_[access].op == Op::Read) pending_.push_back(storage);
    }
  }

  void spread() {
    while (!pending_.empty()) {
      const NodeId next = pending_.back();
      pending_.pop_back();
      if (is_variable_[next]) continue;
      is_variable_[next] = true;
      pending_.insert(pending_.end(), spreads_to_[next].begin(), spreads_to_[next].end());
    }
  }

  const Nest& nest_;
  const Graph& graph_;
  const int64_t most_elements_;
  // These two have an entry for each node, and then one for each top-level statement.
  std::vector<std::vector<NodeId>> spreads_to_;
  std::vector<bool> is_variable_;
  std::vector<NodeId> pending_;
  std::set<NodeId> written_later_;
};

}  // namespace

Block Constants::without_statements(const Graph& graph, Block body) const {
  std::erase_if(body, [&](const Statement& statement) {
    return statements.contains(statement.node) && graph[statement.node].op != Op::Read;
  });
  return body;
}

Constants find_constants(const Nest& nest) {
  return nest.program.has_constants() ? Finder(nest).run() : Constants();
}

int64_t most_constant_elements(const Program& program) {
  int64_t elements = 0;
  for (NodeId id : program.buffers)
    elements += marks_of(program.graph, id).is_constant ? program.graph[id].size() : 0;
  return std::max(kElementsAlwaysAllowed, 2 * elements);
}

}  // namespace uir
