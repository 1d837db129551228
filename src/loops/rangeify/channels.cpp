#include "loops/rangeify/channels.h"

#include <algorithm>

namespace uir {
namespace {

constexpr int64_t kFewestChannels = 8;
constexpr int64_t kLeastTransposed = 4096;  // elements

// Some neighbouring axes of a row-major tensor: their least stride, and that of the axis above.
struct Channels {
  int64_t stride = 0;  // 0 if there are none
  int64_t end = 0;

  bool exist() const { return stride != 0; }
  bool fit(int64_t size) const { return exist() && end % stride == 0 && size % end == 0; }
};

// One axis of a view, as its source and the view itself see it.
struct Link {
  Channels from;
  Channels to;
};

std::vector<Link> links_of(const Layout& layout) {
  std::vector<Link> links;
  int64_t stride = 1;
  for (auto axis = layout.axes.rbegin(); axis != layout.axes.rend(); ++axis) {
    const int64_t unpadded = axis->extent - axis->before - axis->after;
    if (axis->stride > 0)
      links.push_back({{axis->stride, axis->stride * unpadded}, {stride, stride * axis->extent}});
    stride *= axis->extent;
  }
  return links;
}

std::vector<Link> reversed(std::vector<Link> links) {
  for (Link& link : links) std::swap(link.from, link.to);
  return links;
}

// A view may merge the channels with other axes, or split and shuffle them.
Channels follow(Channels channels, const std::vector<Link>& links) {
  Channels result;
  for (const auto& [from, to] : links) {
    if (from.end <= channels.stride || from.stride >= channels.end) continue;
    const int64_t stride = to.stride * std::max<int64_t>(channels.stride / from.stride, 1);
    const int64_t end = from.end > channels.end ? to.stride * (channels.end / from.stride) : to.end;
    // The taps of a window over the channels are another axis, further out.
    if (result.exist() && result.end != stride) break;
    result = {result.exist() ? result.stride : stride, end};
  }
  return result;
}

class Finder {
 public:
  Finder(const Graph& graph, const std::vector<bool>& is_constant)
      : graph_(graph), is_constant_(is_constant), channels_(graph.size()), rows_(graph.size()) {}

  std::map<NodeId, Layout> run() && {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (graph_[id].is_scalar() || !graph_[id].is_value() || is_constant_[id]) continue;
      const Channels found = find(id);
      if (found.fit(graph_[id].size())) channels_[id] = found;
      if (graph_[id].size() >= kLeastTransposed) rows_[id] = find_rows(id);
    }
    std::map<NodeId, Layout> layouts;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const auto [stride, end] = channels_[id].exist() ? channels_[id] : rows_[id];
      if (stride <= 1 || end / stride < kFewestChannels) continue;
      layouts[id].axes = {
          {graph_[id].size() / end, end}, {end / stride, 1}, {stride, end / stride}};
    }
    return layouts;
  }

 private:
  Channels find(NodeId id) {
    const Node& node = graph_[id];
    if (const std::optional<Layout> layout = layout_of(graph_, id))
      return follow(channels_[layout->source], links_of(*layout));
    if (node.op == Op::Reduce) {
      if (const std::optional<Channels> wanted = of_product(node)) return *wanted;
    }
    const auto inherited =
        std::ranges::find_if(node.operands, [&](NodeId x) { return channels_[x].exist(); });
    return inherited == node.operands.end() ? Channels() : channels_[*inherited];
  }

  // Where a permute has taken the rows of its operand.
  Channels find_rows(NodeId id) const {
    const Node& node = graph_[id];
    if (node.op == Op::Permute) {
      const std::vector<Link> links = links_of(*layout_of(graph_, id));
      if (rows_[node.operands[0]].exist()) {
        const Channels moved = follow(rows_[node.operands[0]], links);
        return moved.fit(node.size()) ? moved : Channels();
      }
      const auto row = std::ranges::find(links, 1, [](const Link& x) { return x.from.stride; });
      return row == links.end() ? Channels() : row->to;
    }
    if (!is_elementwise(node.op) && node.op != Op::Reshape) return {};
    Channels rows;
    for (NodeId operand : node.operands) {
      if (graph_[operand].op == Op::Expand) continue;
      if (!rows_[operand].exist()) return {};
      rows = rows_[operand];
    }
    return rows;
  }

  std::optional<Channels> of_product(const Node& reduce) {
    const NodeId terms = beneath_reshapes(graph_, reduce.operands[0]);
    const bool is_permuted = graph_[terms].op == Op::Permute;
    const Node& product = graph_[is_permuted ? graph_[terms].operands[0] : terms];
    if (product.op != Op::Mul) return std::nullopt;
    const size_t side = is_constant_[product.operands[0]] ? 0 : 1;
    const NodeId weights = beneath_reshapes(graph_, product.operands[side]);
    if (!is_constant_[weights] || graph_[weights].op != Op::Expand) return std::nullopt;
    const std::vector<Link> varying = links_of(*layout_of(graph_, weights));
    const std::vector<Link> permutation =
        is_permuted ? links_of(*layout_of(graph_, terms)) : std::vector<Link>();
    for (const Link& link : varying) {
      Channels wanted = is_permuted ? follow(link.to, permutation) : link.to;
      if (!wanted.exist() || wanted.stride >= reduce.size()) continue;  // it is folded
      wanted.end = std::min(wanted.end, reduce.size());
      ask_of(product.operands[1 - side],
             is_permuted ? follow(wanted, reversed(permutation)) : wanted);
      return wanted;
    }
    return varying.empty() ? std::nullopt : std::optional(Channels());
  }

  // A depthwise convolution reads along its channels too.
  void ask_of(NodeId id, Channels wanted) {
    for (; wanted.fit(graph_[id].size()) && !channels_[id].exist();) {
      channels_[id] = wanted;
      const std::optional<Layout> layout = layout_of(graph_, id);
      if (!layout) return;
      wanted = follow(wanted, reversed(links_of(*layout)));
      id = layout->source;
    }
  }

  const Graph& graph_;
  const std::vector<bool>& is_constant_;
  std::vector<Channels> channels_;
  std::vector<Channels> rows_;
};

}  // namespace

std::map<NodeId, Layout> channels_last_layouts(const Graph& graph,
                                               const std::vector<bool>& is_constant) {
  return Finder(graph, is_constant).run();
}

}  // namespace uir
