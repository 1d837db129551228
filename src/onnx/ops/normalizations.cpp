// The norms. Each variance is the mean of squared differences, which does not cancel.
#include "onnx/ops/common.h"

namespace uir::onnx {
namespace {

struct Moments {
  Tensor average;
  Tensor centered;
  Tensor variance;

  Moments(const Tensor& x, const Shape& axes)
      : average(mean(x, axes)), centered(x - average), variance(mean(centered * centered, axes)) {}
};

Tensor inverse_deviation(const Call& call, const Tensor& variance) {
  return 1 / sqrt(variance + call.real("epsilon", 1e-5F));
}

Tensor standardized(const Call& call, const Tensor& x, const Shape& axes) {
  const Moments moments(x, axes);
  return moments.centered * inverse_deviation(call, moments.variance);
}

// By inputs 1 and 2.
Tensor scaled_by_channel(const Call& call, const Tensor& x) {
  return x * along(call[1], x, 1) + along(call[2], x, 1);
}

Shape trailing_axes(const Call& call) {
  return axes_from(call[0].axis(call.integer("axis", -1)), call[0].rank());
}

Results batch_norm(const Call& call) {
  const Tensor x = call.floats(0).rank() == 1 ? unsqueeze(call[0], 1) : call[0];
  if (!call.flag("spatial", true)) refuse("spatial=0 is not supported");
  if (!call.flag("training_mode")) {
    const Tensor factor = call[1] * inverse_deviation(call, call[4]);
    const Tensor shift = call.constants.folded(call[2] - call[3] * factor);
    return reshape(x * along(call.constants.folded(factor), x, 1) + along(shift, x, 1),
                   call[0].shape);
  }
  const Moments moments(x, joined({{0}, spatial_axes(x)}));
  const Tensor y =
      scaled_by_channel(call, moments.centered * inverse_deviation(call, moments.variance));
  const float momentum = call.real("momentum", 0.9F);
  return {reshape(y, call[0].shape), call[3] * momentum + flatten(moments.average) * (1 - momentum),
          call[4] * momentum + flatten(moments.variance) * (1 - momentum)};
}

Results layer_norm(const Call& call) {
  const Tensor& x = call.floats(0);
  const Moments moments(x, trailing_axes(call));
  const Tensor inverse = inverse_deviation(call, moments.variance);
  const Tensor y = moments.centered * inverse * expand(call[1], x.shape);
  return {call.has(2) ? y + expand(call[2], x.shape) : y, moments.average, inverse};
}

Tensor rms_norm(const Call& call) {
  const Tensor& x = call.floats(0);
  return x * inverse_deviation(call, mean(x * x, trailing_axes(call))) * expand(call[1], x.shape);
}

Tensor instance_norm(const Call& call) {
  return scaled_by_channel(call, standardized(call, call.floats(0), spatial_axes(call[0])));
}

Tensor group_norm(const Call& call) {
  const Tensor& x = call.floats(0);
  const int64_t groups = call.integer("num_groups");
  if (groups < 1) refuse("num_groups must be at least 1");
  const Tensor grouped = regroup(x, 1, 2, {groups, x.extent(1) / groups});
  const Tensor y = standardized(call, grouped, spatial_axes(grouped));
  // Before opset 21, there is a scale for each group.
  if (call[1].size() == groups) return reshape(scaled_by_channel(call, y), x.shape);
  return scaled_by_channel(call, reshape(y, x.shape));
}

Tensor mean_variance_norm(const Call& call) {
  const Shape axes = call.integers("axes", Shape{0, 2, 3});
  const Moments moments(call.floats(0), axes.empty() ? axes_from(0, call[0].rank()) : axes);
  return moments.centered / (sqrt(moments.variance) + call.real("epsilon", 1e-9F));
}

// Dividing by the greatest element first keeps the squares in range.
Tensor lp_normalization(const Call& call) {
  const Tensor& x = call.floats(0);
  const Shape axis{call.integer("axis", -1)};
  const int64_t p = call.integer("p", 2);
  if (p != 1 && p != 2) refuse("p must be 1 or 2");
  const Tensor greatest = keep_axes(reduce(magnitude(x), Op::Max, axis), x, axis);
  const Tensor y = x / clamp(greatest, 0x1p-126, 0x1p126);
  const Tensor total = keep_axes(sum(p == 1 ? magnitude(y) : y * y, axis), x, axis);
  return y / where(greatest > 0, pow(total, 1.0F / p), 1);
}

Tensor local_response_norm(const Call& call) {
  const Tensor& x = call.floats(0);
  const int64_t size = call.integer("size");
  std::vector<tensor::Slide> slides(1 + spatial_axes(x).size());
  slides[0] = {.taps = size, .before = (size - 1) / 2, .after = size / 2};
  const Tensor squares = sum(windows(x * x, slides), axes_from(0, std::ssize(slides)));
  const Tensor base = call.real("bias", 1) + squares * (call.real("alpha", 1e-4F) / size);
  return x * apply(Op::Exp2, apply(Op::Log2, base) * -call.real("beta", 0.75));
}

}  // namespace

Operators normalization_operators() {
  return {
      {"BatchNormalization", 5, "epsilon momentum spatial training_mode", batch_norm,
       "training from opset 14"},
      {"LayerNormalization", 3, "axis epsilon stash_type", layer_norm},
      {"RMSNormalization", 2, "axis epsilon stash_type", rms_norm},
      {"InstanceNormalization", 3, "epsilon", instance_norm},
      {"GroupNormalization", 3, "epsilon num_groups stash_type", group_norm},
      {"MeanVarianceNormalization", 1, "axes epsilon", mean_variance_norm},
      {"LpNormalization", 1, "axis p", lp_normalization},
      {"LRN", 1, "alpha beta bias size", local_response_norm},
  };
}

}  // namespace uir::onnx
