#include "onnx/walker.h"

#include <algorithm>

#include <absl/cleanup/cleanup.h>

#include "ir/limits.h"
#include "lang/text/diagnostic.h"
#include "onnx/last_bits.h"

namespace uir::onnx {
namespace {

constexpr int kDeepest = 64;
// Nodes, with their inputs and outputs, each as often as it is inlined.
constexpr size_t kMostSteps = 4'000'000;

bool is_standard(std::string_view domain) { return domain.empty() || domain == "ai.onnx"; }

std::string place_of(const proto::Node& node, int index) {
  return fmt::format("node {} ({}{})", index + 1, printable(node.op()),
                     node.name().empty() ? "" : " " + shown(node.name()));
}

// Inside a function, an attribute may stand for one of the caller's.
Attributes attributes_of(const proto::Node& node, const Scope& scope) {
  Attributes attributes;
  for (const proto::Attribute& written : node.attributes()) {
    const proto::Attribute* meant = &written;
    if (!written.parameter().empty()) {
      if (scope.arguments == nullptr) refuse("only a function's nodes can refer to attributes");
      if (!scope.arguments->contains(written.parameter())) continue;
      meant = scope.arguments->at(written.parameter());
      if (meant->has_graph()) refuse("a graph cannot be passed to a function");
    }
    if (!attributes.emplace(written.name(), meant).second)
      refuse("the attribute {} is given twice", shown(written.name()));
  }
  return attributes;
}

const ElementType& inherited_type(DType dtype, const Call& call) {
  for (const std::optional<Value>& input : call.inputs) {
    if (input && input->dtype == dtype) return *input->type;
  }
  return element_type(dtype == DType::F32 ? "float32" : dtype == DType::I32 ? "int64" : "bool");
}

Tensor wrapped_to(const Tensor& x, const ElementType& type) {
  const int count = 1 << type.bits;
  return type.is_signed ? (x + count / 2) % count - count / 2 : x % count;
}

}  // namespace

void Scope::define(std::string_view name, std::optional<Value> value) {
  if (!name.empty() && !values.emplace(name, std::move(value)).second)
    refuse("{} is defined twice", shown(name));
}

std::optional<Value> Scope::find(std::string_view name) const {
  if (name.empty()) return std::nullopt;
  const auto found = values.find(name);
  if (found == values.end()) {
    if (outer == nullptr) refuse("nothing defines {}", shown(name));
    return outer->find(name);
  }
  if (found->second && found->second->builder == nullptr) throw Spoiled();
  return found->second;
}

Value Scope::operator[](std::string_view name) const {
  std::optional<Value> value = find(name);
  if (!value) refuse("{} has no value", shown(name));
  return *std::move(value);
}

int64_t standard_opset(const Opsets& opsets, int64_t otherwise) {
  for (const proto::Opset& opset : opsets) {
    if (!is_standard(opset.domain())) continue;
    if (opset.version() >= kOldestOpset && opset.version() <= kNewestOpset) return opset.version();
    refuse("opset {} is not supported, only {} to {}", opset.version(), kOldestOpset, kNewestOpset);
  }
  return otherwise;
}

Walker::Walker(const proto::Model& model, Builder& builder, Constants& constants, Report& report)
    : builder_(builder), constants_(constants), report_(report) {
  for (const proto::Function& function : model.functions()) {
    const FunctionKey key{function.domain(), function.name(), function.overload()};
    if (!functions_.emplace(key, &function).second)
      report_.add_fault(fmt::format("the function {} is defined twice", shown(function.name())));
  }
}

void Walker::spend(size_t steps) {
  spent_ += steps;
  if (spent_ > kMostSteps || builder_.graph().size() > limits::kInlinedNodes)
    report_.give_up(fmt::format("the program grows past the limit of {} nodes", kMostSteps));
}

void Walker::add_weight(std::string_view name, const proto::Tensor& stored, Scope& scope) {
  Graph& graph = builder_.graph();
  const NodeId first = graph.size();
  const Origin origin = depth_ == 0 ? report_.add_statement(name) : graph.origin();
  graph.set_origin(origin.derived());
  Value value;
  report_.attempt("weight " + shown(name), [&] { value = constants_.weight(stored); });
  if (depth_ == 0 && graph.size() > first && graph[first].op == Op::Buffer)
    graph.claim(first, origin);
  report_.attempt("weight " + shown(name), [&] { scope.define(name, value); });
}

void Walker::add_weights(const proto::Graph& graph, Scope& scope) {
  if (graph.sparse_weights_size() > 0) report_.give_up("sparse weights are not supported");
  std::set<std::string_view> given;
  for (const auto& [name, value] : scope.values) given.insert(name);
  for (const proto::Tensor& weight : graph.weights()) {
    if (!given.contains(weight.name())) add_weight(weight.name(), weight, scope);
  }
}

void Walker::add_nodes(const Nodes& nodes, Scope& scope) {
  if (depth_ == kDeepest) {
    report_.give_up(fmt::format(
        "functions and graphs nest more than {} deep; does one call itself?", kDeepest));
  }
  ++depth_;
  const absl::Cleanup leave = [this] { --depth_; };
  const auto [entry, is_new] = orders_.try_emplace(&nodes);
  if (is_new) entry->second = node_order(nodes);
  // What a function or a subgraph gives may have uses that cannot be seen from here.
  const std::vector<bool> is_exact =
      depth_ == 1 ? needs_last_bit(nodes, entry->second) : std::vector(nodes.size(), true);
  std::vector<bool> is_ordered(nodes.size());
  for (const int index : entry->second) {
    is_ordered[index] = true;
    add_node(nodes[index], index, is_exact[index], scope);
  }
  const int stuck = std::ranges::find(is_ordered, false) - is_ordered.begin();
  if (stuck == nodes.size()) return;
  check_nodes(nodes);
  report_.give_up(place_of(nodes[stuck], stuck) + ": its inputs come from a cycle of nodes");
}

void Walker::add_node(const proto::Node& node, int index, bool is_exact, Scope& scope) {
  spend(1 + node.inputs_size() + node.outputs_size() + node.attributes_size());
  Graph& graph = builder_.graph();
  const NodeId first = graph.size();
  // What is inlined counts as part of the model's own node.
  std::vector<Origin> origins;
  if (depth_ == 1) {
    for (const std::string& name : node.outputs())
      origins.push_back(report_.add_statement(name.empty() ? node.op() : name, index + 1));
    if (!origins.empty()) graph.set_origin(origins[0].derived());
  }
  std::vector<std::optional<Value>> outputs(node.outputs_size(), Value());
  const std::string place = place_of(node, index);
  const bool is_built = report_.attempt(place, [&] { outputs = outputs_of(node, scope); });
  for (std::optional<Value>& output : outputs) {
    if (output && is_exact) output->node = output->exact().node;
  }
  report_.attempt(place, [&] {
    if (!is_built) check_within(node);
    for (int i = 0; i < node.outputs_size(); ++i) scope.define(node.outputs(i), outputs[i]);
  });
  for (size_t i = 0; i < origins.size(); ++i) {
    if (outputs[i] && !outputs[i]->empty() && outputs[i]->node >= first)
      graph.claim(outputs[i]->node, origins[i]);
  }
}

const proto::Function* Walker::function_for(const proto::Node& node) const {
  const auto found = functions_.find({node.domain(), node.op(), node.overload()});
  return found == functions_.end() ? nullptr : found->second;
}

const Operator& Walker::checked_operator(const proto::Node& node) const {
  if (!is_standard(node.domain()))
    refuse("operators of the domain {} are not supported", shown(node.domain()));
  const Operator* found = find_operator(node.op());
  if (found == nullptr) refuse("this operator is not supported");
  for (const proto::Attribute& attribute : node.attributes()) {
    if (!found->takes(attribute.name()))
      refuse("the attribute {} is not supported", shown(attribute.name()));
  }
  if (static_cast<size_t>(node.inputs_size()) > found->most_inputs)
    refuse("it has {} inputs, but takes at most {}", node.inputs_size(), found->most_inputs);
  return *found;
}

// The nodes that one which could not be built would have inlined.
void Walker::check_within(const proto::Node& node) {
  if (const proto::Function* function = function_for(node)) check_nodes(function->nodes());
  for (const proto::Attribute& attribute : node.attributes())
    check_nodes(attribute.graph().nodes());
}

void Walker::check_nodes(const Nodes& nodes) {
  if (depth_ >= kDeepest || !checked_.insert(&nodes).second) return;
  ++depth_;
  const absl::Cleanup leave = [this] { --depth_; };
  for (int i = 0; i < nodes.size(); ++i) {
    report_.attempt(place_of(nodes[i], i), [&] {
      if (function_for(nodes[i]) == nullptr) checked_operator(nodes[i]);
      check_within(nodes[i]);
    });
  }
}

std::vector<std::optional<Value>> Walker::outputs_of(const proto::Node& node, const Scope& scope) {
  const proto::Function* function = function_for(node);
  const Operator* row = function ? nullptr : &checked_operator(node);
  Call call{builder_, constants_, overwritable_, scope.opset};
  for (const std::string& name : node.inputs()) call.inputs.push_back(scope.find(name));
  for (const std::string& name : node.outputs()) call.wanted.push_back(!name.empty());
  call.attributes = attributes_of(node, scope);
  call.run_graph = [&](const proto::Graph& graph, const Values& arguments) {
    return inline_graph(graph, arguments, scope);
  };
  if (function) return inline_function(*function, call);

  if (scope.opset == 0) refuse("the model names no opset for the standard operators");
  const Values values = row->build(call).values;
  std::vector<std::optional<Value>> outputs(call.wanted.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!call.wants(i)) continue;
    if (i >= values.size()) refuse("it has no output {}", i + 1);
    outputs[i] = finished(values[i], call);
  }
  return outputs;
}

Value Walker::finished(Value value, const Call& call) {
  if (value.size() > limits::kStoredElements) {
    refuse("{} has more elements than the limit of {}", type_of(value), limits::kStoredElements);
  }
  if (value.type == nullptr) value.type = &inherited_type(value.dtype, call);
  if (value.dtype == DType::I32 && value.type->bits < 32)
    value = {wrapped_to(value, *value.type), *value.type};
  return constants_.folded(value);
}

std::vector<std::optional<Value>> Walker::inline_function(const proto::Function& function,
                                                          const Call& call) {
  spend(function.inputs_size() + function.defaults_size() + function.opsets_size());
  if (std::ssize(call.inputs) > function.inputs_size() ||
      std::ssize(call.wanted) > function.outputs_size()) {
    refuse("its function has only {} inputs and {} outputs", function.inputs_size(),
           function.outputs_size());
  }
  Attributes arguments = call.attributes;
  for (const proto::Attribute& fallback : function.defaults())
    arguments.emplace(fallback.name(), &fallback);
  Scope scope{.opset = standard_opset(function.opsets(), call.opset), .arguments = &arguments};
  for (int i = 0; i < function.inputs_size(); ++i)
    scope.define(function.inputs(i), call.has(i) ? call.inputs[i] : std::nullopt);
  add_nodes(function.nodes(), scope);
  std::vector<std::optional<Value>> outputs(call.wanted.size());
  for (size_t i = 0; i < outputs.size(); ++i) outputs[i] = scope.find(function.outputs(i));
  return outputs;
}

Values Walker::inline_graph(const proto::Graph& graph, const Values& arguments,
                            const Scope& outer) {
  spend(1 + arguments.size() + graph.weights_size() + graph.outputs_size());
  if (graph.inputs_size() != std::ssize(arguments))
    refuse("its graph has {} inputs, but is given {}", graph.inputs_size(), arguments.size());
  Scope scope{&outer, outer.opset, outer.arguments};
  for (int i = 0; i < graph.inputs_size(); ++i) scope.define(graph.inputs(i).name(), arguments[i]);
  add_weights(graph, scope);
  add_nodes(graph.nodes(), scope);
  Values outputs;
  for (const proto::Port& output : graph.outputs()) outputs.push_back(scope[output.name()]);
  return outputs;
}

}  // namespace uir::onnx
