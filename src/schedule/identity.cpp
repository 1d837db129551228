#include "schedule/identity.h"

#include <algorithm>

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "lang/text/print.h"
#include "schedule/dependences.h"

namespace uir::tiler {
namespace {

// FNV-1a, since the hashes of the libraries differ from run to run.
class Digest {
 public:
  void add(int64_t number) {
    for (int shift = 0; shift < 64; shift += 8) add_byte(static_cast<uint8_t>(number >> shift));
  }
  void add(std::string_view word) {
    for (const char c : word) add_byte(c);
    add_byte(0);
  }
  uint64_t value() const { return state_; }

 private:
  void add_byte(uint8_t byte) { state_ = (state_ ^ byte) * 0x100000001b3; }

  uint64_t state_ = 0xcbf29ce484222325;
};

// Nodes go by the order in which they are met, since their ids depend on the rest of the program.
class Signer {
 public:
  Signer(const Graph& graph, Bounds& bounds) : graph_(graph), bounds_(bounds) {}

  Signature sign(const Kernel& kernel, bool in_thread) && {
    digest_.add(in_thread ? "thread" : "");
    digest_.add(std::ssize(kernel.kept));
    for (const Dim& dim : kernel.dims()) {
      digest_.add(dim.trips);
      number(dim.counter);
    }
    if (kernel.folds()) number(kernel.accumulator);
    for (NodeId id : nodes_under(graph_, kernel, kernel.roots())) {
      const Node& node = graph_[id];
      if (numbers_.contains(id) || node.op == Op::Const) continue;
      digest_.add(spelling(node.op));
      digest_.add(spelling(node.dtype));
      for (NodeId operand : node.operands) use(operand);
      number(id);
    }
    for (NodeId root : kernel.roots()) use(root);
    for (const Output& output : kernel.outputs) use(output.storage);
    for (size_t i = 0; i < outside_.size(); ++i) {
      if (kernel.constants.contains(outside_[i])) digest_.add(fmt::format("constant {}", i));
    }
    return {digest_.value(), std::move(outside_)};
  }

 private:
  void number(NodeId id) { numbers_.emplace(id, numbers_.size()); }

  // No step cares which f32 constant it is.
  void use(NodeId id) {
    const Node& node = graph_[id];
    if (node.op == Op::Const) {
      digest_.add(spelling(node.dtype));
      digest_.add(node.dtype == DType::F32 ? 0 : node.value().as_i32());
      return;
    }
    if (!numbers_.contains(id)) {
      number(id);
      outside_.push_back(id);
      digest_.add(spelling(node.dtype));
      digest_.add(bounds_.of(id).lo);
      digest_.add(bounds_.of(id).hi);
      digest_.add(is_storage(node.op) ? 0 : node.size());
    }
    digest_.add(numbers_.at(id));
  }

  const Graph& graph_;
  Bounds& bounds_;
  Digest digest_;
  absl::flat_hash_map<NodeId, int64_t> numbers_;
  std::vector<NodeId> outside_;
};

std::string sizes_of(const DimList& dims) {
  return absl::StrJoin(dims, ", ", [](std::string* text, const Dim& dim) {
    *text += fmt::format("{} {}", dim.name, dim.trips);
  });
}

}  // namespace

Signature signature_of(const Graph& graph, Bounds& bounds, const Kernel& kernel, bool in_thread) {
  return Signer(graph, bounds).sign(kernel, in_thread);
}

std::string id_of(std::span<const Signature> signatures) {
  Digest digest;
  std::map<NodeId, int64_t> numbers;
  for (const Signature& signature : signatures) {
    digest.add(static_cast<int64_t>(signature.digest));
    for (NodeId id : signature.outside)
      digest.add(numbers.emplace(id, numbers.size()).first->second);
  }
  return fmt::format("{:012x}", digest.value() >> 16);
}

std::string name_of_input(const Program& program, NodeId input) {
  const Graph& graph = program.graph;
  return fmt::format("%{}", source_name(program, graph[graph[input].operands[0]].origin));
}

std::string legend_of(const Program& program, const Kernel& kernel) {
  const Dependences dependences(program.graph, kernel);
  std::vector<std::string> inputs;
  for (NodeId input : inputs_of(program.graph, kernel)) {
    DimList dims = kernel.dims();
    std::erase_if(dims, [&](const Dim& dim) { return !dependences.depends(input, dim); });
    // Slowest first, as subscripts are written.
    std::ranges::stable_sort(dims, std::greater(), [&](const Dim& dim) {
      return dependences.stride(program.graph[input].operands[1], dim).value_or(INT64_MAX);
    });
    const auto name = [](std::string* text, const Dim& dim) { *text += dim.name; };
    const bool is_constant = are_constant(program.graph, kernel, {&input, 1});
    inputs.push_back(fmt::format("${} {}{}[{}]", inputs.size() + 1, is_constant ? "constant " : "",
                                 name_of_input(program, input), absl::StrJoin(dims, " ", name)));
  }
  std::vector<std::string> parts{sizes_of(kernel.kept),
                                 kernel.folded.empty() ? "" : "folds " + sizes_of(kernel.folded),
                                 absl::StrJoin(inputs, ", ")};
  std::erase(parts, "");
  return absl::StrJoin(parts, "; ");
}

}  // namespace uir::tiler
