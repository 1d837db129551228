// What a program means: immutable nodes in a flat array, each after its operands.
//
// Adding a node that is already there gives back the old id, so equal expressions are one node.
// An analysis is a vector indexed by id and filled in one sweep; nothing needs to recurse.
// References to nodes, and the spans in them, stay valid as the graph grows.
//
// Operands and attribute, where they are not as in the text:
//   Const    no operands; the value's bits        Param    its two limits, if any; the slot
//   Buffer   none; see Graph::buffer              Alloc    none (the size is the shape)
//   View     memory, offset                       Window   value, offsets...
//   Range    trip count; the Axis                 End      effects..., range
//   Reduce   value; the folding Op                Permute, Pad   value; see Graph::list
//   Mma      C, A, B; see Graph::list
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/op.h"
#include "ir/origin.h"
#include "ir/scalar.h"

namespace uir {

using NodeId = uint32_t;
constexpr NodeId kNoNode = UINT32_MAX;
using NodeIds = std::span<const NodeId>;

using Dims = std::span<const int64_t>;
using Shape = std::vector<int64_t>;
// Saturates just past limits::kElements, so it is safe on any shape.
int64_t element_count(Dims shape);
bool same_shape(Dims a, Dims b);
// How far apart neighbours along each axis are, in row-major order.
Shape row_major_strides(Dims shape);

struct Node {
  Op op = Op::Const;
  DType dtype = DType::Void;
  uint32_t attribute = 0;
  NodeIds operands;
  Dims shape;
  Origin origin;  // not part of its identity: a merged node keeps the first

  bool is_scalar() const { return shape.empty(); }
  bool is_value() const { return dtype != DType::Void && !is_memory(op); }
  int64_t size() const { return element_count(shape); }
  Scalar value() const { return {dtype, attribute}; }
  Axis axis() const { return static_cast<Axis>(attribute); }
  Op fold() const { return static_cast<Op>(attribute); }
};

// What the comments above a buffer say of it (lang/text/marks.h).
struct Marks {
  std::optional<std::string> input;  // its name as one, if it is one
  std::optional<std::string> output;
  Shape shape;  // of an input or an output
  // It always has its initial contents, and the C has no parameter for it.
  bool is_constant = false;

  bool is_port() const { return input || output; }
  bool is_read_only() const { return is_constant || (input && !output); }
  bool any() const { return is_constant || is_port(); }
};

struct BufferInfo {
  std::string slot;            // decimal, with no leading zeros and no ceiling
  std::vector<uint32_t> data;  // the bits of each element of data=; empty without it
  std::string url;
  std::string sha256;
  Marks marks;
};

class Graph {
 public:
  Graph();
  Graph(Graph&& other) noexcept;
  Graph& operator=(Graph&& other) noexcept;
  ~Graph();

  // An empty graph in which this one's attributes and origins mean the same. Passes copy into one.
  Graph sibling() const;

  NodeId size() const { return size_; }
  const Node& operator[](NodeId id) const { return pages_[id / kPage][id % kPage]; }

  // Copies what the spans point at. Storage, ranges, asserts, reads and writes never merge.
  // A statement's own result takes over the origin of an equal node that was only derived.
  NodeId add(const Node& node);
  // `like` on other operands, with its type, attribute and origin.
  NodeId rebuild(const Node& like, NodeIds operands);
  // Makes `id` the own result of `origin`'s statement, unless it is another's already.
  void claim(NodeId id, Origin origin);

  // The builders work out the type, trust their operands, and use the origin set here.
  void set_origin(Origin origin) { origin_ = origin; }
  Origin origin() const { return origin_; }

  NodeId make(Op op, DType dtype, Dims shape, NodeIds operands, uint32_t attribute = 0);
  NodeId constant(Scalar value);  // of an i8, which has no literal, a cast
  NodeId integer(int64_t value);  // wraps to i32
  NodeId real(float value) { return constant(Scalar::of(value)); }
  NodeId filled(Scalar value, Dims shape);  // the constant, expanded unless the shape is empty
  // An elementwise op other than a cast, or a stage or hold.
  NodeId apply(Op op, std::initializer_list<NodeId> operands);
  NodeId convert(Op cast, NodeId value, DType dtype);
  NodeId stack(NodeIds elements);
  NodeId index(NodeId value, NodeIds indices);
  NodeId expand(NodeId value, Dims shape);
  NodeId reshape(NodeId value, Dims shape);
  NodeId permute(NodeId value, Dims order);
  NodeId pad(NodeId value, Dims pads);
  NodeId window(NodeId value, NodeIds offsets, Dims shape);
  NodeId reduce(NodeId value, Op fold, size_t popped_axes);
  NodeId buffer(DType dtype, int64_t size, BufferInfo buffer_info);
  NodeId alloc(DType dtype, int64_t size);
  NodeId view(NodeId memory, NodeId offset, Dims shape);
  NodeId range(NodeId trips, Axis axis = Axis::Loop);
  NodeId mma(NodeIds tiles, Dims row_strides);

  // A permute's order, a pad's amounts, or the row stride of each operand of an mma.
  Dims list(const Node& node) const;
  const BufferInfo& buffer(const Node& node) const;
  void drop_marks(const Node& buffer);
  // Ranges never merge, so one can change in place.
  void set_axis(NodeId range, Axis axis) { at(range).attribute = static_cast<uint32_t>(axis); }
  // The value of an i32 constant node.
  std::optional<int64_t> integer_value(NodeId id) const;

  // The call statement that an inlined node came through. Its own `call` continues the chain.
  CallId add_call_site(Origin call);
  Origin call_site(CallId call) const;

 private:
  struct Shared;
  struct Own;

  static constexpr NodeId kPage = 128;

  uint32_t intern(Dims list);
  Node& at(NodeId id) { return pages_[id / kPage][id % kPage]; }

  // Pages never move, as in a std::deque, but finding a node takes no division.
  std::vector<std::vector<Node>> pages_;
  NodeId size_ = 0;
  std::shared_ptr<Shared> shared_;
  std::unique_ptr<Own> own_;
  Origin origin_;
};

// Empty for any node but a marked buffer.
const Marks& marks_of(const Graph& graph, NodeId id);

// Marks the roots and everything that they use.
std::vector<bool> cone(const Graph& graph, NodeIds roots);

}  // namespace uir
