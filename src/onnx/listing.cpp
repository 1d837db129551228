// Only what the outputs need is copied into the program, which drops all that was folded away.
#include "onnx/listing.h"

#include <algorithm>

#include "ir/post_order.h"
#include "lang/data/elements.h"
#include "lang/text/print.h"
#include "support/sha256.h"

namespace uir::onnx {
namespace {

// A longer constant goes into a file.
constexpr int64_t kLongestList = 16;

std::shared_ptr<const ModelNodes> nodes_of(const proto::Graph& graph) {
  const auto nodes = std::make_shared<ModelNodes>();
  for (const proto::Node& node : graph.nodes()) nodes->push_back({node.op(), node.name()});
  return nodes;
}

// Where an error in a constant is to be looked for.
std::string place_of(const Program& program, Origin origin) {
  const uint32_t number = source_line(program, origin);
  return fmt::format("{} %{}", number == 0 ? "weight" : fmt::format("node {}, value", number),
                     source_name(program, origin));
}

BufferInfo contents_of(const Node& buffer, const Constants& constants,
                       const ImportOptions& options) {
  std::string storage;
  const std::string_view bytes = constants.bytes(buffer, storage);
  if (buffer.size() <= kLongestList) return {.data = from_raw(bytes, buffer.dtype, buffer.size())};
  const std::string digest = sha256_of(bytes);
  return {.url = options.save(digest, bytes), .sha256 = digest};
}

// The ports come first. The rest are in the order of their ONNX nodes, and depth first within one,
// so the order does not depend on how a C++ compiler orders the operands of an expression.
std::vector<NodeId> nodes_to_list(const Traced& traced) {
  const Graph& graph = traced.builder.graph();
  std::vector<NodeId> order;
  std::vector<std::optional<StatementId>> rank(graph.size());
  const auto list = [&](NodeId root) {
    post_order(
        graph, root, [&](NodeId id) { return rank[id].has_value(); },
        [&](NodeId id) {
          rank[id] = graph[id].op == Op::Const ? 0 : graph[id].origin.statement;
          for (const NodeId operand : graph[id].operands)
            rank[id] = std::max(rank[id], rank[operand]);
          order.push_back(id);
        });
  };
  for (const PortBuffer& port : traced.ports) list(port.memory.storage);
  for (const PortBuffer& port : traced.ports)
    list(traced.builder.latest_version(port.memory.storage));
  std::stable_sort(order.begin() + std::ssize(traced.ports), order.end(),
                   [&](NodeId a, NodeId b) { return rank[a] < rank[b]; });
  return order;
}

// Before any weight is saved, so that a refusal leaves none behind.
void require_integers_fit(const Traced& traced, const Program& program, NodeIds nodes,
                          Report& report) {
  for (const NodeId id : nodes.subspan(traced.ports.size())) {
    const Node& node = traced.builder.graph()[id];
    if (node.op != Op::Buffer || node.dtype != DType::I32) continue;
    std::string storage;
    report.attempt(place_of(program, node.origin), [&] { traced.constants.bytes(node, storage); });
  }
  report.require_no_faults();
}

Program final_program(const Traced& traced, const ImportOptions& options, Report& report) {
  const Graph& graph = traced.builder.graph();
  const Header header{.dialect = traced.builder.dialect(),
                      .path = options.path.empty() ? "<stdin>" : options.path,
                      .nodes = nodes_of(traced.model.graph())};
  Program program{header, report.source(options.data_folder), graph.sibling()};
  const std::vector<NodeId> nodes = nodes_to_list(traced);
  require_integers_fit(traced, program, nodes, report);
  std::vector<NodeId> copies(graph.size());
  for (const NodeId id : nodes) {
    const Node& node = graph[id];
    if (node.op != Op::Buffer) {
      std::vector<NodeId> operands;
      for (const NodeId operand : node.operands) operands.push_back(copies[operand]);
      copies[id] = program.graph.rebuild(node, operands);
      continue;
    }
    BufferInfo buffer;
    if (program.buffers.size() < traced.ports.size()) {
      buffer.marks = traced.ports[program.buffers.size()].marks;
    } else {
      report.attempt(place_of(program, node.origin),
                     [&] { buffer = contents_of(node, traced.constants, options); });
      buffer.marks.is_constant = true;
    }
    buffer.slot = std::to_string(program.buffers.size());
    program.graph.set_origin(node.origin);
    program.buffers.push_back(copies[id] = program.graph.buffer(node.dtype, node.size(), buffer));
  }
  report.require_no_faults();
  return program;
}

}  // namespace

std::string listing(const Traced& traced, const ImportOptions& options, Report& report) {
  return print_program(final_program(traced, options, report));
}

}  // namespace uir::onnx
