#include "schedule/lower/blocks.h"

#include <set>

#include "loops/nest/overlap.h"

namespace uir::tiler {

void in_blocks(Graph& graph, const IndexBlock& range, const Blocking& blocking,
               const Repeat& repeat, const std::function<void(const IndexBlock&)>& body) {
  const int64_t size = blocking.size;
  const int64_t whole = range.extent / size;
  const int64_t rest = range.extent % size;
  if (blocking.overlaps && blocking.shares_loop && whole > 0 && rest > 0) {
    repeat(whole + 1, [&](NodeId counter) {
      const NodeId start = [&] {
        const OriginScope scope(graph, graph.origin().derived("start"));
        return start_of(graph, {counter, size, size - rest});
      }();
      body({range.start + Linear::atom(start), size, range.done_before, Linear::atom(counter)});
    });
    return;
  }
  if (whole > 0) {
    repeat(whole, [&](NodeId counter) {
      const Linear trip = linear_form(graph, counter);
      body({range.start + trip * size, size, range.done_before, trip});
    });
  }
  if (rest == 0) return;
  const int64_t done = range.done_before + whole * size;
  const int64_t back = blocking.overlaps && size - rest <= done ? size - rest : 0;
  body({range.start + Linear::of(whole * size - back), rest + back, done - back, Linear::of(whole),
        true});
}

const char* as_role(const std::string& name) {
  static std::set<std::string> names;
  return names.insert(name).first->c_str();
}

}  // namespace uir::tiler
