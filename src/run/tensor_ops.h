// The ops on whole tensors.
//
// Two things keep big values small. An axis that an expand made has stride 0, and elementwise ops
// keep it so. And a product that is larger than both its factors, as in a matmul, is not computed
// until something needs its elements; a reduce then takes them a row at a time. Putting it off
// hides no error, since a multiplication cannot fail.
//
// The gradient of many indexes is a long sum of pads. Adding a pad's zeros changes nothing but
// -0.0, so once a sum holds none, only the inside of each further pad is added to it.
#pragma once

#include <optional>
#include <span>

#include "ir/graph.h"
#include "run/budget.h"
#include "run/strided.h"
#include "run/tensor.h"

namespace uir {

struct Value {
  Strided array;
  std::optional<Strided> factor;  // if there is one, the value is array * factor
  bool lacks_padding = false;     // it is a pad's value, and still only that pad's operand
  bool ignores_zeros = false;     // it is a sum's, and adding 0 to it changes no bit
};

// Thrown where an elementwise op has no result.
struct BadElement {
  int64_t element;  // row-major
  Scalar a;
  Scalar b;
};

// Where two values first differ as assert compares them.
struct Difference {
  int64_t element;  // row-major
  int64_t count;    // of all the elements that differ
  Scalar a;
  Scalar b;
};

// Each function takes the node that it computes, and the values of that node's operands.
class TensorOps {
 public:
  TensorOps(const Graph& graph, Budget& budget) : graph_(graph), budget_(budget) {}

  Value filled(const Node& node, uint32_t bits);
  Value from_bits(const Node& node, std::span<const uint32_t> bits);
  Tensor to_tensor(const Node& node, const Value& value);
  // The value with its product, if it is one, carried out.
  Strided computed(const Node& node, const Value& value);

  Value elementwise(const Node& node, std::span<const Value> operands);
  Value stack(const Node& node, std::span<const Value> operands);
  Value expand(const Node& node, Value value) const;
  Value reshape(const Node& node, const Value& value);
  Value permute(const Node& node, Value value) const;
  Value pad(const Node& node, const Value& value);
  // `sum` plus the pad of `inside`. With `in_place`, the sum ignores zeros and nothing else needs
  // it.
  Value add_pad(const Node& pad_node, const Value& sum, const Value& inside, bool in_place);
  // A window or an index, which starts at `corner` on the leading axes.
  static Value slice(const Node& node, Value value, Dims corner);
  Value reduce(const Node& node, const Value& value);
  std::optional<Difference> compare(const Node& assertion, const Value& a, const Value& b);

 private:
  const Node& operand(const Node& node) const { return graph_[node.operands[0]]; }
  Strided zeros(Dims shape, Origin origin);
  Strided inside_of(const Node& pad_node, Strided whole) const;
  Strided apply(Op op, const Node& result, DType operand_dtype, std::vector<Strided> arrays);

  const Graph& graph_;
  Budget& budget_;
};

// As assert has it: the two zeros are equal, and so are any two NaNs.
bool numerically_equal(DType dtype, uint32_t a, uint32_t b);

}  // namespace uir
