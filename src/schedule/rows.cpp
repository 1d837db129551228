#include "schedule/rows.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "loops/nest/nest.h"
#include "schedule/dependences.h"

namespace uir::tiler {
namespace {

// Storage and offset.
std::vector<std::pair<NodeId, NodeId>> accesses_of(const Graph& graph, const Kernel& kernel) {
  std::vector<std::pair<NodeId, NodeId>> accesses;
  for (NodeId read : reads_under(graph, kernel, kernel.roots())) {
    accesses.emplace_back(storage_of(graph[read]), offset_of(graph[read]));
  }
  for (const Output& output : kernel.outputs) accesses.emplace_back(output.storage, output.offset);
  return accesses;
}

}  // namespace

bool Slices::add(NodeId storage, NodeId offset, NodeId counter, int64_t trips_per_row,
                 const std::function<bool(NodeId)>& is_outside) {
  const Linear form = linear_form(graph_, offset);
  Slice slice{form.scale_of(counter) * trips_per_row};
  Linear inside = Linear::of(form.constant);
  for (const Linear::Term& term : form.without(counter).terms) {
    if (!is_outside(term.atom) && graph_[term.atom].op != Op::Range) return false;
    (is_outside(term.atom) ? slice.base : inside).terms.push_back(term);
  }
  slice.reach = bounds_of(inside, bounds_) + Interval{0, slice.stride - form.scale_of(counter)};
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

Dim lead_of(const Graph& graph, const Kernel& kernel) {
  const Linear offset = linear_form(graph, kernel.outputs.front().offset);
  return std::ranges::max(kernel.kept, {}, [&](const Dim& dim) {
    return std::pair(dim.trips > 1, offset.scale_of(dim.counter));
  });
}

std::optional<Rows> find_rows(const Graph& graph, Bounds& bounds, Kernels kernels) {
  DimList leads;
  for (const Kernel& kernel : kernels) {
    if (kernel.kept.empty()) return std::nullopt;
    leads.push_back(lead_of(graph, kernel));
  }
  return rows_along(graph, bounds, kernels, std::move(leads));
}

std::optional<Rows> rows_along(const Graph& graph, Bounds& bounds, Kernels kernels, DimList leads) {
  Rows rows{.leads = std::move(leads)};
  for (const Dim& lead : rows.leads) rows.count = std::gcd(rows.count, lead.trips);
  if (rows.count < 2) return std::nullopt;

  std::set<NodeId> written;
  for (const Kernel& kernel : kernels) {
    for (const Output& output : kernel.outputs) written.insert(output.storage);
  }
  Slices slices(graph, bounds);
  for (size_t i = 0; i < kernels.size(); ++i) {
    const Dependences dependences(graph, kernels[i]);
    const auto is_outside = [&](NodeId id) { return dependences.is_fixed(id); };
    for (const auto& [storage, offset] : accesses_of(graph, kernels[i])) {
      const bool agrees =
          slices.add(storage, offset, rows.leads[i].counter, rows.trips_per_row(i), is_outside);
      if (!agrees && written.contains(storage)) return std::nullopt;
    }
  }
  rows.strides = slices.strides();
  rows.suit_threads =
      std::ranges::all_of(written, [&](NodeId id) { return slices.starts_at_zero(id); });
  return rows;
}

bool may_fail(const Graph& graph, Bounds& bounds, const Kernel& kernel) {
  return std::ranges::any_of(nodes_under(graph, kernel, kernel.roots()),
                             [&](NodeId id) { return bounds.may_fail(id); });
}

}  // namespace uir::tiler
