// The values that are known at import: weights, and whatever is computed from them and from shapes.
//
// An operator is written once, as nodes of the program. To fold it is to evaluate those nodes. That
// is done here with the language's own scalar ops, but on 64-bit integers, as ONNX computes shapes.
// Loops are handed to the interpreter. Large values are not folded: they stay in the program, as
// work on constant buffers.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <variant>

#include "onnx/weight.h"

namespace uir::onnx {

// In elements: a constant is folded if no step of it is larger than kFolded. One that an operator
// must know, or a table that it makes, may be as large as kKnown.
constexpr int64_t kFolded = 1 << 12;
constexpr int64_t kKnown = 1 << 22;

class Constants {
 public:
  Constants(Builder& builder, std::string model_path)
      : builder_(builder), graph_(builder.graph()), model_path_(std::move(model_path)) {}

  Value weight(const proto::Tensor& stored);
  Tensor of(DType dtype, const Shape& shape, Elements elements);
  Tensor integers(const Shape& values) { return of(DType::I32, {std::ssize(values)}, values); }
  Tensor reals(const std::vector<float>& values);

  bool depends_on_inputs(const Tensor& x) { return !x.empty() && largest_step(x.node) == kNever; }
  // Nothing if x depends on an input, or has a step of more than `limit` elements.
  std::optional<Elements> evaluate(const Tensor& x, int64_t limit);
  // x as a literal or a buffer if it is a small constant, and otherwise x itself.
  Value folded(const Value& x);

  // The contents of a buffer that was made here, as for Weight::bytes.
  std::string_view bytes(const Node& buffer, std::string& storage) const;
  const std::set<std::string>& external_files() const { return external_files_; }

 private:
  static constexpr int64_t kNever = INT64_MAX;
  using Contents = std::variant<Weight, const Elements*>;

  Tensor loaded(DType dtype, const Shape& shape, const Contents& contents);
  int64_t largest_step(NodeId id);
  Elements elements_of(const Node& buffer) const;
  std::optional<Elements> interpret(NodeId root, int64_t limit);
  void spend(int64_t steps);

  Builder& builder_;
  Graph& graph_;
  std::string model_path_;
  std::set<std::string> external_files_;
  std::map<uint32_t, Contents> contents_;  // by a buffer's attribute
  std::map<std::pair<DType, Elements>, Tensor> tables_;
  std::map<const proto::Tensor*, Value> weights_;
  std::vector<int64_t> largest_step_;  // by node
  int64_t spent_ = 0;
};

}  // namespace uir::onnx
