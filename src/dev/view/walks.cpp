#include "dev/view/walks.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>
#include <vector>

#include <nlohmann/json.hpp>

#include "lang/text/print.h"
#include "loops/nest/accesses.h"
#include "loops/nest/linear.h"

namespace uir {
namespace {

using Json = nlohmann::json;
using Statements = std::vector<const Statement*>;

constexpr size_t kMostWalks = 200;
constexpr int kMostTerms = 200;  // of one offset, which is written out as a tree

bool is_grouping(const Graph& graph, const Node& node) {
  return node.op == Op::Range && graph.integer_value(node.operands[0]) == 1;
}

void group_by_origin(const Program& program, const Block& block,
                     std::map<uint32_t, Statements>& groups) {
  for (const Statement& statement : block) {
    const Node& node = program.graph[statement.node];
    if (is_grouping(program.graph, node)) {
      group_by_origin(program, statement.body, groups);
    } else {
      groups[source_line(program, node.origin)].push_back(&statement);
    }
  }
}

// Empty unless web/walk.js can evaluate the op.
std::string_view name_in_offsets(Op op) {
  if (op == Op::FloorDiv) return "floordiv";
  if (op == Op::FloorMod) return "floormod";
  constexpr std::array kKnown{Op::Add,   Op::Mul, Op::Max, Op::CmpLt, Op::Xor,
                              Op::Where, Op::Div, Op::Mod, Op::Shl,   Op::MaskedShl};
  return std::ranges::count(kKnown, op) > 0 ? spelling(op) : "";
}

class WalkWriter {
 public:
  WalkWriter(const Nest& nest, const Outline& outline, RowLengths& row_lengths)
      : program_(nest.program),
        graph_(program_.graph),
        outline_(outline),
        row_lengths_(row_lengths) {
    for (size_t i = 0; i < outline.lines.size(); ++i) line_of_[outline.lines[i].node] = i + 1;
    for_each_statement(nest.body, [&](NodeId id) {
      if (graph_[id].op == Op::Range) return;
      Use& use = uses_[storage_of(graph_[id])];
      ++use.accesses;
      for (const Linear::Term& term : linear_form(graph_, offset_of(graph_[id])).terms)
        use.strides.insert(std::abs(term.scale));
    });
  }

  // Nothing if there is no loop, or if a trip count varies.
  std::optional<Json> walk(uint32_t origin, const Statements& statements) {
    arrays_.clear();
    counters_ = {};
    has_fixed_trips_ = true;
    Json body = Json::array();
    for (const Statement* statement : statements) add(*statement, body);
    if (!has_fixed_trips_ || counters_.empty()) return std::nullopt;
    Json arrays = Json::array();
    for (const Array& array : arrays_) arrays.push_back(describe(array));
    return Json{{"origin", origin}, {"arrays", std::move(arrays)}, {"body", std::move(body)}};
  }

 private:
  struct Array {
    NodeId storage;
    size_t accesses = 0;
    bool accumulates = false;
  };

  // Of some storage, by the whole nest.
  struct Use {
    size_t accesses = 0;
    std::set<int64_t> strides;
  };

  void add(const Statement& statement, Json& block) {
    const Node& node = graph_[statement.node];
    if (node.op != Op::Range) return block.push_back(access_statement(statement.node));
    if (is_grouping(graph_, node)) {
      for (const Statement& inner : statement.body) add(inner, block);
      return;
    }
    const std::optional<int64_t> trips = graph_.integer_value(node.operands[0]);
    has_fixed_trips_ = has_fixed_trips_ && trips > 0;
    const size_t counter = counters_.size();
    counters_[statement.node] = counter;
    Json body = Json::array();
    for (const Statement& inner : statement.body) add(inner, body);
    block.push_back({{"name", outline_.names[statement.node]},
                     {"counter", counter},
                     {"trips", trips.value_or(0)},
                     {"axis", spelling(node.axis())},
                     {"body", std::move(body)}});
  }

  size_t index_of(NodeId storage) {
    const size_t index = std::ranges::find(arrays_, storage, &Array::storage) - arrays_.begin();
    if (index == arrays_.size()) arrays_.push_back({storage});
    return index;
  }

  Json access(const Node& node) {
    const size_t index = index_of(storage_of(node));
    terms_left_ = kMostTerms;
    return {{"array", index}, {"at", offset(offset_of(node))}, {"width", width_of(graph_, node)}};
  }

  Json access_statement(NodeId id) {
    const Node& node = graph_[id];
    Json json = access(node);
    Array& array = arrays_[index_of(storage_of(node))];
    ++array.accesses;
    if (node.op == Op::Read) return json;
    const Node& value = graph_[value_of(node)];
    array.accumulates |= std::ranges::any_of(value.operands, [&](NodeId operand) {
      return graph_[operand].op == Op::Read && storage_of(graph_[operand]) == array.storage;
    });
    json.update({{"writes", true}, {"line", line_of_[id]}});
    if (value.op == Op::Read) json["from"] = access(value);
    return json;
  }

  Json offset(NodeId id) {
    if (graph_[id].op == Op::Const)
      return {{"constant", graph_[id].value().as_i32()}, {"terms", Json::array()}};
    const Linear form = graph_[id].dtype == DType::I32 ? linear_form(graph_, id) : Linear::atom(id);
    Json terms = Json::array();
    for (const Linear::Term& term : form.terms) {
      Json factor = atom(term.atom);
      if (factor.is_null()) return nullptr;
      terms.push_back(Json::array({term.scale, std::move(factor)}));
    }
    return {{"constant", form.constant}, {"terms", std::move(terms)}};
  }

  Json atom(NodeId id) {
    const Node& node = graph_[id];
    if (--terms_left_ < 0 || node.dtype == DType::F32) return nullptr;
    if (const auto counter = counters_.find(id); counter != counters_.end()) return counter->second;
    if (is_grouping(graph_, node)) return Json::array({"zero"});
    const bool is_or = node.op == Op::Add && node.dtype == DType::Bool;
    const bool keeps_value =
        node.op == Op::Hold || (node.op == Op::Cast && node.dtype == DType::I32);
    const std::string_view name = keeps_value ? "same" : name_in_offsets(is_or ? Op::Max : node.op);
    if (name.empty()) return nullptr;
    Json call = Json::array({name});
    for (const NodeId operand : keeps_value ? node.operands.first(1) : node.operands) {
      call.push_back(offset(operand));
      if (call.back().is_null()) return nullptr;
    }
    return call;
  }

  // Of the strides that could be a row's length, the one that makes the array most nearly square.
  int64_t row_length(const Array& array) {
    const int64_t size = graph_[array.storage].size();
    int64_t& known = row_lengths_[std::string(source_name(program_, graph_[array.storage].origin))];
    if (known > 0 && size % known == 0) return known;
    const auto skew = [&](int64_t length) {
      return std::abs(std::log(std::pow(length, 2) / size));
    };
    int64_t best = 0;
    for (const int64_t stride : uses_[array.storage].strides) {
      if (stride > 1 && stride < size && size % stride == 0 &&
          (best == 0 || skew(stride) < skew(best)))
        best = stride;
    }
    return known = best > 0 ? best : size;
  }

  Json describe(const Array& array) {
    const Node& storage = graph_[array.storage];
    return {{"name", outline_.names[array.storage]},
            {"size", storage.size()},
            {"columns", row_length(array)},
            {"isLocal", storage.op == Op::Alloc && array.accesses == uses_[array.storage].accesses},
            {"accumulates", array.accumulates}};
  }

  const Program& program_;
  const Graph& graph_;
  const Outline& outline_;
  RowLengths& row_lengths_;
  std::map<NodeId, size_t> line_of_;  // in the outline
  std::map<NodeId, Use> uses_;

  // These are about the current walk.
  std::vector<Array> arrays_;
  std::map<NodeId, size_t> counters_;
  bool has_fixed_trips_ = true;
  int terms_left_ = 0;
};

}  // namespace

std::string walks_as_json(const Nest& nest, const Outline& outline, const Repeats& repeats,
                          RowLengths& row_lengths) {
  std::map<uint32_t, Statements> groups;
  group_by_origin(nest.program, nest.body, groups);
  WalkWriter writer(nest, outline, row_lengths);
  Json walks = Json::array();
  for (const auto& [origin, statements] : groups) {
    if (is_folded(repeats, origin) || walks.size() == kMostWalks) continue;
    if (std::optional<Json> walk = writer.walk(origin, statements))
      walks.push_back(std::move(*walk));
  }
  return walks.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace uir
