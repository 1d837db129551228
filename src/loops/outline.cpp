// The program is linearized, so that its loops and their order are explicit. A value is written out
// where it is used, unless it is used twice, is long, or is a read of memory that changes first.
// Then it gets a line of its own, in the outermost loop that can hold it.
#include "loops/outline.h"

#include <algorithm>
#include <deque>
#include <iterator>
#include <map>
#include <set>

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "ir/post_order.h"
#include "lang/text/print.h"
#include "loops/nest/linear.h"
#include "loops/nest/linearize.h"
#include "loops/nest/timeline.h"

namespace uir {
namespace {

constexpr size_t kLongestOperand = 56;
constexpr size_t kMostOrigins = 16;  // of one line

enum class Binding : uint8_t { Loose, Sum, Product, Primary };

struct Text {
  std::string text;
  Binding binding = Binding::Primary;
  std::vector<uint32_t> origins;

  std::string as(Binding needed) const { return binding >= needed ? text : "(" + text + ")"; }
};

// A model's names are paths, such as encoder_layer_0_dense_MatMul_output_0_acc.
std::string shortened(std::string name, size_t longest) {
  if (name.size() <= longest) return name;
  name = absl::StrReplaceAll(name, {{"_output_0", ""}});
  if (name.size() <= longest) return name;
  const size_t word = name.find_first_not_of("0123456789_", name.find('_', name.size() - longest));
  return word == std::string::npos ? name : name.substr(word);
}

class Outliner {
 public:
  Outliner(const Nest& nest, size_t longest_name)
      : program_(nest.program),
        graph_(program_.graph),
        body_(nest.body),
        timeline_(graph_, body_),
        is_named_(timeline_.reads_that_outlive_their_memory(program_.roots())),
        texts_(graph_.size()),
        longest_name_(longest_name) {}

  Outline run() && {
    find_shared_values();
    blocks_.push_back({kNoNode});
    for (NodeId buffer : program_.buffers) declare(buffer);
    write(body_);
    for (NodeId id : program_.asserts) {
      const NodeIds sides = graph_[id].operands;
      line(id,
           fmt::format("assert {} == {}", of(sides[0]).as(Binding::Sum),
                       of(sides[1]).as(Binding::Sum)),
           sides);
    }
    if (program_.out != kNoNode)
      line(program_.out, "return " + of(program_.out).text, {&program_.out, 1});
    Outline result{std::move(blocks_.front().lines)};
    for (Text& text : texts_) result.names.push_back(std::move(text.text));
    return result;
  }

 private:
  struct OpenBlock {
    NodeId loop;
    size_t depth = 0;
    std::vector<OutlineLine> lines;
  };

  static bool is_index_arithmetic(const Node& node) {
    return node.dtype == DType::I32 && node.is_scalar() &&
           (node.op == Op::Add || node.op == Op::Mul);
  }

  void find_shared_values() {
    std::vector<bool> is_used(graph_.size());
    for (NodeId root : program_.roots()) is_used[root] = true;
    for_each_statement(body_,
                       [&](NodeId id) { is_used[id] = is_used[id] || graph_[id].op != Op::Read; });
    for (NodeId id = graph_.size(); id-- > 0;) {
      for (NodeId operand : is_used[id] ? graph_[id].operands : NodeIds()) {
        const Node& node = graph_[operand];
        const bool is_plain =
            node.operands.empty() || node.op == Op::Range || is_index_arithmetic(node);
        if (is_used[operand] && !is_plain) is_named_[operand] = true;
        is_used[operand] = true;
      }
    }
  }

  // Constants and offsets are shared by lines that have nothing else in common.
  std::vector<uint32_t> origins_of(NodeId id, NodeIds parts) const {
    const Node& node = graph_[id];
    if (node.op == Op::Const || node.op == Op::Range) return {};
    std::set<uint32_t> origins{source_line(program_, node.origin)};
    for (NodeId part : node.op == Op::Read ? NodeIds() : parts)
      origins.insert(texts_[part].origins.begin(), texts_[part].origins.end());
    while (origins.size() > kMostOrigins) origins.erase(origins.begin());
    return {origins.begin(), origins.end()};
  }

  void line(NodeId id, std::string text, NodeIds parts = {}) {
    OpenBlock& block = blocks_.back();
    block.lines.push_back({std::move(text), block.depth, id, origins_of(id, parts)});
  }

  std::string fresh(const std::string& wanted) {
    std::string name = wanted;
    while (!taken_.insert(name).second)
      name = fmt::format("{}{}", wanted, ++last_number_[wanted] + 1);
    return name;
  }

  // A pass calls a counter %sum_k_2, to keep it apart from all others. Here it has a scope.
  std::string name_of(NodeId id) const {
    const std::string name(source_name(program_, graph_[id].origin));
    if (graph_[id].op != Op::Range) return name.empty() ? "t" : shortened(name, longest_name_);
    const size_t last = name.find_last_not_of("0123456789_");
    const size_t underscore = name.rfind('_', last);
    if (last == std::string::npos) return "i";
    return underscore == std::string::npos ? name : name.substr(underscore + 1, last - underscore);
  }

  void declare(NodeId storage) {
    const Node& node = graph_[storage];
    texts_[storage] = {fresh(name_of(storage))};
    if (node.op == Op::Buffer)
      line(storage,
           fmt::format("buffer {}: {}", texts_[storage].text, type_text(node.dtype, node.shape)));
  }

  void write(const Block& block) {
    for (const Statement& statement : block) {
      const Node& node = graph_[statement.node];
      if (node.op == Op::Range) {
        write_loops(statement);
      } else if (node.op == Op::Write) {
        write_store(statement.node);
      } else if (is_named_[statement.node]) {
        of(statement.node);
      }
    }
  }

  // A read that has no name is written where it is used.
  bool holds_only_a_loop(const Statement& loop) const {
    return !loop.body.empty() && graph_[loop.body.back().node].op == Op::Range &&
           std::all_of(loop.body.begin(), loop.body.end() - 1, [&](const Statement& other) {
             return graph_[other.node].op == Op::Read && !is_named_[other.node];
           });
  }

  // Loops that hold nothing but each other share a line. A plain loop of one trip only groups its
  // statements, and is not shown.
  void write_loops(const Statement& outermost) {
    const size_t outer_blocks = blocks_.size();
    const size_t depth = blocks_.back().depth;
    std::vector<std::string> heads;
    std::vector<std::string> counters;
    const Statement* loop = &outermost;
    for (;; loop = &loop->body.back()) {
      const Node& range = graph_[loop->node];
      const std::string trips = of(range.operands[0]).as(Binding::Sum);
      std::string name = name_of(loop->node);
      while (!taken_.insert(name).second) name += '\'';
      counters.push_back(name);
      const std::string axis =
          range.axis() == Axis::Loop ? "" : fmt::format(" {}", spelling(range.axis()));
      const bool is_shown = trips != "1" || !axis.empty();
      texts_[loop->node] = {is_shown ? name : "0"};
      if (is_shown) heads.push_back(fmt::format("{} < {}{}", name, trips, axis));
      blocks_.push_back({loop->node, heads.empty() ? depth : depth + 1});
      if (!holds_only_a_loop(*loop)) break;
    }
    write(loop->body);
    OpenBlock& outer = blocks_[outer_blocks - 1];
    if (!heads.empty()) {
      outer.lines.push_back(
          {fmt::format("for {}:", absl::StrJoin(heads, ", ")), depth, outermost.node});
    }
    for (size_t i = outer_blocks; i < blocks_.size(); ++i)
      std::ranges::move(blocks_[i].lines, std::back_inserter(outer.lines));
    blocks_.resize(outer_blocks);
    for (const std::string& counter : counters) taken_.erase(counter);
  }

  void write_store(NodeId id) {
    const Node& write = graph_[id];
    const Node& value = graph_[value_of(write)];
    const std::string place = place_of(write, value.shape);
    if (value.op == Op::Add && !is_named_[value_of(write)]) {
      const Node& first = graph_[value.operands[0]];
      const bool adds_in_place =
          first.op == Op::Read && !is_named_[value.operands[0]] &&
          storage_of(first) == storage_of(write) &&
          linear_form(graph_, offset_of(first)) == linear_form(graph_, offset_of(write));
      if (adds_in_place)
        return line(id, fmt::format("{} += {}", place, of(value.operands[1]).text),
                    value.operands.last(1));
    }
    line(id, fmt::format("{} = {}", place, of(value_of(write)).text), write.operands.last(1));
  }

  std::string place_of(const Node& access, Dims shape) {
    std::string storage = of(storage_of(access)).text;
    if (same_shape(shape, graph_[storage_of(access)].shape) ||
        graph_[storage_of(access)].size() == 1)
      return storage;
    const std::string offset = of(offset_of(access)).text;
    return fmt::format("{}[{}{}]", storage, offset,
                       shape.empty() ? "" : fmt::format(" +: {}", shape[0]));
  }

  const Text& of(NodeId root) {
    post_order(
        graph_, root, [&](NodeId id) { return !texts_[id].text.empty(); },
        [&](NodeId id) {
          if (is_storage(graph_[id].op)) return declare(id);
          Text text = spell(id);
          text.origins = origins_of(id, graph_[id].operands);
          const bool is_long =
              id != root && text.text.size() > kLongestOperand && !is_index_arithmetic(graph_[id]);
          if (is_named_[id] || is_long) {
            const auto home = std::ranges::find(blocks_, timeline_.home_of(id), &OpenBlock::loop);
            const std::string name = fresh(name_of(id));
            OpenBlock& block = home == blocks_.end() ? blocks_.front() : *home;
            block.lines.push_back(
                {fmt::format("{} = {}", name, text.text), block.depth, id, text.origins});
            text = {name};
          }
          texts_[id] = std::move(text);
        });
    return texts_[root];
  }

  Text sum_of(const Linear& form) const {
    std::vector<Linear::Term> terms = form.terms;
    std::ranges::stable_sort(terms, std::greater(), &Linear::Term::scale);
    std::string text;
    const auto add = [&](int64_t scale, const std::string& rest) {
      text += text.empty() ? scale < 0 ? "-" : "" : scale < 0 ? " - " : " + ";
      text += rest.empty()           ? std::to_string(std::abs(scale))
              : std::abs(scale) == 1 ? rest
                                     : fmt::format("{}*{}", std::abs(scale), rest);
    };
    for (const Linear::Term& term : terms) add(term.scale, texts_[term.atom].as(Binding::Primary));
    if (form.constant != 0 || terms.empty()) add(form.constant, "");
    return {text, Binding::Sum};
  }

  Text infix(const Node& node, std::string_view symbol, Binding binding) const {
    const auto tighter = static_cast<Binding>(static_cast<int>(binding) + 1);
    return {fmt::format("{} {} {}", texts_[node.operands[0]].as(std::max(binding, Binding::Sum)),
                        symbol, texts_[node.operands[1]].as(tighter)),
            binding};
  }

  Text spell(NodeId id) {
    const Node& node = graph_[id];
    if (node.op == Op::Const) return {to_text(node.value())};
    if (node.op == Op::Param) return {fmt::format("param{}", node.attribute)};
    if (node.op == Op::Read) return {place_of(node, node.shape)};
    if (node.op == Op::Hold) return texts_[node.operands[0]];
    if (is_index_arithmetic(node)) {
      const Linear form = linear_form(graph_, id);
      if (form.scale_of(id) == 0) return sum_of(form);
    }
    if (node.op == Op::Add) return infix(node, "+", Binding::Sum);
    if (node.op == Op::Mul) return infix(node, "*", Binding::Product);
    if (node.op == Op::CmpLt) return infix(node, "<", Binding::Loose);

    std::vector<std::string> words;
    if (node.op == Op::Reduce) words.emplace_back(spelling(node.fold()));
    for (NodeId operand : node.operands) words.push_back(texts_[operand].text);
    if (node.op == Op::Permute || node.op == Op::Pad) {
      words.push_back(list_text(graph_.list(node)));
    } else if (is_movement(node.op) || node.op == Op::Reduce) {
      words.push_back(list_text(node.shape));
    } else if (info(node.op).attributes == "dtype") {
      words.emplace_back(spelling(node.dtype));
    }
    return {fmt::format("{}({})", spelling(node.op), absl::StrJoin(words, ", "))};
  }

  const Program& program_;
  const Graph& graph_;
  const Block& body_;
  const Timeline timeline_;
  std::vector<bool> is_named_;
  std::vector<Text> texts_;
  size_t longest_name_;
  std::deque<OpenBlock> blocks_;
  std::set<std::string> taken_;
  std::map<std::string, int> last_number_;
};

}  // namespace

Outline outline_of(const Nest& nest, size_t longest_name) {
  return Outliner(nest, longest_name).run();
}

std::string outline(Program program) {
  Nest nest = linearize(std::move(program));
  remove_dead_statements(nest);
  std::string text;
  for (const OutlineLine& line : outline_of(nest).lines)
    text.append(2 * line.depth, ' ').append(line.text) += '\n';
  return text;
}

}  // namespace uir
