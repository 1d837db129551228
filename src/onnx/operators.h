// The table of operators. Each file of ops/ gives the rows of one family.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "onnx/call.h"

namespace uir::onnx {

constexpr int64_t kOldestOpset = 7;
constexpr int64_t kNewestOpset = 29;

// An operator's outputs. Those that the node does not want may be left off the end.
struct Results {
  Results(const Tensor& one) : values{one} {}
  Results(const Value& one) : values{one} {}
  Results(std::initializer_list<Value> all) : values(all) {}
  Results(Values all) : values(std::move(all)) {}

  Values values;
};

struct Operator {
  static constexpr size_t kMany = SIZE_MAX;

  std::string_view name;
  size_t most_inputs;
  // Of every opset. A node with any other is refused, since it could change the meaning.
  std::string_view attributes;
  std::function<Results(const Call&)> build;
  std::string_view note = {};  // for the docs

  bool takes(std::string_view attribute) const;
};
using Operators = std::vector<Operator>;

Operators arithmetic_operators();
Operators logic_operators();
Operators activation_operators();
Operators conversion_operators();
Operators reduction_operators();
Operators product_operators();
Operators convolution_operators();
Operators resize_operators();
Operators normalization_operators();
Operators softmax_operators();
Operators attention_operators();
Operators recurrent_operators();
Operators indexing_operators();
Operators shape_operators();
Operators control_operators();

// Null if there is none.
const Operator* find_operator(std::string_view name);

// docs/operators.md.
std::string operators_page();

}  // namespace uir::onnx
