// ir/evaluate.h, specialized for each op and dtype, so that no element pays for choosing a case.
#pragma once

#include <cstdint>

#include "ir/op.h"
#include "ir/scalar.h"

namespace uir {

// Elements that lie `step` apart. A step of 0 repeats one.
struct Row {
  uint32_t* first = nullptr;
  int64_t step = 0;

  uint32_t& operator[](int64_t i) const { return first[i * step]; }
};

// Operands that the op does not have are read, and ignored.
struct RowOp {
  static constexpr uint64_t kError = UINT64_MAX;

  // The result's bits, or kError.
  uint64_t (*on_scalars)(uint32_t a, uint32_t b, uint32_t c);
  // Goes from left to right, so `out` may be `a`. Returns how many elements came before an error.
  int64_t (*on_rows)(int64_t length, Row out, Row a, Row b, Row c);
};

// For an elementwise op whose first operand has the dtype `operand`.
RowOp row_op(Op op, DType result, DType operand);

}  // namespace uir
