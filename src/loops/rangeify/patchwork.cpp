#include "loops/rangeify/patchwork.h"

#include <algorithm>

namespace uir {
namespace {

constexpr int kMostPatches = 32;

// The one value of all a tensor's elements.
std::optional<Scalar> uniform_value(const Graph& graph, NodeId id) {
  for (int step = 0; step < 2 && (graph[id].op == Op::Expand || graph[id].op == Op::Reshape);
       ++step)
    id = graph[id].operands[0];
  return graph[id].op == Op::Const ? std::optional(graph[id].value()) : std::nullopt;
}

Patchwork::Patch inside_of_pad(const Graph& graph, const Node& pad) {
  const Dims extents = graph[pad.operands[0]].shape;
  Shape corner;
  for (size_t axis = 0; axis < extents.size(); ++axis) corner.push_back(graph.list(pad)[2 * axis]);
  return {{corner, {extents.begin(), extents.end()}}, pad.operands[0]};
}

bool overlap(const Box& a, const Box& b) {
  for (size_t axis = 0; axis < a.corner.size(); ++axis) {
    if (a.corner[axis] + a.extents[axis] <= b.corner[axis] ||
        b.corner[axis] + b.extents[axis] <= a.corner[axis])
      return false;
  }
  return true;
}

class Collector {
 public:
  explicit Collector(const Graph& graph) : graph_(graph) {}

  // Adds the patches of a tensor, and gives the value of its other elements.
  std::optional<Scalar> collect(NodeId id, bool adds_zero) {
    const Node& node = graph_[id];
    if (++visits_ > 2 * kMostPatches) return std::nullopt;
    const Scalar zero{node.dtype, 0};
    if (node.op == Op::Pad) return add(node, adds_zero) ? std::optional(zero) : std::nullopt;
    if (node.op == Op::Where && selects_pad(node)) {
      if (!add(graph_[node.operands[1]], adds_zero)) return std::nullopt;
      return collect(node.operands[2], adds_zero);
    }
    if (node.op != Op::Add) return uniform_value(graph_, id);
    const auto has_zeros = [&](NodeId term) { return collect(term, true) == zero; };
    return std::ranges::all_of(node.operands, has_zeros) ? std::optional(zero) : std::nullopt;
  }

  std::vector<Patchwork::Patch> patches;

 private:
  bool selects_pad(const Node& where) const {
    const Node& mask = graph_[where.operands[0]];
    const Node& pad = graph_[where.operands[1]];
    return mask.op == Op::Pad && pad.op == Op::Pad &&
           same_shape(graph_.list(mask), graph_.list(pad)) &&
           uniform_value(graph_, mask.operands[0]) == Scalar::of(true);
  }

  bool add(const Node& pad, bool adds_zero) {
    Patchwork::Patch patch = inside_of_pad(graph_, pad);
    patch.adds_zero = adds_zero && pad.dtype == DType::F32;
    const auto clashes = [&](const Patchwork::Patch& other) {
      return overlap(patch.box, other.box);
    };
    if (std::ranges::any_of(patches, clashes)) return false;
    patches.push_back(std::move(patch));
    return true;
  }

  const Graph& graph_;
  int visits_ = 0;
};

// Two slabs for each axis, the innermost axis first, so that they join up as they are written.
std::vector<Box> borders_around(Box box, Dims shape) {
  std::vector<Box> borders;
  for (size_t axis = shape.size(); axis-- > 0;) {
    const int64_t end = box.corner[axis] + box.extents[axis];
    for (const auto& [from, to] : {std::pair(int64_t{0}, box.corner[axis]), {end, shape[axis]}}) {
      if (from == to) continue;
      Box& slab = borders.emplace_back(box);
      slab.corner[axis] = from;
      slab.extents[axis] = to - from;
    }
    box.corner[axis] = 0;
    box.extents[axis] = shape[axis];
  }
  return borders;
}

}  // namespace

std::optional<Patchwork> patchwork_of(const Graph& graph, NodeId id) {
  Collector collector(graph);
  const std::optional<Scalar> fill = collector.collect(id, false);
  if (!fill || collector.patches.empty()) return std::nullopt;
  Patchwork result{std::move(collector.patches), {}, *fill};
  int64_t covered = 0;
  for (const Patchwork::Patch& patch : result.patches) covered += element_count(patch.box.extents);
  if (covered == graph[id].size()) return result;
  if (result.patches.size() > 1) return std::nullopt;
  result.borders = borders_around(result.patches.front().box, graph[id].shape);
  return result;
}

}  // namespace uir
