// Activations, and the gated units that are made of them.
#include <cmath>
#include <numbers>

#include "onnx/ops/common.h"

namespace uir::onnx {
namespace {

Tensor gelu(const Call& call) {
  const Tensor& x = call.floats(0);
  if (call.choice("approximate", {"none", "tanh"}) == "none")
    return 0.5 * x * (1 + erf(x / std::numbers::sqrt2));
  // (1 + tanh u) / 2 is sigmoid(2u).
  const double scale = -2 * std::sqrt(2 / std::numbers::pi);
  return x / (1 + quick_exp(x * (scale + scale * 0.044715 * (x * x))));
}

Tensor swish(const Call& call) { return call.floats(0) * sigmoid(call[0] * call.real("alpha", 1)); }

Tensor selu(const Call& call) {
  return elu(call.floats(0), call.real("alpha", 1.6732632F)) * call.real("gamma", 1.050701F);
}

Tensor celu(const Call& call) {
  const float alpha = call.real("alpha", 1);
  return where(call.floats(0) < 0, alpha * expm1(call[0] / alpha), call[0]);
}

Tensor shrink(const Call& call) {
  const Tensor& x = call.floats(0);
  const float bias = call.real("bias", 0);
  const float limit = call.real("lambd", 0.5);
  return where(x < -limit, x + bias, where(x > limit, x - bias, 0));
}

Tensor prelu(const Call& call) { return leaky_relu(call[0], expand(call[1], call[0].shape)); }

Results dropout(const Call& call) {
  if (call.has(2)) {
    const std::optional<Elements> trains = call.constants.evaluate(call.scalar(2), kKnown);
    if (trains != Elements{0} && !(call.has(1) && call.known_reals(1) == std::vector{0.0F}))
      refuse("only inference is supported, where training_mode is known to be false");
  }
  const DType mask = call.opset < 10 ? call[0].dtype : DType::Bool;
  return {call[0], call.builder.filled(mask, call[0].shape, 1)};
}

}  // namespace

Tensor leaky_relu(const Tensor& x, const Operand& slope) { return where(x < 0, x * slope, x); }
Tensor elu(const Tensor& x, float alpha) { return where(x < 0, alpha * expm1(x), x); }

Tensor hard_sigmoid(const Tensor& x, float alpha, float beta) {
  return clamp(alpha * x + beta, 0, 1);
}

Tensor softsign(const Tensor& x) {
  const Tensor bounded = clamp(x, -0x1p30, 0x1p30);
  return bounded / (1 + magnitude(bounded));
}

Operators activation_operators() {
  return {
      {"Relu", 1, "", [](const Call& call) { return maximum(call[0], 0); }},
      {"LeakyRelu", 1, "alpha",
       [](const Call& call) { return leaky_relu(call.floats(0), call.real("alpha", 0.01F)); }},
      {"PRelu", 2, "", prelu},
      {"ThresholdedRelu", 1, "alpha",
       [](const Call& call) { return where(call.floats(0) > call.real("alpha", 1), call[0], 0); }},
      {"Elu", 1, "alpha",
       [](const Call& call) { return elu(call.floats(0), call.real("alpha", 1)); }},
      {"Selu", 1, "alpha gamma", selu},
      {"Celu", 1, "alpha", celu},
      {"Gelu", 1, "approximate", gelu},
      {"Sigmoid", 1, "", of_floats(sigmoid)},
      {"HardSigmoid", 1, "alpha beta",
       [](const Call& call) {
         return hard_sigmoid(call.floats(0), call.real("alpha", 0.2F), call.real("beta", 0.5));
       }},
      {"Swish", 1, "alpha", swish},
      {"HardSwish", 1, "",
       of_floats([](const Tensor& x) { return x * hard_sigmoid(x, 1.0F / 6, 0.5); })},
      {"Softplus", 1, "", of_floats([](const Tensor& x) { return log_add_exp(x, 0); })},
      {"Softsign", 1, "", of_floats(softsign)},
      {"Mish", 1, "", of_floats([](const Tensor& x) { return x * tanh(log_add_exp(x, 0)); })},
      {"Shrink", 1, "bias lambd", shrink, "floats only"},
      {"GeGLU", 2, "approximate", [](const Call& call) { return gelu(call) * call[1]; }},
      {"SwiGLU", 2, "alpha", [](const Call& call) { return swish(call) * call[1]; }},
      {"Dropout", 3, "ratio seed", dropout, "inference only"},
  };
}

}  // namespace uir::onnx
