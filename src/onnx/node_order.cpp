// Kahn's algorithm, which always takes the earliest node that is ready.
#include "onnx/node_order.h"

#include <map>
#include <set>
#include <string_view>

namespace uir::onnx {
namespace {

using Names = std::set<std::string_view>;

// The names that a node takes from the graph that holds it. Protobuf limits how deep graphs nest.
Names names_used(const proto::Node& node) {
  Names used(node.inputs().begin(), node.inputs().end());
  for (const proto::Attribute& attribute : node.attributes()) {
    const proto::Graph& graph = attribute.graph();
    Names inside;
    for (const proto::Port& output : graph.outputs()) inside.insert(output.name());
    for (const proto::Node& inner : graph.nodes()) inside.merge(names_used(inner));
    for (const proto::Port& input : graph.inputs()) inside.erase(input.name());
    for (const proto::Tensor& weight : graph.weights()) inside.erase(weight.name());
    for (const proto::Node& inner : graph.nodes()) {
      for (const std::string& output : inner.outputs()) inside.erase(output);
    }
    used.merge(inside);
  }
  used.erase("");
  return used;
}

}  // namespace

std::vector<int> node_order(const Nodes& nodes) {
  std::map<std::string_view, int> producers;
  for (int i = 0; i < nodes.size(); ++i) {
    for (const std::string& output : nodes[i].outputs()) producers.emplace(output, i);
  }
  std::vector<std::vector<int>> users(nodes.size());
  std::vector<int> waits(nodes.size());
  std::set<int> ready;
  for (int i = 0; i < nodes.size(); ++i) {
    for (const std::string_view name : names_used(nodes[i])) {
      const auto producer = producers.find(name);
      if (producer == producers.end()) continue;
      users[producer->second].push_back(i);
      ++waits[i];
    }
    if (waits[i] == 0) ready.insert(i);
  }
  std::vector<int> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).value());
    for (const int user : users[order.back()]) {
      if (--waits[user] == 0) ready.insert(user);
    }
  }
  return order;
}

}  // namespace uir::onnx
