// Spells a graph's nodes in the program's dialect. The dialects differ in where lists go, and in
// how a param and a constant are written.
#include "lang/text/print.h"

#include <fmt/core.h>

#include "ir/error.h"
#include "lang/check/ties.h"
#include "lang/text/words.h"
#include "lang/text/writer.h"

namespace uir {
namespace {

constexpr size_t kIndentPerLoop = 2;

class NodePrinter {
 public:
  explicit NodePrinter(const Program& program)
      : program_(program),
        graph_(program.graph),
        names_(name_nodes(program)),
        writer_(program.header.dialect),
        is_classic_(program.header.dialect == Dialect::Classic) {
    writer_.header(program.header, program.source.get(), true);
  }

  // A test ends with its assert.
  std::string print(const PrintOptions& options, bool is_test) && {
    const NodeId last = is_test ? program_.asserts.front() : kNoNode;
    for (size_t i = 0; i < options.order.size(); ++i) {
      const NodeId id = options.order[i];
      if (id == last || graph_[id].op == Op::Const) continue;
      statement(names_[id], graph_[id], options.depths[i]);
    }
    const NodeId out = program_.out;
    if (out != kNoNode && graph_[out].op == Op::Const) {
      constant("out", graph_[out]);
    } else if (out != kNoNode && names_[out] != "out") {
      statement("out", graph_[out], 0);  // equal statements are one node
    } else if (is_empty_ && !is_classic_ && !is_test) {
      constant("nothing", {.dtype = DType::I32});  // 10-411 has no empty program
    }
    if (is_test) statement(names_[last], graph_[last], 0);
    writer_.trailer();
    return writer_.take();
  }

 private:
  void statement(std::string_view name, const Node& node, size_t depth) {
    if (spelling(node.op).empty()) {
      throw InternalError(node.origin, "a node that only passes use has reached the printer");
    }
    if (node.op == Op::Buffer) writer_.marks(graph_.buffer(node).marks);
    writer_.begin(name, node.op, depth * kIndentPerLoop);
    if (node.op == Op::Param) {
      param(node);
    } else if (is_storage(node.op)) {
      storage(node);
    } else {
      operands(node.operands);
      attributes(node);
    }
    writer_.end(source_line(program_, node.origin));
    is_empty_ = false;
  }

  void constant(std::string_view name, const Node& node) {
    writer_.begin(name, Op::Const);
    writer_.literal(node.value());
    writer_.end(source_line(program_, node.origin));
  }

  void operands(NodeIds ids) {
    for (const NodeId id : ids) {
      if (graph_[id].op == Op::Const) {
        writer_.literal(graph_[id].value());
      } else {
        writer_.name(names_[id]);
      }
    }
  }

  void attribute(Key key, std::string_view value) {
    writer_.key(key);
    writer_.word(value);
  }

  void open_list(Op op) {
    if (is_classic_) writer_.key(list_key(op));
    writer_.open_list();
  }

  void integers(Op op, Dims values) {
    open_list(op);
    for (const int64_t value : values) writer_.word(std::to_string(value));
    writer_.close_list();
  }

  void param(const Node& node) {
    if (is_classic_) {
      writer_.word(std::to_string(node.attribute));
      attribute(Key::Dtype, spelling(node.dtype));
      if (!node.is_scalar()) integers(node.op, node.shape);
      return;
    }
    integers(node.op, node.shape);
    if (!node.operands.empty()) {
      writer_.open_list();
      operands(node.operands);
      writer_.close_list();
    }
    attribute(Key::Slot, std::to_string(node.attribute));
    attribute(Key::Dtype, spelling(node.dtype));
    attribute(Key::Addrspace, "ALU");
  }

  void storage(const Node& node) {
    writer_.word(std::to_string(node.shape[0]));
    if (node.op == Op::Alloc) {
      attribute(Key::Dtype, spelling(node.dtype));
      return;
    }
    const BufferInfo& buffer = graph_.buffer(node);
    if (!is_classic_) data(node.dtype, buffer);
    attribute(Key::Dtype, spelling(node.dtype));
    attribute(Key::Slot, buffer.slot);
    if (is_classic_) data(node.dtype, buffer);
    if (buffer.url.empty()) return;
    attribute(Key::Url, buffer.url);
    attribute(Key::Sha256, buffer.sha256);
  }

  void data(DType dtype, const BufferInfo& buffer) {
    if (buffer.data.empty()) return;
    open_list(Op::Buffer);
    for (const uint32_t bits : buffer.data) writer_.literal({dtype, bits});
    writer_.close_list();
  }

  void attributes(const Node& node) {
    switch (node.op) {
      case Op::Cast:
      case Op::ClampedCast:
      case Op::Bitcast: attribute(Key::Dtype, spelling(node.dtype)); break;
      case Op::View:
      case Op::Window:
      case Op::Expand:
      case Op::Reshape: integers(node.op, node.shape); break;
      case Op::Permute:
      case Op::Pad: integers(node.op, graph_.list(node)); break;
      case Op::Range:
        if (node.axis() != Axis::Loop) attribute(Key::Axis, spelling(node.axis()));
        break;
      case Op::Mma:
        for (const auto& [key, operand] : {std::pair(Key::Lda, 1), {Key::Ldb, 2}, {Key::Ldc, 0}})
          attribute(key, std::to_string(graph_.list(node)[operand]));
        break;
      case Op::Reduce: {
        attribute(Key::Op, spelling(node.fold()));
        const size_t popped = graph_[node.operands[0]].shape.size() - node.shape.size();
        if (popped != 1) attribute(Key::Pop, std::to_string(popped));
        break;
      }
      default: break;  // it has none; a missing one fails the check of the output
    }
  }

  const Program& program_;
  const Graph& graph_;
  std::vector<std::string> names_;
  Writer writer_;
  bool is_classic_;
  bool is_empty_ = true;
};

std::string as_float_literal(std::string digits) {
  const bool looks_like_an_integer = digits.find_first_of(".en") == std::string::npos;
  return looks_like_an_integer ? digits + ".0" : digits;
}

// Adds the nodes from `first` on to those that are to be printed.
void add_nodes(const Graph& graph, NodeId first, PrintOptions& options) {
  for (NodeId id = first; id < graph.size(); ++id) options.order.push_back(id);
  options.depths.resize(options.order.size());
}

PrintOptions only_under_assert(const Program& test, const PrintOptions& options) {
  const std::vector<bool> is_used = cone(test.graph, test.asserts);
  PrintOptions kept;
  for (size_t i = 0; i < options.order.size(); ++i) {
    if (!is_used[options.order[i]]) continue;
    kept.order.push_back(options.order[i]);
    kept.depths.push_back(options.depths[i]);
  }
  return kept;
}

}  // namespace

std::string print_program(const Program& program, const PrintOptions& options) {
  PrintOptions listing = options;
  add_nodes(program.graph, options.order.empty() ? 0 : program.graph.size(), listing);
  const std::optional<Program> test = tied_to_its_assert(program);
  if (!test) return NodePrinter(program).print(listing, /*is_test=*/false);
  add_nodes(test->graph, program.graph.size(), listing);
  return NodePrinter(*test).print(only_under_assert(*test, listing), /*is_test=*/true);
}

std::string_view source_name(const Program& program, Origin origin) {
  if (!program.source || origin.statement == kNoStatement) return "";
  return program.source->name_of(origin.statement);
}

uint32_t source_line(const Program& program, Origin origin) {
  if (!program.source || origin.statement == kNoStatement) return 0;
  return program.source->statements[origin.statement].line;
}

std::string to_text(Scalar value) {
  if (value.dtype == DType::Bool) return value.as_bool() ? "true" : "false";
  if (value.dtype != DType::F32) return std::to_string(value.as_i32());
  value = Scalar::of(value.as_f32());  // there is one NaN
  // The shortest digits for an f32 may not survive being read by way of f64. Those for f64 do.
  std::string text = as_float_literal(fmt::format("{}", value.as_f32()));
  if (parse_literal(text, Dialect::Classic).value == value) return text;
  return as_float_literal(fmt::format("{}", static_cast<double>(value.as_f32())));
}

std::string list_text(Dims values) {
  std::string text = "[";
  for (const int64_t value : values) text += (text.size() > 1 ? " " : "") + std::to_string(value);
  return text + "]";
}

std::string type_text(DType dtype, Dims shape) {
  return std::string(spelling(dtype)) + (shape.empty() ? "" : list_text(shape));
}

}  // namespace uir
