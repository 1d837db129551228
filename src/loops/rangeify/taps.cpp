#include "loops/rangeify/taps.h"

#include <algorithm>

namespace uir {
namespace {

constexpr int kDeepestTap = 8;

// Axes whose steps visit exactly these offsets, in order.
std::optional<std::vector<Layout::Axis>> grid_through(Shape offsets) {
  std::vector<Layout::Axis> axes;
  while (offsets.size() > 1) {
    const int64_t stride = offsets[1] - offsets[0];
    size_t run = 2;
    while (run < offsets.size() && offsets[run] - offsets[run - 1] == stride) ++run;
    if (offsets.size() % run != 0) return std::nullopt;
    Shape starts;
    for (size_t i = 0; i < offsets.size(); ++i) {
      if (i % run == 0) starts.push_back(offsets[i]);
      if (i % run != 0 && offsets[i] - offsets[i - 1] != stride) return std::nullopt;
    }
    axes.insert(axes.begin(), {static_cast<int64_t>(run), stride});
    offsets = std::move(starts);
  }
  return axes;
}

// Follows a view through the layout of its source. Each step of the view must move one coordinate
// of that layout, and none may carry into the next.
std::optional<Layout> composed(const Layout& view, const Layout& under) {
  Shape extents;
  for (const Layout::Axis& axis : under.axes) extents.push_back(axis.extent);
  const Shape weights = row_major_strides(extents);
  Layout result{under.source, {}, {}, under.start};
  Shape reach;
  for (size_t i = 0; i < extents.size(); ++i) {
    reach.push_back(view.start / weights[i] % extents[i]);
    result.start += reach[i] * under.axes[i].stride;
  }
  for (auto axis = view.axes.rbegin(); axis != view.axes.rend(); ++axis) {
    for (int64_t left = axis->extent, stride = axis->stride; left > 1;) {
      const size_t i =
          std::ranges::find_if(weights, [&](int64_t weight) { return weight <= stride; }) -
          weights.begin();
      if (i == weights.size() || stride % weights[i] != 0) return std::nullopt;
      const int64_t step = stride / weights[i];
      const int64_t extent = std::min(left, (extents[i] + step - 1) / step);
      reach[i] += step * (extent - 1);
      if (extent == 1 || left % extent != 0 || reach[i] >= extents[i]) return std::nullopt;
      result.axes.insert(result.axes.begin(), {extent, step * under.axes[i].stride});
      left /= extent;
      stride *= extent;
    }
  }
  return merged(result);
}

// A value as a view of whatever lies beneath its slices and reshapes.
Layout as_view(const Graph& graph, NodeId id) {
  Layout view = merged({id, {{graph[id].size(), 1}}});
  for (int depth = 0; depth < kDeepestTap; ++depth) {
    const Node& node = graph[view.source];
    const bool is_slice = node.op == Op::Window || node.op == Op::Index;
    if ((!is_slice && node.op != Op::Reshape) || graph[node.operands[0]].is_scalar()) break;
    const Layout under = *layout_of(graph, view.source);
    if (!under.shifts.empty()) break;
    const std::optional<Layout> deeper = composed(view, under);
    if (!deeper) break;
    view = *deeper;
  }
  return view;
}

// Simplify turns a slice that misses a pad's zeros into a slice of the pad's operand.
std::optional<Layout> as_view_of(const Graph& graph, const Layout& tap, NodeId source) {
  if (tap.source == source) return tap;
  const Node& pad = graph[source];
  if (pad.op != Op::Pad || beneath_reshapes(graph, pad.operands[0]) != tap.source)
    return std::nullopt;
  return composed(tap, interior_of(graph, pad));
}

}  // namespace

std::optional<Layout> taps_layout(const Graph& graph, const Node& stack) {
  if (stack.shape.size() < 2) return std::nullopt;
  std::vector<Layout> taps;
  for (NodeId operand : stack.operands) taps.push_back(as_view(graph, operand));
  // A pad comes after its operand.
  Layout layout = std::ranges::max(taps, {}, &Layout::source);
  // Whole values side by side are left to be copied, or picked from.
  if (graph[layout.source].size() == graph[stack.operands[0]].size()) return std::nullopt;
  Shape offsets;
  for (const Layout& tap : taps) {
    const std::optional<Layout> view = as_view_of(graph, tap, layout.source);
    if (!view || view->axes != layout.axes) return std::nullopt;
    offsets.push_back(view->start);
  }
  const auto grid = grid_through(offsets);
  if (!grid) return std::nullopt;
  layout.start = offsets.front();
  layout.axes.insert(layout.axes.begin(), grid->begin(), grid->end());
  return merged(layout);
}

}  // namespace uir
