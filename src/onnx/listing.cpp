// Only what the outputs need is copied into the program, which drops all that was folded away.
#include "onnx/listing.h"

#include <algorithm>

#include "ir/post_order.h"
#include "lang/data/elements.h"
#include "lang/text/pipe.h"
#include "lang/text/print.h"
#include "support/sha256.h"

namespace uir::onnx {
namespace {

// A longer constant goes into a file.
constexpr int64_t kLongestList = 16;

// As the header quotes a path: one word of ASCII, whatever the name holds.
std::string escaped(std::string_view name) {
  std::string text = "\"";
  for (const char c : name) {
    if (c > ' ' && c <= '~' && c != '"' && c != '\\') {
      text += c;
    } else {
      text += fmt::format("\\x{:02x}", static_cast<uint8_t>(c));
    }
  }
  return text + '"';
}

std::string comment_for(const PortBuffer& port) {
  const std::string shape = list_text(port.memory.shape);
  std::string text;
  if (port.input) text += fmt::format("# buffer: input {} {}\n", escaped(*port.input), shape);
  if (port.output) text += fmt::format("# buffer: output {} {}\n", escaped(*port.output), shape);
  return text;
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

Program final_program(const Traced& traced, const ImportOptions& options, Report& report) {
  const Graph& graph = traced.builder.graph();
  Program program{{.dialect = traced.builder.dialect()}, report.source(), graph.sibling()};
  std::vector<NodeId> copies(graph.size());
  for (const NodeId id : nodes_to_list(traced)) {
    const Node& node = graph[id];
    if (node.op != Op::Buffer) {
      std::vector<NodeId> operands;
      for (const NodeId operand : node.operands) operands.push_back(copies[operand]);
      copies[id] = program.graph.rebuild(node, operands);
      continue;
    }
    BufferInfo buffer;
    if (program.buffers.size() >= traced.ports.size()) {
      report.attempt(place_of(program, node.origin),
                     [&] { buffer = contents_of(node, traced.constants, options); });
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
  const Program program = final_program(traced, options, report);
  HeaderLine header{program.header, options.data_folder, true};
  header.header.path = options.path.empty() ? "<stdin>" : options.path;
  std::string text = header_comment(header);
  int number = 0;
  for (const proto::Node& node : traced.model.graph().nodes())
    text += fmt::format("# node {} {} {}\n", ++number, escaped(node.op()), escaped(node.name()));

  const std::string printed = print_program(program);
  size_t slot = 0;
  for (size_t start = printed.find('\n') + 1; start < printed.size();) {
    const std::string line = printed.substr(start, printed.find('\n', start) - start);
    start += line.size() + 1;
    if (line.find(" = buffer ") != std::string::npos) {
      text += slot < traced.ports.size() ? comment_for(traced.ports[slot]) : "# buffer: constant\n";
      ++slot;
    }
    text += line + '\n';
  }
  return text;
}

}  // namespace uir::onnx
