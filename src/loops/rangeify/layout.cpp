#include "loops/rangeify/layout.h"

#include <algorithm>

#include "loops/rangeify/taps.h"

namespace uir {
namespace {

bool is_padded(const Layout::Axis& axis) { return axis.before != 0 || axis.after != 0; }

// A window or an index: the operands after the first move along the source's leading axes.
Layout slice_layout(const Graph& graph, const Node& node) {
  const Dims source = graph[node.operands[0]].shape;
  const Shape strides = row_major_strides(source);
  const size_t dropped = source.size() - node.shape.size();
  Layout layout{node.operands[0]};
  for (size_t axis = 0; axis < source.size(); ++axis) {
    const int64_t extent = axis < dropped ? 1 : node.shape[axis - dropped];
    layout.axes.push_back({extent, strides[axis]});
    if (axis + 1 >= node.operands.size()) continue;
    const int64_t last = source[axis] - extent;
    if (const auto amount = graph.integer_value(node.operands[axis + 1])) {
      layout.start += std::clamp<int64_t>(*amount, 0, last) * strides[axis];
    } else {
      layout.shifts.push_back({node.operands[axis + 1], strides[axis], last});
    }
  }
  return merged(layout);
}

Layout movement_layout(const Graph& graph, const Node& node) {
  const Dims source = graph[node.operands[0]].shape;
  const Shape strides = row_major_strides(source);
  Layout layout{node.operands[0]};
  for (size_t axis = 0; axis < node.shape.size(); ++axis) {
    const int64_t extent = node.shape[axis];
    if (node.op == Op::Permute) {
      layout.axes.push_back({extent, strides[graph.list(node)[axis]]});
    } else if (node.op == Op::Pad) {
      const Dims pads = graph.list(node).subspan(2 * axis);
      layout.axes.push_back({extent, strides[axis], pads[0], pads[1]});
    } else {
      const bool grows = source.empty() || source[axis] != extent;
      layout.axes.push_back({extent, grows ? 0 : strides[axis]});
    }
  }
  return merged(layout);
}

}  // namespace

Layout merged(Layout layout) {
  std::vector<Layout::Axis> axes;
  for (const Layout::Axis& axis : layout.axes) {
    if (axis.extent == 1) continue;
    if (!axes.empty() && !is_padded(axes.back()) && !is_padded(axis) &&
        axes.back().stride == axis.stride * axis.extent) {
      axes.back() = {axes.back().extent * axis.extent, axis.stride};
    } else {
      axes.push_back(axis);
    }
  }
  layout.axes = std::move(axes);
  return layout;
}

std::optional<Layout> layout_of(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  switch (node.op) {
    case Op::Reduce:
      if (graph[node.operands[0]].size() != node.size()) return std::nullopt;
      [[fallthrough]];
    case Op::Reshape: return merged({node.operands[0], {{node.size(), 1}}});
    case Op::Window:
    case Op::Index: return slice_layout(graph, node);
    case Op::Expand:
    case Op::Permute:
    case Op::Pad: return movement_layout(graph, node);
    case Op::Stack: return taps_layout(graph, node);
    default: return std::nullopt;  // it is not a view
  }
}

Layout box_in(Dims shape, Dims corner, Dims extents) {
  const Shape strides = row_major_strides(shape);
  Layout layout;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    layout.axes.push_back({extents[axis], strides[axis]});
    layout.start += corner[axis] * strides[axis];
  }
  return merged(layout);
}

Layout interior_of(const Graph& graph, const Node& pad) {
  Shape corner;
  for (size_t axis = 0; axis < pad.shape.size(); ++axis)
    corner.push_back(graph.list(pad)[2 * axis]);
  return box_in(pad.shape, corner, graph[pad.operands[0]].shape);
}

NodeId beneath_reshapes(const Graph& graph, NodeId id) {
  // Stopping early costs at most a copy, and keeps many users of one long chain from being slow.
  constexpr int kMostSteps = 32;
  for (int step = 0; step < kMostSteps; ++step) {
    const Node& node = graph[id];
    if (node.op != Op::Reshape || node.is_scalar() || graph[node.operands[0]].is_scalar()) break;
    id = node.operands[0];
  }
  return id;
}

}  // namespace uir
