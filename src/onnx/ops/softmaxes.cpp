// Softmax, its relatives, and the losses on its results.
#include "onnx/ops/common.h"

namespace uir::onnx {
namespace {

Tensor log_softmax(const Tensor& x, int64_t axis) {
  const Tensor shifted = x - keep_axes(reduce(x, Op::Max, {axis}), x, {axis});
  return shifted - keep_axes(log(sum(quick_exp(shifted), {axis})), x, {axis});
}

Tensor hardmax(const Tensor& x, int64_t axis) {
  if (x.empty()) return x;
  return cast(equal(positions(x, axis), keep_axes(arg_max(x, axis), x, {axis})), DType::F32);
}

// Before opset 13, all the axes from `axis` on count as one.
Operator along_axis(std::string_view name, Tensor (*function)(const Tensor&, int64_t)) {
  const auto build = [function](const Call& call) {
    const Tensor& x = call.floats(0);
    if (call.opset >= 13) return function(x, call.integer("axis", -1));
    const int64_t axis = x.axis(call.integer("axis", 1));
    const Tensor rows = regroup(x, axis, x.rank(), {count_of_axes(x, axis, x.rank())});
    return reshape(function(rows, axis), x.shape);
  };
  return {name, 1, "axis", build};
}

// Input 1 has the right class of each example, and input 2 a weight for each class.
Tensor likelihood_loss(const Call& call, const Tensor& log_probabilities) {
  const Tensor& labels = call.indices(1);
  Shape examples = log_probabilities.shape;
  examples.erase(examples.begin() + log_probabilities.axis(1));
  require_shape(labels, examples, "the labels");
  Tensor weights = call.builder.filled(DType::F32, labels.shape, 1);
  Tensor losses =
      -reshape(gather_elements(log_probabilities, 1, unsqueeze(labels, 1)), labels.shape);
  if (call.has(2)) {
    require_shape(call[2], {log_probabilities.shape[1]}, "the weights");
    weights = gather(call[2], 0, labels);
    losses = losses * weights;
  }
  if (call.given("ignore_index")) {
    const Tensor is_ignored = equal(labels, call.integer("ignore_index"));
    weights = where(is_ignored, 0, weights);
    losses = where(is_ignored, 0, losses);
  }
  const std::string_view reduction = call.choice("reduction", {"mean", "sum", "none"});
  if (reduction == "none") return losses;
  const Tensor total = sum(flatten(losses), {0});
  return reduction == "sum" ? total : total / sum(flatten(weights), {0});
}

Results cross_entropy_loss(const Call& call) {
  const Tensor log_probabilities = log_softmax(call.floats(0), 1);
  return {likelihood_loss(call, log_probabilities), log_probabilities};
}

}  // namespace

Operators softmax_operators() {
  return {
      along_axis("Softmax", tensor::softmax),
      along_axis("LogSoftmax", log_softmax),
      along_axis("Hardmax", hardmax),
      {"NegativeLogLikelihoodLoss", 3, "ignore_index reduction",
       [](const Call& call) { return likelihood_loss(call, call.floats(0)); }},
      {"SoftmaxCrossEntropyLoss", 3, "ignore_index reduction", cross_entropy_loss},
  };
}

}  // namespace uir::onnx
