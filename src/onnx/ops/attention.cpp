// Attention and rotary embeddings. Both work on [batch head position feature].
#include <cmath>

#include "onnx/ops/common.h"

namespace uir::onnx {
namespace {

// From [batch position heads*features], unless x has its four axes already.
Tensor split_heads(const Call& call, const Tensor& x, std::string_view heads_attribute) {
  if (x.rank() == 4) return x;
  require_rank(x, 3);
  const int64_t heads = call.integer(heads_attribute);
  if (heads < 1) refuse("{} must be at least 1", heads_attribute);
  return move_axis(regroup(x, 2, 3, {heads, x.shape[2] / heads}), 2, 1);
}

Tensor join_heads(const Call& call, const Tensor& y) {
  return call[0].rank() == 4 ? y : regroup(move_axis(y, 1, 2), 2, 4, {y.shape[1] * y.shape[3]});
}

// Several heads of x share each head of y, which is not copied for them.
Tensor product_by_groups(const Tensor& x, const Tensor& y) {
  const int64_t groups = y.shape[1];
  if (groups == 0 || x.shape[1] % groups != 0 || x.shape[0] != y.shape[0])
    refuse("the batches and heads of {} and {} do not match", type_of(x), type_of(y));
  const Tensor grouped = regroup(x, 1, 2, {groups, x.shape[1] / groups});
  return regroup(matmul(grouped, unsqueeze(y, 2)), 1, 3, {x.shape[1]});
}

// What is added to the scores: the mask, and -inf for each key that a query may not see.
std::optional<Tensor> bias_of(const Call& call, const Tensor& scores) {
  std::optional<Tensor> bias;
  const auto hide = [&](const Tensor& is_hidden) {
    bias = where(is_hidden, -INFINITY, bias ? Operand(*bias) : Operand(0));
  };
  if (call.has(3)) {
    const Tensor mask =
        call[3].dtype == DType::Bool ? where(call[3], 0, -INFINITY) : call.floats(3);
    Shape pads(2 * mask.rank());
    pads[2 * mask.axis(-1) + 1] = std::max<int64_t>(scores.shape[3] - mask.extent(-1), 0);
    bias = pad(mask, pads, -INFINITY);
  }
  const Tensor key = positions(scores, 3);
  Tensor query = positions(scores, 2) + (call.has(4) ? call[4].shape[2] : 0);
  if (call.has(6)) {
    const Tensor length = along(call.indices(6), scores, 0);
    query = query + (length - scores.shape[2]);
    hide(!(key < length));
  }
  const int64_t left = call.integer("left_window_size", -1);
  const int64_t right = call.flag("is_causal") ? 0 : call.integer("right_window_size", -1);
  if (left >= 0) hide(query - key > left);
  if (right >= 0) hide(key - query > right);
  return bias;
}

Results attention(const Call& call) {
  const Tensor queries = split_heads(call, call.floats(0), "q_num_heads");
  Tensor keys = split_heads(call, call[1], "kv_num_heads");
  Tensor values = split_heads(call, call[2], "kv_num_heads");
  if (call.has(4) || call.has(5)) {
    keys = concat(Tensors{call[4], keys}, 2);
    values = concat(Tensors{call[5], values}, 2);
  }
  const float scale = call.real("scale", 1 / std::sqrt(static_cast<float>(queries.shape[3])));
  const Tensor scores = product_by_groups(queries, transposed(keys)) * scale;
  const float cap = call.real("softcap", 0);
  const Tensor capped = cap > 0 ? cap * tanh(scores / cap) : scores;
  const std::optional<Tensor> bias = bias_of(call, scores);
  const Tensor biased = bias ? capped + expand(*bias, scores.shape) : capped;
  Tensor weights = softmax(biased, -1);
  Tensor y = product_by_groups(weights, values);
  // A query that sees no key gives zeros. A causal mask alone leaves each one its first.
  if (bias && (call.has(3) || call.has(6) || call.given("left_window_size"))) {
    const Tensor sees_some =
        !equal(keep_axes(reduce(*bias, Op::Max, {-1}), *bias, {-1}), -INFINITY);
    weights = where(sees_some, weights, 0);
    y = where(sees_some, y, 0);
  }
  const Tensors stages{scores, capped, biased, weights};
  const int64_t stage = call.integer("qk_matmul_output_mode", 0);
  if (stage < 0 || stage >= std::ssize(stages)) refuse("qk_matmul_output_mode must be 0 to 3");
  return {join_heads(call, y), keys, values, stages[stage]};
}

Tensor rotary_embedding(const Call& call) {
  const Tensor x = split_heads(call, call.floats(0), "num_heads");
  const int64_t features = x.shape[3];
  const int64_t asked = call.integer("rotary_embedding_dim", 0);
  const int64_t turned = asked == 0 ? features : asked;
  const int64_t half = turned / 2;
  // The two coordinates of a pair are neighbours, or else half of the turned features apart.
  const bool interleaves = call.flag("interleaved");
  const int64_t pair_axis = interleaves ? 4 : 3;
  const Tensor pairs =
      regroup(slice(x, 3, 0, turned), 3, 4, interleaves ? Shape{half, 2} : Shape{2, half});
  const Tensor first = pick(pairs, pair_axis, 0);
  const Tensor second = pick(pairs, pair_axis, 1);
  const auto table = [&](size_t input) {
    const Tensor rows = call.has(3) ? gather(call[input], 0, call[3]) : call[input];
    if (rows.extent(-1) != half) refuse("{} does not have {} angles", type_of(rows), half);
    return expand(unsqueeze(rows, 1), first.shape);
  };
  const Tensor cosine = table(1);
  const Tensor sine = table(2);
  const Tensor rotated =
      stack(Tensors{cosine * first - sine * second, sine * first + cosine * second});
  const Tensor front = regroup(move_axis(rotated, 0, pair_axis), 3, 5, {turned});
  return join_heads(call, concat(Tensors{front, slice(x, 3, turned, features - turned)}, 3));
}

}  // namespace

Operators attention_operators() {
  return {
      {"Attention", 7,
       "is_causal kv_num_heads left_window_size q_num_heads qk_matmul_output_mode "
       "right_window_size scale softcap softmax_precision",
       attention},
      {"RotaryEmbedding", 4, "interleaved num_heads rotary_embedding_dim", rotary_embedding},
  };
}

}  // namespace uir::onnx
