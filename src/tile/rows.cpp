#include "tile/rows.h"

#include <algorithm>
#include <utility>
#include <numeric>

#include "tile/survey.h"

namespace uir::tiler {
namespace {

Dim lead_of(const Graph& graph, const Kernel& kernel) {
  const Linear offset = linear_form(graph, kernel.outputs.front().offset);
  return std::ranges::max(kernel.kept, {},
                          [&](const Dim& dim) { return offset.scale_of(dim.counter); });
}

// Storage and offset.
std::vector<std::pair<NodeId, NodeId>> accesses_of(const Graph& graph, const Kernel& kernel) {
  std::vector<std::pair<NodeId, NodeId>> accesses;
  for (NodeId read : Survey(graph, kernel).reads_under(kernel.roots())) {
    accesses.emplace_back(storage_of(graph[read]), offset_of(graph[read]));
  }
  for (const Output& output : kernel.outputs) accesses.emplace_back(output.storage, output.offset);
  return accesses;
}

}  // namespace

std::optional<int64_t> slice_stride(Tiling& tiling, NodeId offset, NodeId counter) {
  const Linear form = linear_form(tiling.graph, offset);
  const Linear rest = form.without(counter);
  const int64_t stride = form.scale_of(counter);
  const auto is_counter = [&](const Linear::Term& term) {
    return tiling.graph[term.atom].op == Op::Range;
  };
  const bool stays = std::ranges::all_of(rest.terms, is_counter) &&
                     bounds_of(rest, tiling.bounds).within({0, stride - 1});
  return stays ? std::optional(stride) : std::nullopt;
}

std::optional<Rows> find_rows(Tiling& tiling, std::span<const Kernel> kernels) {
  Rows rows;
  std::set<NodeId> written;
  for (const Kernel& kernel : kernels) {
    if (kernel.kept.empty()) return std::nullopt;
    rows.leads.push_back(lead_of(tiling.graph, kernel));
    rows.count = std::gcd(rows.count, rows.leads.back().trips);
    for (const Output& output : kernel.outputs) written.insert(output.storage);
  }
  if (rows.count < 2) return std::nullopt;

  for (size_t i = 0; i < kernels.size(); ++i) {
    const Dim& lead = rows.leads[i];
    for (const auto& [storage, offset] : accesses_of(tiling.graph, kernels[i])) {
      const int64_t stride =
          slice_stride(tiling, offset, lead.counter).value_or(0) * (lead.trips / rows.count);
      const bool agrees =
          stride != 0 && rows.strides.try_emplace(storage, stride).first->second == stride;
      if (!agrees && written.contains(storage)) return std::nullopt;
    }
  }
  return rows;
}

std::vector<Kernel> slice_rows(Tiling& tiling, std::span<const Kernel> kernels, const Rows& rows,
                               const Linear& first, int64_t size, std::set<NodeId>& temporaries) {
  std::map<NodeId, Relocation> relocations;
  for (NodeId temporary : std::exchange(temporaries, {})) {
    const Node& whole = tiling.graph[temporary];
    const OriginScope scope(tiling.graph, whole.origin);
    const int64_t stride = rows.strides.at(temporary);
    const NodeId part = tiling.builder.alloc(whole.dtype, size * stride, "rows");
    relocations[temporary] = {part, first * stride};
    temporaries.insert(part);
  }
  std::vector<Kernel> parts;
  for (size_t i = 0; i < kernels.size(); ++i) {
    const int64_t per_row = rows.leads[i].trips / rows.count;
    parts.push_back(slice(tiling.graph, kernels[i], rows.leads[i], first * per_row, size * per_row,
                          relocations));
  }
  return parts;
}

}  // namespace uir::tiler
