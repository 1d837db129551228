// Gives each node a name for printing.
//
// A statement's own result keeps the statement's name. Every other node is named after the
// statement that it came from, with a suffix for its role and a number if that is taken:
// %sum_acc, %sum_at, %sum_2. The next pass starts again from `sum`, so that suffixes do not pile
// up.
#include <algorithm>

#include <absl/container/flat_hash_map.h>

#include "lang/text/print.h"
#include "lang/text/source.h"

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
    default: return "";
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
RootNames root_names(const Source& source) {
  RootNames roots;
  for (StatementId id = 0; id < source.statements.size(); ++id) {
    const uint32_t line = source.statements[id].line;
    if (line != 0 && source.name_of(id).find('_') != std::string_view::npos)
      roots.emplace(line, source.name_of(id));
  }
  for (StatementId id = 0; id < source.statements.size(); ++id) {
    const auto root = roots.find(source.statements[id].line);
    if (root != roots.end()) root->second = shared_words(root->second, source.name_of(id));
  }
  return roots;
}

class Namer {
 public:
  explicit Namer(const Program& program) : program_(program), names_(program.graph.size()) {
    if (program.source) is_claimed_.resize(program.source->statements.size());
  }

  std::vector<std::string> name_all() && {
    const Graph& graph = program_.graph;
    if (program_.out != kNoNode) names_[program_.out] = kOut;
    for (const NodeId id : program_.asserts) claim_own_name(id);
    // A statement's inlined copies get its name only if the statement itself is gone.
    for (const bool inlined : {false, true}) {
      for (NodeId id = 0; id < graph.size(); ++id) {
        const Origin& origin = graph[id].origin;
        if (origin.role == nullptr && (origin.call != kNoCall) == inlined) claim_own_name(id);
      }
    }
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (needs_name(id)) names_[id] = fresh_name(graph[id]);
    }
    return std::move(names_);
  }

 private:
  bool needs_name(NodeId id) const {
    return names_[id].empty() && program_.graph[id].op != Op::Const;
  }

  void claim_own_name(NodeId id) {
    const Node& node = program_.graph[id];
    const std::string_view name = source_name(program_, node.origin);
    if (!needs_name(id) || name.empty() || is_claimed_[node.origin.statement]) return;
    // A value called %out would become an output of the next stage.
    if (name == kOut && (node.is_value() || program_.out != kNoNode)) return;
    is_claimed_[node.origin.statement] = true;
    names_[id] = name;
  }

  std::string fresh_name(const Node& node) {
    if (last_number_.empty()) {
      reserve_source_names();
      if (program_.source && program_.source->has_header) roots_ = root_names(*program_.source);
    }
    std::string stem(root_name(node.origin));
    const std::string_view suffix = suffix_for(node);
    if (!suffix.empty()) stem += (stem.empty() ? "" : "_") + std::string(suffix);
    if (stem.empty()) stem = "t";

    std::string name = stem;
    while (!last_number_.emplace(name, 0).second) {
      name = stem + "_" + std::to_string(++last_number_[stem]);
    }
    return name;
  }

  std::string_view root_name(Origin origin) const {
    const auto root = roots_.find(source_line(program_, origin));
    return root == roots_.end() || root->second.empty() ? source_name(program_, origin)
                                                        : root->second;
  }

  // Even the name of a statement that is gone would mislead if another node took it.
  void reserve_source_names() {
    last_number_.reserve(is_claimed_.size() + 1);
    last_number_.emplace(kOut, 0);
    for (StatementId id = 0; id < is_claimed_.size(); ++id) {
      last_number_.emplace(program_.source->name_of(id), 0);
    }
  }

  const Program& program_;
  std::vector<std::string> names_;
  RootNames roots_;
  std::vector<bool> is_claimed_;                            // by statement
  absl::flat_hash_map<std::string, uint32_t> last_number_;  // by each name that is taken
};

}  // namespace

std::vector<std::string> name_nodes(const Program& program) { return Namer(program).name_all(); }

}  // namespace uir
