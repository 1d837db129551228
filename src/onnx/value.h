// An ONNX value: a tensor of the program, and the element type that the model takes it to have.
// Every float type is computed as f32, and every integer type as i32.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "ir/tensor/builder.h"

namespace uir::onnx {

using tensor::axes_from;
using tensor::Builder;
using tensor::joined;
using tensor::Memory;
using tensor::Operand;
using tensor::Tensor;
using tensor::Tensors;

// What is wrong with one node, weight or port. The importer notes it and carries on.
using Fault = tensor::BadOperands;

template <typename... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Fault(fmt::format(format, std::forward<Arguments>(arguments)...));
}

// A name from the model, in quotes and safe to show.
std::string shown(std::string_view name);

struct ElementType {
  int code;  // in the file
  std::string_view name;
  DType dtype;
  int bits;
  bool is_signed = true;
  int fraction_bits = 0;  // of a float

  int exponent_bias() const { return (1 << (bits - fraction_bits - 2)) - 1; }
};

// Refuses the types that have no dtype, such as strings.
const ElementType& element_type(int64_t code);
const ElementType& element_type(std::string_view name);

struct Value : Tensor {
  Value() = default;
  Value(Tensor tensor) : Tensor(std::move(tensor)) {}
  Value(Tensor tensor, const ElementType& given) : Tensor(std::move(tensor)), type(&given) {}

  // An operator may leave it null: then it is that of its first input of the same dtype.
  const ElementType* type = nullptr;
  // The same value rounded correctly, where that takes more work. It serves for constants, and
  // where the last bit may matter (last_bits.h).
  NodeId exact_node = kNoNode;

  Tensor exact() const {
    return {builder, exact_node == kNoNode ? node : exact_node, dtype, shape};
  }
  Value with_exact(const Tensor& correct) const {
    Value both = *this;
    both.exact_node = correct.node;
    return both;
  }
};
using Values = std::vector<Value>;

}  // namespace uir::onnx
