#include "schedule/rows.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "schedule/survey.h"

namespace uir::tiler {
namespace {

Dim lead_of(const Graph& graph, const Kernel& kernel) {
  const Linear offset = linear_form(graph, kernel.outputs.front().offset);
  return std::ranges::max(kernel.kept, {},
                          [&](const Dim& dim) { return offset.scale_of(dim.counter); });
}

// Storage and offset.
std::vector<std::pair<NodeId, NodeId>> accesses_of(const Graph& graph, const Survey& survey,
                                                   const Kernel& kernel) {
  std::vector<std::pair<NodeId, NodeId>> accesses;
  for (NodeId read : survey.reads_under(kernel.roots())) {
    accesses.emplace_back(storage_of(graph[read]), offset_of(graph[read]));
  }
  for (const Output& output : kernel.outputs) accesses.emplace_back(output.storage, output.offset);
  return accesses;
}

}  // namespace

bool Slices::add(NodeId storage, NodeId offset, NodeId counter, int64_t trips_per_row,
                 const std::function<bool(NodeId)>& is_outside) {
  const Linear form = linear_form(tiling_.graph, offset);
  Slice slice{form.scale_of(counter) * trips_per_row};
  Linear inside = Linear::of(form.constant);
  for (const Linear::Term& term : form.without(counter).terms) {
    if (!is_outside(term.atom) && tiling_.graph[term.atom].op != Op::Range) return false;
    (is_outside(term.atom) ? slice.base : inside).terms.push_back(term);
  }
  slice.reach =
      bounds_of(inside, tiling_.bounds) + Interval{0, slice.stride - form.scale_of(counter)};
  if (slice.stride <= 0 || slice.reach.hi - slice.reach.lo >= slice.stride) return false;
  Slice& known = slices_.try_emplace(storage, slice).first->second;
  known.reach = hull(known.reach, slice.reach);
  return known.stride == slice.stride && known.base == slice.base &&
         known.reach.hi - known.reach.lo < known.stride;
}

bool Slices::starts_at_zero(NodeId storage) const {
  const Slice& slice = slices_.at(storage);
  return slice.base.is_constant() && slice.reach.within({0, slice.stride - 1});
}

std::map<NodeId, int64_t> Slices::strides() const {
  std::map<NodeId, int64_t> all;
  for (const auto& [storage, slice] : slices_) all[storage] = slice.stride;
  return all;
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

  Slices slices(tiling);
  for (size_t i = 0; i < kernels.size(); ++i) {
    const Dim& lead = rows.leads[i];
    const Survey survey(tiling.graph, kernels[i]);
    const auto is_outside = [&](NodeId id) { return survey.is_fixed(id); };
    for (const auto& [storage, offset] : accesses_of(tiling.graph, survey, kernels[i])) {
      const bool agrees =
          slices.add(storage, offset, lead.counter, lead.trips / rows.count, is_outside);
      if (!agrees && written.contains(storage)) return std::nullopt;
    }
  }
  rows.strides = slices.strides();
  rows.suit_threads =
      std::ranges::all_of(written, [&](NodeId id) { return slices.starts_at_zero(id); });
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
