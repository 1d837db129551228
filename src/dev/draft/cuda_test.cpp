#include "dev/draft/cuda_test.h"

#include <map>
#include <set>

#include "ir/access.h"
#include "ir/copy.h"
#include "lang/check/kernel_form.h"
#include "lang/placement/execution_order.h"
#include "lang/placement/inline_calls.h"
#include "lang/text/diagnostic.h"
#include "lang/types/open_ranges.h"
#include "lang/types/oracle_intervals.h"
#include "lang/types/terms.h"

namespace uir {
namespace {

int64_t coefficient_of(const Graph& graph, NodeId term, NodeId counter) {
  if (term == counter) return 1;
  const NodeIds factors = graph[term].operands;
  if (graph[term].op != Op::Mul || (factors[0] != counter && factors[1] != counter)) return 0;
  return graph.integer_value(factors[factors[0] == counter ? 1 : 0]).value_or(0);
}

// The stride with which an access meets the slice rule, or 0.
int64_t shard_of(const Graph& graph, const Access& access, NodeId device, OpenRanges& open,
                 OracleIntervals& intervals) {
  int64_t stride = 0;
  int64_t uses = 0;
  Interval rest = Interval::of(0);
  for (const auto& [term, times] : terms_of(graph, access.memory)) {
    if (open.has(term, device)) {
      uses += times;
      stride = coefficient_of(graph, term, device);
    } else {
      rest = rest + Interval{intervals.of(term).lo * times, intervals.of(term).hi * times};
    }
  }
  return uses == 1 && rest.lo >= 0 && rest.hi + access.width <= stride ? stride : 0;
}

}  // namespace

std::string why_not_kernel_form(const Program& program) {
  try {
    require_kernel_form(inline_calls(copy_of(program)));
    return "";
  } catch (const InvalidProgram& error) {
    return format_diagnostics(*error.source, error.errors, {.at_most = 1});
  }
}

int64_t copy_limit(const Program& program) {
  const Program inlined = inline_calls(copy_of(program));
  const Graph& graph = inlined.graph;
  const Placement placement(graph, inlined.header.dialect);
  OpenRanges open(graph);
  OracleIntervals intervals(graph, inlined.header.dialect);
  struct Use {
    std::set<int64_t> shards;
    bool is_written = false;
  };
  std::map<std::pair<NodeId, NodeId>, Use> uses;  // by device loop and buffer
  for (const NodeId id : execution_order(graph, placement, final_versions(inlined))) {
    const NodeId device =
        placement.around(placement.loop_of(id), [](Axis axis) { return axis == Axis::Device; });
    for (const Access& access : accesses_of(graph, id)) {
      const NodeId storage = placement.storage_of(access.memory);
      if (device == kNoNode || graph[storage].op != Op::Buffer) continue;
      Use& use = uses[{device, storage}];
      use.shards.insert(shard_of(graph, access, device, open, intervals));
      use.is_written |= access.writes;
    }
  }
  int64_t bytes = 0;
  for (const auto& [where, use] : uses) {
    const int64_t devices = intervals.of(where.first).hi + 1;
    const Node& buffer = graph[where.second];
    const int64_t shard = use.shards.size() == 1 ? *use.shards.begin() : 0;
    const int64_t each = shard > 0 && devices * shard <= buffer.size() ? shard : buffer.size();
    bytes += devices * each * bytes_of(buffer.dtype) * (use.is_written ? 2 : 1);
  }
  return bytes;
}

std::string cuda_directive_for(const Program& program) {
  if (!why_not_kernel_form(program).empty()) return std::string(kCudaRefusal);
  const int64_t limit = copy_limit(program);
  return limit == 0 ? "cuda" : "cuda copy: " + std::to_string(limit);
}

}  // namespace uir
