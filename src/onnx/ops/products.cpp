// Gemm, MatMul and Einsum. All are the builder's `contract`.
#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "onnx/ops/common.h"

namespace uir::onnx {
namespace {

using tensor::Labelled;

Tensor scaled(const Tensor& x, float factor) {
  if (factor == 1) return x;
  return x.dtype == DType::F32 ? x * factor : cast(cast(x, DType::F32) * factor, x.dtype);
}

Tensor gemm(const Call& call) {
  require_rank(call[1], 2);
  const Tensor a = call.flag("transA") && call[0].rank() > 1 ? transposed(call[0]) : call[0];
  const Tensor b = call.flag("transB") ? transposed(call[1]) : call[1];
  Tensor product = scaled(matmul(a, b), call.real("alpha", 1));
  if (!call.has(2) || call.real("beta", 1) == 0) return product;
  return product + expand(scaled(call[2], call.real("beta", 1)), product.shape);
}

// A zero point is one number, or one for each row of the first operand or column of the second.
Value integer_matmul(const Call& call) {
  const Tensor product = matmul(less_zero_point(call, 0, -2), less_zero_point(call, 1, -1));
  return {product, element_type("int32")};
}

// A letter is its own label. The axes that "..." covers are labelled -n to -1.
Shape labels_of(const std::string& term, int64_t covered) {
  Shape labels;
  for (size_t i = 0; i < term.size(); ++i) {
    if (i == term.find("...")) {
      labels = joined({labels, axes_from(-covered, 0)});
      i += 2;
    } else if (absl::ascii_isalpha(term[i])) {
      labels.push_back(term[i]);
    } else {
      refuse("cannot read the term {}", shown(term));
    }
  }
  return labels;
}

// Two axes with one label become their diagonal.
Labelled without_repeats(Labelled x) {
  for (int64_t second = std::ssize(x.labels); second-- > 0;) {
    const int64_t first = std::ranges::find(x.labels, x.labels[second]) - x.labels.begin();
    if (first == second) continue;
    const int64_t extent = x.tensor.shape[first];
    const Tensor square =
        regroup(move_axis(x.tensor, second, first + 1), first, first + 2, {extent * extent});
    x.tensor = slice(square, first, 0, extent, extent + 1);
    x.labels.erase(x.labels.begin() + second);
  }
  return x;
}

// Sums over the labels that are not `needed`.
Labelled keeping(const Labelled& x, const Shape& needed) {
  Shape axes;
  Shape kept;
  for (size_t axis = 0; axis < x.labels.size(); ++axis) {
    const bool is_needed = std::ranges::count(needed, x.labels[axis]) > 0;
    is_needed ? kept.push_back(x.labels[axis]) : axes.push_back(axis);
  }
  return {sum(x.tensor, axes), kept};
}

// With no "->", the result has the axes of "...", and then the letters that appear once, in order.
Shape implied_labels(Shape all) {
  Shape labels;
  std::ranges::sort(all);
  for (const int64_t label : all) {
    const bool is_new = labels.empty() || labels.back() != label;
    if (is_new && (label < 0 || std::ranges::count(all, label) == 1)) labels.push_back(label);
  }
  return labels;
}

// The operands are multiplied from left to right. A label is summed as soon as no one needs it.
Tensor einsum(const Call& call) {
  constexpr size_t kMostOperands = 64;
  std::string equation(call.text("equation"));
  std::erase(equation, ' ');
  const std::vector<std::string> sides = absl::StrSplit(equation, absl::MaxSplits("->", 1));
  const std::vector<std::string> terms = absl::StrSplit(sides[0], ',');
  if (terms.size() != call.inputs.size() || terms.size() > kMostOperands)
    refuse("its equation needs a term for each input, and at most {}", kMostOperands);

  std::vector<Labelled> operands;
  Shape all;
  for (size_t i = 0; i < terms.size(); ++i) {
    const Shape labels = labels_of(terms[i], call[i].rank() - std::ssize(labels_of(terms[i], 0)));
    require_rank(call[i], std::ssize(labels));
    all = joined({all, labels});
    operands.push_back(without_repeats({call[i], labels}));
  }
  const int64_t covered = all.empty() ? 0 : -std::ranges::min(all);
  const Shape result = sides.size() == 1 ? implied_labels(all) : labels_of(sides[1], covered);

  Labelled total = operands[0];
  for (size_t i = 1; i < operands.size(); ++i) {
    Shape needed = result;
    for (size_t j = i + 1; j < operands.size(); ++j) needed = joined({needed, operands[j].labels});
    const Labelled x = keeping(total, joined({needed, operands[i].labels}));
    const Labelled y = keeping(operands[i], joined({needed, x.labels}));
    const Shape present = joined({x.labels, y.labels});
    total.labels.clear();
    for (const int64_t label : needed) {
      if (std::ranges::count(present, label) > 0 && std::ranges::count(total.labels, label) == 0)
        total.labels.push_back(label);
    }
    total.tensor = contract(x, y, total.labels);
  }
  total = keeping(total, result);
  Shape order;
  for (const int64_t label : result)
    order.push_back(std::ranges::find(total.labels, label) - total.labels.begin());
  return permute(total.tensor, order);
}

}  // namespace

Operators product_operators() {
  return {
      {"MatMul", 2, "", [](const Call& call) { return matmul(call[0], call[1]); }},
      {"MatMulInteger", 4, "", integer_matmul},
      {"Gemm", 3, "alpha beta transA transB", gemm},
      {"Einsum", Operator::kMany, "equation", einsum, "multiplies from left to right"},
  };
}

}  // namespace uir::onnx
