#include "emit/function.h"

#include <fmt/core.h>

#include "emit/prelude.h"
#include "lang/text/words.h"
#include "loops/nest/accesses.h"

namespace uir::emit {
namespace {

// `x = x + y` as `x += y`. That regroups nothing only if y is a single operand of the sum.
std::string assignment(const Expr& place, const Expr& value) {
  // Compilers warn of `x = x`.
  if (value.text == place.text) return fmt::format("(void){};", place.text);
  const std::string start = place.text + " + ";
  if (value.binding == Binding::Sum && value.text.starts_with(start)) {
    const std::string rest = value.text.substr(start.size());
    int depth = 0;
    bool is_one_operand = true;
    for (size_t i = 0; i + 1 < rest.size(); ++i) {
      depth += rest[i] == '(' || rest[i] == '[' ? 1 : rest[i] == ')' || rest[i] == ']' ? -1 : 0;
      if (depth == 0 && (rest[i] == '+' || rest[i] == '-') && rest[i + 1] == ' ')
        is_one_operand = false;
    }
    if (is_one_operand) return fmt::format("{} += {};", place.text, rest);
  }
  return fmt::format("{} = {};", place.text, value.text);
}

// No compiler unrolls all of a longer loop whose body is unrolled already.
constexpr int64_t kLongestUnrollable = 32;

bool has_word(std::string_view text, std::string_view word) {
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if ((at == 0 || !is_name_char(text[at - 1])) && !is_name_char(text[at + word.size()]))
      return true;
  }
  return false;
}

// Whether it holds an unrolled loop, other than inside another loop.
bool is_unrolled(const Code& body) {
  return body.text().starts_with("#pragma GCC unroll") ||
         body.text().find("\n#pragma GCC unroll") != std::string::npos;
}

}  // namespace

Function::Function(Context& context, File& file, Style style, size_t first_depth, Bases bases)
    : context_(context),
      graph_(context.graph),
      file_(file),
      style_(style),
      scope_(context, first_depth, file.is_trial ? nullptr : &file.names),
      values_(context, scope_, std::move(bases)) {
  scope_.open(kNoNode);
}

void Function::take_parameters(const std::vector<Scope::Capture>& captures) {
  for (const Scope::Capture& capture : captures) {
    if (is_storage(graph_[capture.node].op)) {
      scope_.address(capture.node);
    } else {
      values_.of(capture.node);
    }
  }
}

void Function::write(const Statement& statement) {
  if (declare_allocs(statement)) return;
  const Node& node = graph_[statement.node];
  if (node.op == Op::Read) {
    values_.read(statement.node, lane_);
  } else if (node.op == Op::Write) {
    write_store(statement.node);
  } else {
    write_loop(statement);
  }
}

// True if that has done the statement too, as in `float sum = 0.0f;`.
bool Function::declare_allocs(const Statement& statement) {
  const auto homes = context_.storage.declared_before.find(statement.node);
  if (homes == context_.storage.declared_before.end()) return false;
  const Node& node = graph_[statement.node];
  if (node.op == Op::Write && graph_[storage_of(node)].size() == 1 &&
      graph_[value_of(node)].is_scalar()) {
    scope_.declare(homes->second.front(), &values_.of(value_of(node)));
    return true;
  }
  for (const Home& home : homes->second) scope_.declare(home);
  return false;
}

void Function::write_store(NodeId id) {
  const Node& node = graph_[id];
  const Node& stored = graph_[value_of(node)];
  const Expr value = values_.of(value_of(node));
  std::string text;
  if (lane_ != kNoNode) {
    const Expr place = values_.vector_at(storage_of(node), values_.first_lane_offset(node, lane_));
    text = (values_.is_interleaved() ? "UIR_EACH " : "") +
           assignment(place, as_vector(value, stored.dtype));
  } else if (stored.is_scalar()) {
    text = assignment(scope_.element(storage_of(node), values_.offset(node)), value);
  } else {
    const Expr place = scope_.address(storage_of(node), values_.offset(node));
    text = fmt::format("memmove({}, {}, {});", place.text, value.text,
                       stored.size() * bytes_of(stored.dtype));
  }
  scope_.innermost().add(text, context_.line_of(id));
}

void Function::write_loop(const Statement& loop) {
  const Lanes::Kind kind =
      style_ == Style::Vectors ? context_.lanes.kind_of(loop.node) : Lanes::Scalar;
  if (kind == Lanes::Interleaved) {
    write_interleaved_loop(loop);
  } else if (kind == Lanes::Vector) {
    write_vector_loop(loop);
  } else if (kind == Lanes::Transposing) {
    write_transposing_loops(loop);
  } else if (graph_[loop.node].axis() == Axis::Thread) {
    write_thread_loop(loop);
  } else if (graph_.integer_value(graph_[loop.node].operands[0]) == 1) {
    values_.set_counter(loop.node, "0");
    scope_.innermost().add(body_of(loop));
  } else {
    const std::string counter = scope_.fresh_name(loop.node);
    values_.set_counter(loop.node, counter);
    add_for(loop.node, counter, body_of(loop));
    scope_.release_name(counter);
  }
}

Code Function::body_of(const Statement& loop) {
  scope_.open(loop.node);
  if (style_ == Style::Vectors) write_prefetches(loop.node);
  for (const Statement& statement : loop.body) write(statement);
  return close_block(loop.node);
}

Code Function::close_block(NodeId loop) {
  values_.discard_unused_reads(loop);
  return scope_.close();
}

// The next block may lie past the end of its buffer, where C allows no pointer. So a cursor is an
// integer, and a prefetch never faults.
void Function::write_prefetches(NodeId loop) {
  const PrefetchPlan& plan = context_.prefetches;
  const uint32_t line = context_.line_of(loop);
  if (const auto streams = plan.streams.find(loop); streams != plan.streams.end()) {
    for (const Stream& stream : streams->second) {
      const std::string& cursor = cursors_[stream.storage] =
          scope_.fresh_name(context_.wanted_name(stream.storage) + "_ahead");
      const Expr block = scope_.address(stream.storage, values_.of(stream.start));
      scope_.innermost().add(
          fmt::format("uintptr_t {} = (uintptr_t){} + {};", cursor, block.text, stream.bytes),
          line);
    }
  }
  if (const auto shares = plan.shares.find(loop); shares != plan.shares.end()) {
    for (const PrefetchPlan::Share& share : shares->second) {
      scope_.innermost().add(
          fmt::format("uir_vprefetch(&{}, {});", cursors_.at(share.storage), share.bytes), line);
    }
  }
}

// A counter is as wide as a pointer. With UBSan, Clang can take minutes to reason about the checks
// on an unrolled tile of narrower offsets. Values do not change, since plain arithmetic never
// wraps.
void Function::add_for(NodeId range, const std::string& counter, const Code& body, int64_t step) {
  const std::string trips = values_.of(graph_[range].operands[0]).as(Binding::Sum);
  const uint32_t line = context_.line_of(range);
  if (graph_[range].axis() == Axis::Upcast && style_ != Style::Fallback) {
    scope_.innermost().add(fmt::format("#pragma GCC unroll {}", trips), line);
  } else if (style_ != Style::Fallback && context_.bounds.of(range).hi < kLongestUnrollable &&
             is_unrolled(body)) {
    // It is unrolled enough. More only costs compile time and code size.
    scope_.innermost().add("#pragma GCC unroll 1", line);
  }
  const std::string advance = step == 1 ? "++" : fmt::format(" += {}", step);
  scope_.innermost().add_block(
      fmt::format("for (ptrdiff_t {0} = 0; {0} < {1}; {0}{2})", counter, trips, advance), body,
      line);
}

void Function::write_vector_loop(const Statement& loop) {
  const int64_t lanes = context_.options.target.lanes;
  const bool is_one_vector = graph_.integer_value(graph_[loop.node].operands[0]) == lanes;
  const std::string counter = is_one_vector ? "0" : scope_.fresh_name(loop.node);
  values_.set_lane_counter(loop.node, counter);
  lane_ = loop.node;
  Code body = body_of(loop);
  lane_ = kNoNode;
  if (is_one_vector) {
    scope_.innermost().add(std::move(body));
  } else {
    add_for(loop.node, counter, body, lanes);
    scope_.release_name(counter);
  }
}

void Function::write_interleaved_loop(const Statement& loop) {
  values_.set_lane_counter(loop.node, fmt::format("u * {}", context_.options.target.lanes));
  values_.set_interleaved(true);
  lane_ = loop.node;
  scope_.innermost().add(body_of(loop));
  lane_ = kNoNode;
  values_.set_interleaved(false);
}

void Function::write_transposing_loops(const Statement& outer) {
  const Statement& inner = outer.body.back();
  const NodeId store = inner.body.back().node;
  const NodeId storage = storage_of(graph_[store]);
  const DType dtype = graph_[storage].dtype;
  const uint32_t line = context_.line_of(store);
  const std::string real = vector_type(DType::F32, context_.options.target);
  const std::string cast = dtype == DType::F32 ? "" : fmt::format("({})", real);
  const std::string rows = scope_.fresh_name("rows");
  const std::string counter = scope_.fresh_name(outer.node);
  scope_.innermost().add(fmt::format("{} {}[{}];", real, rows, context_.options.target.lanes),
                         line);

  values_.set_counter(outer.node, counter);
  scope_.open(outer.node);
  for (const Statement& statement : std::span(outer.body).first(outer.body.size() - 1))
    write(statement);
  values_.set_lane_counter(inner.node, "0");
  lane_ = inner.node;
  scope_.open(inner.node);
  for (const Statement& statement : std::span(inner.body).first(inner.body.size() - 1))
    write(statement);
  const Expr row = as_vector(values_.of(value_of(graph_[store])), dtype);
  lane_ = kNoNode;
  Code tail = close_block(inner.node);
  tail.add(
      fmt::format("{}[{}] = {};", rows, counter, cast.empty() ? row.text : prefix(cast, row).text),
      line);
  scope_.innermost().add(std::move(tail));
  add_for(outer.node, counter, close_block(outer.node));

  scope_.innermost().add(fmt::format("uir_vtranspose({});", rows), line);
  values_.set_counter(inner.node, counter);
  const Expr place =
      scope_.address(storage, values_.of(values_.offset_form(graph_[store]).without(outer.node)));
  Code stores;
  stores.add(fmt::format("*({} *){} = {}[{}];", real, place.text, rows, counter), line);
  add_for(inner.node, counter, stores);
  scope_.release_name(counter);
}

// The body becomes a function of its own, so that its pointers are restrict parameters. A second
// one unpacks them from the context that uir_parallel_for passes along.
void Function::write_thread_loop(const Statement& loop) {
  const uint32_t line = context_.line_of(loop.node);
  const std::string name =
      file_.names.fresh(file_.is_trial ? "trip" : context_.wanted_name(loop.node) + "_trip");
  Function trip(context_, file_, style_, context_.timeline.depth_of(loop.node), values_.bases());
  const std::string counter = trip.scope_.fresh_name(loop.node);
  trip.values_.set_counter(loop.node, counter);
  trip.scope_.innermost().add(fmt::format("(void){};", counter), line);
  trip.scope_.innermost().add(trip.body_of(loop));
  trip.finish("uir_" + name, line, "int32_t " + counter);

  std::string fields;
  std::string unpacked;
  for (const Scope::Capture& capture : trip.scope_.captures()) {
    fields += fmt::format(" {};", trip.scope_.parameter(capture, false));
    unpacked += ", context->" + capture.name;
  }
  destination().add(fmt::format("struct uir_{0}_context {{{1} }};\n"
                                "{2}static void uir_{0}_entry(int32_t trip, void *opaque) {{\n"
                                "  const struct uir_{0}_context *context = opaque;\n"
                                "  uir_{0}(trip{3});\n}}",
                                name, fields, attribute(), unpacked),
                    line);
  const std::string trips = values_.of(graph_[loop.node].operands[0]).text;
  const std::string arguments = arguments_for(trip.scope_.captures());
  scope_.innermost().add(
      fmt::format("uir_parallel_for({0}, uir_{1}_entry, &(struct uir_{1}_context){{{2}}});", trips,
                  name, arguments),
      line);
}

std::string Function::arguments_for(const std::vector<Scope::Capture>& captures,
                                    const Bases& bases) {
  std::vector<std::string> arguments;
  for (const Scope::Capture& capture : captures) {
    const Expr base{std::to_string(bases.contains(capture.node) ? bases.at(capture.node) : 0)};
    arguments.push_back(is_storage(graph_[capture.node].op)
                            ? scope_.address(capture.node, base).text
                            : values_.of(capture.node).text);
  }
  return comma_separated(arguments);
}

void Function::write_call(const Statement& loop, std::string_view callee,
                          const std::vector<Scope::Capture>& captures, const Bases& bases) {
  declare_allocs(loop);
  const std::string arguments = arguments_for(captures, bases);
  scope_.innermost().add(fmt::format("{}({});", callee, arguments), context_.line_of(loop.node));
}

std::string_view Function::attribute() const {
  if (!context_.options.target.has_vector_types) return "";
  return style_ == Style::Vectors    ? "UIR_TARGET "
         : style_ == Style::Fallback ? "UIR_FALLBACK "
                                     : "UIR_APART ";
}

void Function::finish(std::string_view name, uint32_t source_line,
                      std::string_view first_parameter) {
  std::vector<std::string> parameters;
  if (!first_parameter.empty()) parameters.emplace_back(first_parameter);
  for (const Scope::Capture& capture : scope_.captures()) {
    parameters.push_back(scope_.parameter(capture));
    // Only this loop's other version may need it.
    if (!has_word(scope_.innermost().text(), capture.name))
      scope_.innermost().add(fmt::format("(void){};", capture.name));
  }
  destination().add("");
  destination().add_block(
      fmt::format("{}static void {}({})", attribute(), name, comma_separated(parameters)),
      scope_.close(), source_line);
}

}  // namespace uir::emit
