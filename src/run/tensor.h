// A value as the interpreter's callers see it: plain elements in row-major order.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/graph.h"

namespace uir {

// One Scalar::bits for each element, so a bool is 0 or 1.
using Bits = std::vector<uint32_t>;

struct Tensor {
  DType dtype = DType::Void;
  Shape shape;
  Bits bits;

  static Tensor of(Scalar value) { return {value.dtype, {}, {value.bits}}; }
  static Tensor of(const std::vector<float>& elements);
  static Tensor of(const std::vector<int32_t>& elements);

  Scalar operator[](size_t element) const;
  std::vector<float> floats() const;
  std::vector<int32_t> integers() const;  // of an i32 or bool tensor

  // By bits, except that any NaN matches any NaN.
  friend bool operator==(const Tensor& a, const Tensor& b);
};

// 7, or [[1 2] [3 4]]. Past `max_elements`, each long axis shows only its two ends.
std::string to_text(const Tensor& tensor, int64_t max_elements = INT64_MAX);
// The position of a row-major element, as [1 2].
std::string position_text(Dims shape, int64_t element);
// How many f32 values lie from one to the other. Neither may be NaN.
int64_t ulps_between(float a, float b);

}  // namespace uir
