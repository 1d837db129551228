// Elementwise arithmetic, and the functions of math.h.
#include <cmath>

#include "onnx/ops/common.h"

namespace uir::onnx {
namespace {

using enum DType;

Tensor fold_inputs(const Call& call, const std::function<Tensor(Tensor, Tensor)>& combine) {
  const Tensors inputs = call.all_inputs();
  Tensor total = inputs[0];
  for (size_t i = 1; i < inputs.size(); ++i) total = combine(total, inputs[i]);
  return total;
}

Tensor total(const Call& call) {
  return fold_inputs(call, [](const Tensor& x, const Tensor& y) { return x + y; });
}

Value average(const Call& call) {
  call.floats(0);
  return divide(total(call), std::ssize(call.inputs));
}

// C's fmod, by long division: |y| 2^k is taken from |x| wherever it fits, for each k that can be.
Tensor float_remainder(const Tensor& x, const Tensor& y) {
  constexpr int kSteps = 278;
  const Shape shape = tensor::broadcast_shape(x.shape, y.shape);
  const Tensor divisors = flatten(expand(magnitude(y), shape));
  const Memory rest = x.builder->alloc(F32, divisors.shape);
  rest.store(expand(magnitude(x), shape));
  x.builder->repeat({kSteps, divisors.size()}, [&](const Tensors& i) {
    const Tensor k = kSteps - 1 - i[0];
    const Tensor third = two_to_the(k / 3);
    const Tensor part = at(divisors, {i[1]}) * third * third * two_to_the(k / 3 + k % 3);
    const Tensor held = rest.at({i[1]});
    rest.put({i[1]}, where(held < part, held, held - part));
  });
  return where(is_finite(x) & (magnitude(y) > 0), with_sign_of(x, reshape(rest.load(), shape)),
               NAN);
}

Tensor mod(const Call& call) {
  const Tensor& x = call[0];
  const Tensor& y = call[1];
  if (x.dtype != F32) return call.flag("fmod") ? x - truncated_quotient(x, y) * y : x % y;
  Tensor rest = float_remainder(x, y);
  if (call.flag("fmod")) return rest;
  return where(((rest < 0) & (y > 0)) | ((rest > 0) & (y < 0)), rest + y, rest);
}

// By squaring. A negative exponent truncates to 0, unless the base is 1 or -1.
Tensor integer_power(const Tensor& x, const Tensor& y) {
  Tensor power = where(y % 2 > 0, x, 1);
  Tensor square = x;
  // Any base but those overflows before the exponent reaches 64.
  for (int bit = 2; bit < 64; bit *= 2) {
    square = square * square;
    power = where(y / bit % 2 > 0, power * square, power);
  }
  return where(((y < 0) | (y > 63)) & !equal(magnitude(x), 1), 0, power);
}

Value power(const Call& call) {
  const Tensor& x = call[0];
  const Tensor y = cast(call[1], F32);
  if (x.dtype != F32) {
    const Tensor whole = integer_power(x, cast(call[1], I32));
    return where(equal(y, round(y)), whole, cast(pow(cast(x, F32), y), I32));
  }
  const std::optional<Elements> known =
      y.size() == 1 ? call.constants.evaluate(y, 1) : std::nullopt;
  if (!known) return pow(x, y);
  return pow(expand(x, tensor::broadcast_shape(x.shape, y.shape)),
             std::bit_cast<float>(static_cast<uint32_t>(known->front())));
}

Tensor clip(const Call& call) {
  Tensor x = call[0];
  if (call.has(1)) x = at_least(x, call.scalar(1));
  if (call.given("min")) x = at_least(x, call.real("min"));
  if (call.has(2)) x = at_most(x, call.scalar(2));
  if (call.given("max")) x = at_most(x, call.real("max"));
  return x;
}

Tensor sign(const Call& call) { return where(call[0] > 0, 1, where(call[0] < 0, -1, call[0])); }

Value quotient(const Call& call) {
  if (call[0].dtype == F32) return divide(call[0], call[1]);
  return truncated_quotient(call[0], call[1]);
}

}  // namespace

Operators arithmetic_operators() {
  constexpr size_t kMany = Operator::kMany;
  constexpr std::string_view kRange = "accurate for arguments up to 2^20";
  return {
      {"Add", 2, "", [](const Call& call) { return call[0] + call[1]; }},
      {"Sub", 2, "", [](const Call& call) { return call[0] - call[1]; }},
      {"Mul", 2, "", [](const Call& call) { return call[0] * call[1]; }},
      {"Div", 2, "", quotient},
      {"Mod", 2, "fmod", mod, "on floats it is exact, and slow"},
      {"Pow", 2, "", power},
      {"Neg", 1, "", [](const Call& call) { return -call[0]; }},
      {"Abs", 1, "", [](const Call& call) { return magnitude(call[0]); }},
      {"Sign", 1, "", sign},
      {"Sum", kMany, "", total},
      {"Mean", kMany, "", average},
      {"Max", kMany, "", [](const Call& call) { return fold_inputs(call, tensor::maximum); }},
      {"Min", kMany, "", [](const Call& call) { return fold_inputs(call, minimum); }},
      {"Clip", 3, "min max", clip},
      {"Floor", 1, "", [](const Call& call) { return floor(call[0]); }},
      {"Ceil", 1, "", [](const Call& call) { return -floor(-call[0]); }},
      {"Round", 1, "", [](const Call& call) { return round(call[0]); }},
      {"Reciprocal", 1, "", of_floats([](const Tensor& x) { return 1 / x; })},
      {"Sqrt", 1, "", of_floats(sqrt)},
      {"Exp", 1, "", of_floats(exp)},
      {"Expm1", 1, "", of_floats(expm1)},
      {"Log", 1, "", of_floats(log)},
      {"Log1p", 1, "", of_floats(log1p)},
      {"Erf", 1, "", of_floats(erf)},
      {"Sin", 1, "", of_floats(sin), kRange},
      {"Cos", 1, "", of_floats(cos), kRange},
      {"Tan", 1, "", of_floats([](const Tensor& x) { return sin(x) / cos(x); }), kRange},
      {"Asin", 1, "", of_floats(asin)},
      {"Acos", 1, "", of_floats(acos)},
      {"Atan", 1, "", of_floats(atan)},
      {"Sinh", 1, "", of_floats(sinh)},
      {"Cosh", 1, "", of_floats(cosh)},
      {"Tanh", 1, "", of_floats(tanh)},
      {"Asinh", 1, "", of_floats(asinh)},
      {"Acosh", 1, "", of_floats(acosh)},
      {"Atanh", 1, "", of_floats(atanh)},
  };
}

}  // namespace uir::onnx
