#include "ir/graph.h"

#include <algorithm>
#include <deque>
#include <memory_resource>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>
#include <absl/types/span.h>

#include "ir/limits.h"

namespace uir {
namespace {

bool never_merges(Op op) {
  return is_storage(op) || op == Op::Range || op == Op::Assert || op == Op::Read || op == Op::Write;
}

// Shapes are interned before a node is looked up, so their addresses stand for them.
bool is_same(const Node& a, const Node& b) {
  return a.op == b.op && a.dtype == b.dtype && a.attribute == b.attribute &&
         a.shape.data() == b.shape.data() && std::ranges::equal(a.operands, b.operands);
}

uint32_t hash_of(const Node& node) {
  return absl::HashOf(node.op, node.dtype, node.attribute, node.shape.data(),
                      absl::MakeConstSpan(node.operands.data(), node.operands.size()));
}

// It carries its hash, so that the table can grow without visiting the nodes.
struct Entry {
  const Node* node;
  NodeId id;
  uint32_t hash;

  friend bool operator==(const Entry& a, const Entry& b) {
    return a.hash == b.hash && is_same(*a.node, *b.node);
  }
  template <typename State>
  friend State AbslHashValue(State state, const Entry& entry) {
    return State::combine(std::move(state), entry.hash);
  }
};

}  // namespace

struct Graph::Shared {
  std::deque<Shape> lists;
  absl::flat_hash_map<absl::Span<const int64_t>, uint32_t> list_ids;
  std::deque<BufferInfo> buffers;
  std::vector<Origin> call_sites;
};

struct Graph::Own {
  std::pmr::monotonic_buffer_resource operands;
  absl::flat_hash_set<Entry> merged;
  std::vector<NodeId> first_user;  // by node: the first whose newest operand it is

  // The node equal to the one that is being added, which may be itself. Most nodes are the first to
  // use their newest operand. They are filed under it, in memory that is still in the cache.
  NodeId merge(const Graph& nodes, NodeId id) {
    const Node& node = nodes[id];
    if (!node.operands.empty()) {
      NodeId& first = first_user[std::ranges::max(node.operands)];
      if (first == kNoNode) first = id;
      if (first == id || is_same(nodes[first], node)) return first;
    }
    return merged.insert({&node, id, hash_of(node)}).first->id;
  }
};

int64_t element_count(Dims shape) {
  constexpr int64_t kTooMany = limits::kElements + 1;
  int64_t count = 1;
  for (int64_t extent : shape) {
    count = extent > kTooMany / count ? kTooMany : count * extent;
    if (count == 0) break;
  }
  return count;
}

bool same_shape(Dims a, Dims b) { return std::ranges::equal(a, b); }

Shape row_major_strides(Dims shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

Graph::Graph() : shared_(std::make_shared<Shared>()), own_(std::make_unique<Own>()) {}
Graph::Graph(Graph&& other) noexcept = default;
Graph& Graph::operator=(Graph&& other) noexcept = default;
Graph::~Graph() = default;

Graph Graph::sibling() const {
  Graph graph;
  graph.shared_ = shared_;
  return graph;
}

uint32_t Graph::intern(Dims list) {
  const auto known = shared_->list_ids.find(absl::MakeConstSpan(list.data(), list.size()));
  if (known != shared_->list_ids.end()) return known->second;
  const auto id = static_cast<uint32_t>(shared_->lists.size());
  shared_->list_ids.emplace(shared_->lists.emplace_back(list.begin(), list.end()), id);
  return id;
}

NodeId Graph::add(const Node& node) {
  const NodeId id = size();
  if (id / kPage == pages_.size()) pages_.emplace_back(kPage);
  Node& added = at(id) = node;
  added.shape = node.shape.empty() ? Dims() : Dims(shared_->lists[intern(node.shape)]);
  const NodeId equal = never_merges(node.op) ? id : own_->merge(*this, id);
  if (equal != id) {
    if (node.origin.role == nullptr) claim(equal, node.origin);
    return equal;
  }
  ++size_;
  own_->first_user.push_back(kNoNode);
  if (!node.operands.empty()) {
    std::pmr::polymorphic_allocator<NodeId> allocator(&own_->operands);
    NodeId* copy = allocator.allocate(node.operands.size());
    std::ranges::copy(node.operands, copy);
    added.operands = {copy, node.operands.size()};
  }
  return id;
}

NodeId Graph::rebuild(const Node& like, NodeIds operands) {
  Node node = like;
  node.operands = operands;
  return add(node);
}

void Graph::claim(NodeId id, Origin origin) {
  Origin& held = at(id).origin;
  if (origin.statement == kNoStatement) return;
  if (held.role != nullptr || held.statement == kNoStatement) held = origin.derived(nullptr);
}

Dims Graph::list(const Node& node) const { return shared_->lists[node.attribute]; }

const BufferInfo& Graph::buffer(const Node& node) const { return shared_->buffers[node.attribute]; }

void Graph::drop_marks(const Node& buffer) { shared_->buffers[buffer.attribute].marks = {}; }

NodeId Graph::buffer(DType dtype, int64_t size, BufferInfo buffer_info) {
  shared_->buffers.push_back(std::move(buffer_info));
  return make(Op::Buffer, dtype, {&size, 1}, {}, shared_->buffers.size() - 1);
}

std::optional<int64_t> Graph::integer_value(NodeId id) const {
  const Node& node = (*this)[id];
  if (node.op != Op::Const || node.dtype != DType::I32) return std::nullopt;
  return node.value().as_i32();
}

CallId Graph::add_call_site(Origin call) {
  shared_->call_sites.push_back(call);
  return static_cast<CallId>(shared_->call_sites.size() - 1);
}

Origin Graph::call_site(CallId call) const { return shared_->call_sites[call]; }

const Marks& marks_of(const Graph& graph, NodeId id) {
  static const Marks kNone;
  return graph[id].op == Op::Buffer ? graph.buffer(graph[id]).marks : kNone;
}

std::vector<bool> cone(const Graph& graph, NodeIds roots) {
  std::vector<bool> inside(graph.size());
  for (NodeId root : roots) inside[root] = true;
  for (NodeId id = graph.size(); id-- > 0;) {
    if (!inside[id]) continue;
    for (NodeId operand : graph[id].operands) inside[operand] = true;
  }
  return inside;
}

}  // namespace uir
