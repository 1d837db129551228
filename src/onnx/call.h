// What an operator sees of one ONNX node: its inputs as tensors, and its attributes. Each accessor
// refuses what is missing or of the wrong kind, so an operator reads as its definition does.
#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>

#include "onnx/constants.h"

namespace uir::onnx {

namespace proto {
class Attribute;
class Graph;
}  // namespace proto

using Attributes = std::map<std::string_view, const proto::Attribute*>;

struct Call {
  Builder& builder;
  Constants& constants;
  // Buffers that an operator may change. What was loaded from one before keeps its value.
  const std::vector<Memory>& overwritable;
  int64_t opset;
  std::vector<std::optional<Value>> inputs;
  std::vector<bool> wanted;  // by output
  Attributes attributes;
  std::function<Values(const proto::Graph&, const Values&)> run_graph;

  bool has(size_t input) const { return input < inputs.size() && inputs[input]; }
  bool wants(size_t output) const { return output < wanted.size() && wanted[output]; }
  const Value& value(size_t input) const;
  const Tensor& operator[](size_t input) const { return value(input); }
  const Tensor& floats(size_t input) const;
  const Tensor& indices(size_t input) const;
  // An input of one element, as a scalar.
  Tensor scalar(size_t input) const;
  Tensors all_inputs() const;

  // Inputs that must be known at import. Integers must fit in 32 bits, unless they are wide.
  Elements known_wide(size_t input) const;
  Shape known(size_t input) const;
  int64_t known_integer(size_t input) const;
  std::vector<float> known_reals(size_t input) const;
  // A list that later opsets take as an input, and earlier ones as an attribute.
  Shape known(size_t input, std::string_view name) const;

  // Attributes. One that is given no fallback is required.
  bool given(std::string_view name) const { return attributes.contains(name); }
  int64_t wide_integer(std::string_view name) const;
  int64_t integer(std::string_view name, std::optional<int64_t> fallback = {}) const;
  bool flag(std::string_view name, bool fallback = false) const;
  float real(std::string_view name, std::optional<float> fallback = {}) const;
  std::string_view text(std::string_view name) const;
  // The first choice is the default.
  std::string_view choice(std::string_view name,
                          std::initializer_list<std::string_view> choices) const;
  Elements wide_integers(std::string_view name) const;
  Shape integers(std::string_view name, const std::optional<Shape>& fallback = {}) const;
  // A list that has `count` entries, each `fallback` by default.
  Shape integers(std::string_view name, size_t count, int64_t fallback) const;
  std::vector<float> reals(std::string_view name) const;  // empty by default
  std::vector<std::string_view> texts(std::string_view name) const;
  Value tensor(std::string_view name) const;
  // The outputs of a graph, which may use any name that this node can.
  Values run(std::string_view name, const Values& arguments = {}) const;
};

}  // namespace uir::onnx
