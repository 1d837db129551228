// Turns the nodes of a graph into tensors, in order. Functions and subgraphs are inlined.
//
// A node that is refused spoils its outputs. Its users are then only checked against the table of
// operators, so one run finds every unknown operator, and reports nothing that merely follows.
#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "onnx/node_order.h"
#include "onnx/operators.h"
#include "onnx/report.h"

namespace uir::onnx {

// The names of a graph, or of one call of a function.
struct Scope {
  const Scope* outer = nullptr;
  int64_t opset = 0;
  const Attributes* arguments = nullptr;  // of the function that this is in
  // Nothing for an input that a function's caller left out. A spoiled value has no builder.
  std::map<std::string_view, std::optional<Value>> values;

  void define(std::string_view name, std::optional<Value> value);
  std::optional<Value> find(std::string_view name) const;
  Value operator[](std::string_view name) const;
};

using Opsets = google::protobuf::RepeatedPtrField<proto::Opset>;
// The version of the standard operators, or `otherwise` if none is named.
int64_t standard_opset(const Opsets& opsets, int64_t otherwise);

class Walker {
 public:
  Walker(const proto::Model& model, Builder& builder, Constants& constants, Report& report);

  // Defines each weight that the scope has no value for yet.
  void add_weights(const proto::Graph& graph, Scope& scope);
  void add_nodes(const Nodes& nodes, Scope& scope);
  // For an input whose buffer an output takes over.
  void allow_overwriting(const Memory& buffer) { overwritable_.push_back(buffer); }

 private:
  using FunctionKey = std::tuple<std::string_view, std::string_view, std::string_view>;

  void add_weight(std::string_view name, const proto::Tensor& stored, Scope& scope);
  void add_node(const proto::Node& node, int index, bool is_exact, Scope& scope);
  std::vector<std::optional<Value>> outputs_of(const proto::Node& node, const Scope& scope);
  const Operator& checked_operator(const proto::Node& node) const;
  const proto::Function* function_for(const proto::Node& node) const;
  void check_within(const proto::Node& node);
  void check_nodes(const Nodes& nodes);
  Value finished(Value value, const Call& call);
  std::vector<std::optional<Value>> inline_function(const proto::Function& function,
                                                    const Call& call);
  Values inline_graph(const proto::Graph& graph, const Values& arguments, const Scope& outer);
  void spend(size_t steps);

  Builder& builder_;
  Constants& constants_;
  Report& report_;
  std::map<FunctionKey, const proto::Function*> functions_;
  std::map<const Nodes*, std::vector<int>> orders_;
  std::set<const Nodes*> checked_;
  std::vector<Memory> overwritable_;
  int depth_ = 0;
  size_t spent_ = 0;
};

}  // namespace uir::onnx
