// Comparisons, and ops on bools and on bits.
#include <cmath>

#include "onnx/ops/common.h"

namespace uir::onnx {
namespace {

Tensor either(const Tensor& x, const Tensor& y) { return apply(Op::Xor, x, y); }

// The language has only xor. A sum is the xor plus twice the and; halving first avoids overflow.
Tensor both(const Tensor& x, const Tensor& y) {
  return x / 2 + y / 2 - either(x, y) / 2 + x % 2 * (y % 2);
}

Tensor bitwise_or(const Call& call) {
  return either(either(call.indices(0), call[1]), both(call[0], call[1]));
}

Tensor is_infinite(const Call& call) {
  const Tensor& x = call.floats(0);
  const float greatest = std::nextafter(INFINITY, 0.0F);
  return (x > (call.flag("detect_positive", true) ? greatest : INFINITY)) |
         (x < (call.flag("detect_negative", true) ? -greatest : -INFINITY));
}

}  // namespace

Operators logic_operators() {
  return {
      {"Equal", 2, "", [](const Call& call) { return equal(call[0], call[1]); }},
      {"Less", 2, "", [](const Call& call) { return call[0] < call[1]; }},
      {"Greater", 2, "", [](const Call& call) { return call[0] > call[1]; }},
      {"LessOrEqual", 2, "", [](const Call& call) { return less_or_equal(call[0], call[1]); }},
      {"GreaterOrEqual", 2, "", [](const Call& call) { return less_or_equal(call[1], call[0]); }},
      {"IsNaN", 1, "", of_floats(is_nan)},
      {"IsInf", 1, "detect_negative detect_positive", is_infinite},
      {"Where", 3, "", [](const Call& call) { return where(call[0], call[1], call[2]); }},
      {"Not", 1, "", [](const Call& call) { return !call[0]; }},
      {"And", 2, "", [](const Call& call) { return call[0] & call[1]; }},
      {"Or", 2, "", [](const Call& call) { return call[0] | call[1]; }},
      {"Xor", 2, "", [](const Call& call) { return either(call[0], call[1]); }},
      {"BitwiseNot", 1, "", [](const Call& call) { return apply(Op::Xor, call.indices(0), -1); }},
      {"BitwiseAnd", 2, "", [](const Call& call) { return both(call.indices(0), call[1]); }},
      {"BitwiseOr", 2, "", bitwise_or},
      {"BitwiseXor", 2, "", [](const Call& call) { return either(call.indices(0), call[1]); }},
  };
}

}  // namespace uir::onnx
