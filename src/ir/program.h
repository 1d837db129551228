// A valid program: its graph, and the nodes that matter to someone outside it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/graph.h"

namespace uir {

struct Source;

// The weeks after the default one are about GPUs.
constexpr int kDefaultWeek = 7;
constexpr int kLastWeek = 10;
constexpr std::string_view kCudaTarget = "cuda";

// A node of the model that a program was imported from.
struct ModelNode {
  std::string op;
  std::string name;
};
using ModelNodes = std::vector<ModelNode>;

// What the first line of a pass's output carries down the pipe.
struct Header {
  Dialect dialect = Dialect::Classic;
  int week = kDefaultWeek;
  std::string path;                         // the user's file, which origins point into
  std::string target;                       // what the loops are tiled for; empty until they are
  std::optional<size_t> max_bytes;          // the size of C that a test, or --max-bytes, allows
  std::shared_ptr<const ModelNodes> nodes;  // if the file is a model, line N is the Nth of these

  // Week 1 of 10-411 has neither memory nor loops.
  bool has_loops() const { return dialect == Dialect::Classic || week > 1; }
  // The GPU axes, i8 and mma. Classic has them only when asked.
  bool has_gpu_features() const {
    return dialect == Dialect::Classic ? week > kDefaultWeek || target == kCudaTarget : week > 1;
  }
};

struct Program {
  Header header;
  std::shared_ptr<const Source> source;  // what origins index
  Graph graph;
  std::vector<NodeId> buffers;  // in slot order
  std::vector<NodeId> asserts;  // in file order
  NodeId out = kNoNode;         // %out, if that is a value outside loops
  // Each statement's node, or kNoNode. Checking fills it, inlining keeps it, passes drop it.
  std::vector<NodeId> node_of_statement;

  // A program with the same header and source, and nothing in it yet.
  Program sibling() const { return {header, source, graph.sibling()}; }
  // Takes the buffers, asserts and %out of `from`, whose node i became `new_ids[i]` here.
  void adopt_roots(const Program& from, NodeIds new_ids);
  // The buffers, the asserts and %out.
  std::vector<NodeId> roots() const;
  // The buffers that the C takes: all but the constants.
  std::vector<NodeId> parameters() const;
  bool has_constants() const { return parameters().size() < buffers.size(); }
  bool has_marks() const;
};

// Copies the roots, the `extra` nodes and what they use. `new_ids` gets each node's id, or kNoNode.
Program pruned(const Program& program, NodeIds extra, std::vector<NodeId>& new_ids);

// Whether the course's rules let this program's C contain `for`.
bool may_use_loops(const Graph& graph);
// The longest vector that a program without loops can have.
constexpr int64_t kShortVector = 32;

}  // namespace uir
