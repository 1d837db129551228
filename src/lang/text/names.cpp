// Gives each node a name for printing.
//
// A statement's own result keeps the statement's name. Every other node is named after the
// statement that it came from, with a suffix for its role and a number if that is taken:
// %sum_acc, %sum_at, %sum_2. The next pass starts again from `sum`, so that suffixes do not pile
// up.
//
// Names reach the C. So the nodes that the buffers need are named first, as if the statements that
// only asserts need were not there.
#include <algorithm>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "lang/text/print.h"
#include "lang/text/source.h"
#include "lang/text/uses.h"

namespace uir {
namespace {

constexpr std::string_view kOut = "out";

std::string_view suffix_for(const Node& node) {
  if (node.origin.role == nullptr) return "";
  if (*node.origin.role != '\0') return node.origin.role;
  switch (node.op) {
    case Op::View: return "at";
    case Op::Load:
    case Op::Read: return "val";
    case Op::Store:
    case Op::Write: return "put";
    case Op::After: return "next";
    case Op::Range: return "i";
    case Op::End: return "end";
    case Op::Alloc: return "tmp";
    default: return "";  // it needs no suffix
  }
}

// The whole words, between underscores, that both names start with.
std::string_view shared_words(std::string_view a, std::string_view b) {
  const size_t end = std::ranges::mismatch(a, b).in1 - a.begin();
  const auto ends_word = [end](std::string_view name) {
    return end == name.size() || name[end] == '_';
  };
  if (ends_word(a) && ends_word(b)) return a.substr(0, end);
  const size_t underscore = a.substr(0, end).rfind('_');
  return a.substr(0, underscore == std::string_view::npos ? 0 : underscore);
}

// What the names of all that came from one line of the user's start with is the user's name for it.
using RootNames = absl::flat_hash_map<uint32_t, std::string_view>;
RootNames root_names(const Source& source, const std::vector<bool>& statements) {
  RootNames roots;
  for (StatementId id = 0; id < source.statements.size(); ++id) {
    const uint32_t line = source.statements[id].line;
    if (statements[id] && line != 0 && source.name_of(id).find('_') != std::string_view::npos)
      roots.emplace(line, source.name_of(id));
  }
  for (StatementId id = 0; id < source.statements.size(); ++id) {
    const auto root = roots.find(source.statements[id].line);
    if (statements[id] && root != roots.end())
      root->second = shared_words(root->second, source.name_of(id));
  }
  return roots;
}

// The versions of buffers, and what they use.
std::vector<bool> kernel_nodes(const Graph& graph) {
  std::vector<bool> is_version(graph.size());
  std::vector<NodeId> versions;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    is_version[id] =
        node.op == Op::Buffer || (node.op == Op::After && is_version[node.operands[0]]);
    if (is_version[id]) versions.push_back(id);
  }
  return cone(graph, versions);
}

// The same, in the text that was read.
std::vector<bool> kernel_statements(const Source& source) {
  std::vector<bool> marked(source.statements.size());
  for (StatementId id = 0; id < marked.size(); ++id) {
    const SourceStatement& statement = source.statements[id];
    marked[id] = statement.op == Op::Buffer ||
                 (statement.op == Op::After && marked[source.operands(statement)[0].value]);
  }
  mark_operands(source, marked);
  return marked;
}

class Namer {
 public:
  explicit Namer(const Program& program) : program_(program), names_(program.graph.size()) {
    if (program.source) is_claimed_.resize(program.source->statements.size());
  }

  std::vector<std::string> name_all() && {
    const std::vector<bool> in_kernel = kernel_nodes(program_.graph);
    if (program_.out != kNoNode && (!in_kernel[program_.out] || !needs_name(program_.out)))
      names_[program_.out] = kOut;
    for (const NodeId id : program_.asserts) claim_own_name(id);
    const std::vector<bool> all_statements(is_claimed_.size(), true);
    const bool is_from_a_tool = program_.source && program_.source->has_header;
    name_part(in_kernel, is_from_a_tool ? kernel_statements(*program_.source) : all_statements);
    name_part(std::vector(names_.size(), true), all_statements);
    return std::move(names_);
  }

 private:
  bool needs_name(NodeId id) const {
    return names_[id].empty() && program_.graph[id].op != Op::Const;
  }

  void name_part(const std::vector<bool>& nodes, const std::vector<bool>& statements) {
    const Graph& graph = program_.graph;
    // A statement's inlined copies get its name only if the statement itself is gone.
    for (const bool inlined : {false, true}) {
      for (NodeId id = 0; id < graph.size(); ++id) {
        const Origin& origin = graph[id].origin;
        if (nodes[id] && origin.role == nullptr && (origin.call != kNoCall) == inlined)
          claim_own_name(id);
      }
    }
    bool has_reserved = false;
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (!nodes[id] || !needs_name(id)) continue;
      if (!std::exchange(has_reserved, true)) reserve_names_of(statements);
      names_[id] = fresh_name(graph[id]);
    }
  }

  void claim_own_name(NodeId id) {
    const Node& node = program_.graph[id];
    const std::string_view name = source_name(program_, node.origin);
    if (!needs_name(id) || name.empty() || is_claimed_[node.origin.statement]) return;
    // A value called %out would become an output of the next stage.
    if (name == kOut && id != program_.out && (node.is_value() || program_.out != kNoNode)) return;
    if (const auto use = uses_.find(std::string(name)); use != uses_.end() && use->second.is_fresh)
      return;
    is_claimed_[node.origin.statement] = true;
    names_[id] = name;
  }

  std::string fresh_name(const Node& node) {
    std::string stem(root_name(node.origin));
    const std::string_view suffix = suffix_for(node);
    if (!suffix.empty()) stem += (stem.empty() ? "" : "_") + std::string(suffix);
    if (stem.empty()) stem = "t";

    std::string name = stem;
    while (!uses_.emplace(name, Use{.is_fresh = true}).second) {
      name = stem + "_" + std::to_string(++uses_[stem].last_number);
    }
    return name;
  }

  std::string_view root_name(Origin origin) const {
    const auto root = roots_.find(source_line(program_, origin));
    return root == roots_.end() || root->second.empty() ? source_name(program_, origin)
                                                        : root->second;
  }

  // Even the name of a statement that is gone would mislead if another node took it.
  void reserve_names_of(const std::vector<bool>& statements) {
    uses_.reserve(statements.size() + 1);
    uses_.emplace(kOut, Use());
    for (StatementId id = 0; id < statements.size(); ++id) {
      if (statements[id] || is_claimed_[id]) uses_.emplace(program_.source->name_of(id), Use());
    }
    if (program_.source && program_.source->has_header)
      roots_ = root_names(*program_.source, statements);
  }

  struct Use {
    uint32_t last_number = 0;
    bool is_fresh = false;  // and not reserved for a statement of the source
  };

  const Program& program_;
  std::vector<std::string> names_;
  RootNames roots_;
  std::vector<bool> is_claimed_;                // by statement
  absl::flat_hash_map<std::string, Use> uses_;  // of each name that is taken
};

}  // namespace

std::vector<std::string> name_nodes(const Program& program) { return Namer(program).name_all(); }

}  // namespace uir
