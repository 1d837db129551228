#include "emit/prepare/narrow_tiles.h"

#include <algorithm>
#include <utility>

#include "loops/nest/accesses.h"
#include "loops/nest/linear.h"

namespace uir::emit {
namespace {

// Of the wider vectors. So many leave the narrower CPU registers for its operands.
constexpr int64_t kMostVectors = 6;

// A loop and those inside it, for as long as a body is reads and then one loop.
std::vector<Statement*> nest_from(const Graph& graph, Statement& loop) {
  const auto is_read = [&](const Statement& x) { return graph[x.node].op == Op::Read; };
  std::vector<Statement*> loops;
  for (Statement* at = &loop; graph[at->node].op == Op::Range; at = &at->body.back()) {
    if (at->body.empty() || !std::all_of(at->body.begin(), at->body.end() - 1, is_read)) return {};
    loops.push_back(at);
  }
  return loops;
}

// Whether the nest ends in three upcast loops, each point of which updates a cell of its own.
bool is_wide_tile(const Graph& graph, const std::vector<Statement*>& loops) {
  if (loops.size() < 4) return false;
  const Node& write = graph[loops.back()->body.back().node];
  if (write.op != Op::Write) return false;
  Linear cell;
  Shape trips;
  for (size_t i = 0; i < loops.size(); ++i) {
    const Node& range = graph[loops[i]->node];
    const bool is_in_tile = i + 3 >= loops.size();
    if (range.axis() != (is_in_tile ? Axis::Upcast : Axis::Loop)) return false;
    if (!is_in_tile) continue;
    trips.push_back(graph.integer_value(range.operands[0]).value_or(0));
    cell = cell * trips.back() + Linear::atom(loops[i]->node);
  }
  const auto keeps_to_cell = [&](NodeId id) {
    const Node& access = graph[id];
    return storage_of(access) != storage_of(write) ||
           (width_of(graph, access) == 1 && linear_form(graph, offset_of(access)) == cell);
  };
  return trips[0] * trips[1] > kMostVectors && trips[2] > 0 &&
         std::ranges::all_of(accesses_in(graph, *loops.front()), keeps_to_cell);
}

void narrow(const Graph& graph, Block& block) {
  for (Statement& statement : block) {
    const std::vector<Statement*> loops = nest_from(graph, statement);
    if (!is_wide_tile(graph, loops)) {
      narrow(graph, statement.body);
      continue;
    }
    Block& row = loops[loops.size() - 3]->body;
    const Statement vectors = std::move(row.back());
    row.pop_back();
    row.insert(row.end(), vectors.body.begin(), vectors.body.end());
    statement = {vectors.node, {std::move(statement)}};
  }
}

}  // namespace

Block with_narrow_tiles(const Graph& graph, Block body) {
  for (Statement& statement : body) narrow(graph, statement.body);
  return body;
}

}  // namespace uir::emit
