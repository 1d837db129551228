// The part of BodyPrinter that prints loops: plain, in vectors, and as transposed squares.
#include <fmt/core.h>

#include "emit/print/statements.h"

namespace uir::emit {

void BodyPrinter::print_loop(const Statement& loop) {
  if (platform_.print_parallel_loop(loop, *this)) return;
  const Vectors::Loop& vector = entry_of(plan_.vectors.loops, loop.node);
  if (version_ != Version::Fallback) print_landmark(loop.node);
  switch (version_ == Version::Tuned ? vector.kind : VectorKind::Scalar) {
    case VectorKind::Scalar: print_scalar_loop(loop); break;
    case VectorKind::Lanes:
    case VectorKind::Interleaved: print_vector_loop(loop, vector); break;
    case VectorKind::Transposed: print_transposed_square(loop); break;
  }
}

void BodyPrinter::print_landmark(NodeId loop) {
  const Landmarks& landmarks = plan_.landmarks;
  if (const auto tile = landmarks.register_tiles.find(loop); tile != landmarks.register_tiles.end())
    add(fmt::format("// Register tile: {}", scope_.name_of(tile->second)), loop);
  if (const auto packing = landmarks.packings.find(loop); packing != landmarks.packings.end()) {
    add(fmt::format("// Pack {} into {}", scope_.name_of(packing->second.source),
                    scope_.name_of(packing->second.panels)),
        loop);
  }
}

void BodyPrinter::print_scalar_loop(const Statement& loop) {
  if (plan_.runs_once(loop.node)) {
    values_.set(loop.node, integer(0));
    print_trip(loop);
    return;
  }
  const std::string counter = scope_.fresh_name(loop.node);
  values_.set(loop.node, {counter});
  add_for(loop.node, counter, body_of(loop), entry_of(plan_.unrolling, loop.node));
  scope_.release_name(counter);
}

void BodyPrinter::print_vector_loop(const Statement& loop, const Vectors::Loop& vector) {
  const bool has_rounds = plan_.most_trips(loop.node) > vector.step;
  const std::string counter = has_rounds ? scope_.fresh_name(loop.node) : "";
  Values::Lanes lanes{loop.node, std::nullopt, vector.kind == VectorKind::Interleaved};
  if (lanes.are_interleaved) lanes.first = infix({"u"}, "*", integer(plan_.target.lanes));
  if (has_rounds) lanes.first = lanes.first ? infix({counter}, "+", *lanes.first) : Expr{counter};
  values_.enter_lanes(std::move(lanes));
  Code body = body_of(loop);
  values_.leave_lanes();
  if (has_rounds) {
    add_for(loop.node, counter, body, plan_.unrolling.at(loop.node), vector.step);
    scope_.release_name(counter);
  } else {
    scope_.innermost().add(std::move(body));
  }
}

// The quarters of a larger square are the trips of one more loop.
void BodyPrinter::print_transposed_square(const Statement& outer) {
  const Expr lanes = integer(plan_.target.lanes);
  if (plan_.most_trips(outer.node) == plan_.target.lanes) {
    Code square = square_at(outer, std::nullopt, std::nullopt);
    scope_.innermost().add(std::move(square));
    return;
  }
  const std::string quarter = scope_.fresh_name("quarter");
  const Code square = square_at(outer, infix({quarter + " / 2"}, "*", lanes),
                                infix({quarter + " % 2"}, "*", lanes));
  add(platform_.unroll_directive(1), outer.node);
  scope_.innermost().add_block(fmt::format("for (ptrdiff_t {0} = 0; {0} < 4; {0}++)", quarter),
                               square, plan_.line_of(outer.node));
  scope_.release_name(quarter);
}

// One loop computes the rows, and after the transpose another stores them.
Code BodyPrinter::square_at(const Statement& outer, const std::optional<Expr>& first_row,
                            const std::optional<Expr>& first_lane) {
  const Statement& inner = outer.body.back();
  const NodeId write = inner.body.back().node;
  const NodeId storage = storage_of(graph_[write]);
  const std::string real = operators_.vector_of(DType::F32);
  const std::string rows = scope_.fresh_name("rows");
  const std::string counter = scope_.fresh_name(outer.node);
  const auto print_all_but_last = [&](const Statement& loop) {
    scope_.open(loop.node);
    for (const Statement& statement : std::span(loop.body).first(loop.body.size() - 1))
      print(statement);
  };
  const auto from = [&](const std::optional<Expr>& first) {
    return first ? infix(*first, "+", {counter}) : Expr{counter};
  };
  const uint32_t line = plan_.line_of(write);
  Code code;
  const auto add_loop = [&](const Code& body, int64_t copies) {
    code.add(platform_.unroll_directive(copies), line);
    code.add_block(
        fmt::format("for (ptrdiff_t {0} = 0; {0} < {1}; {0}++)", counter, plan_.target.lanes), body,
        line);
  };
  code.add(fmt::format("{} {}[{}];", real, rows, plan_.target.lanes), line);

  values_.set(outer.node, from(first_row));
  print_all_but_last(outer);
  values_.enter_lanes({inner.node, first_lane});
  print_all_but_last(inner);
  Expr row = operators_.as_vector(values_.of(value_of(graph_[write])), graph_[storage].dtype);
  if (operators_.vector_of(graph_[storage].dtype) != real) row = cast(real, row);
  add(fmt::format("{}[{}] = {};", rows, counter, row.text), write);
  values_.leave_lanes();
  Code lanes = scope_.close();
  scope_.innermost().add(std::move(lanes));
  add_loop(scope_.close(), plan_.unrolling.at(outer.node));

  code.add(operators_.helper("uir_vtranspose", {{rows}}).text + ";", line);
  values_.set(inner.node, from(first_lane));
  values_.set(outer.node, first_row.value_or(integer(0)));
  const Linear& offset = plan_.offset(write);
  const Expr place = values_.address(storage, first_row ? offset : offset.without(outer.node));
  Code store;
  store.add(fmt::format("*({} *){} = {}[{}];", real, place.text, rows, counter), line);
  add_loop(store, plan_.target.lanes);
  scope_.release_name(counter);
  return code;
}

Code BodyPrinter::body_of(const Statement& loop) {
  scope_.open(loop.node);
  if (version_ == Version::Tuned) print_prefetches(loop.node);
  for (const Statement& statement : loop.body) print(statement);
  return scope_.close();
}

// The next block may lie past the end of its buffer, where C allows no pointer. So a cursor is an
// integer, and a prefetch never faults.
void BodyPrinter::print_prefetches(NodeId loop) {
  for (const Stream& stream : entry_of(plan_.prefetches.streams, loop)) {
    const std::string& cursor = cursors_[stream.storage] =
        scope_.fresh_name(wanted_name(plan_, stream.storage) + "_ahead");
    const Expr block = cast("uintptr_t", values_.address(stream.storage, stream.start));
    add(fmt::format("uintptr_t {} = {} + {};", cursor, block.text, stream.bytes), loop);
  }
  for (const Prefetches::Share& share : entry_of(plan_.prefetches.shares, loop)) {
    const Expr cursor = prefix("&", {cursors_.at(share.storage)});
    add(operators_.helper("uir_vprefetch", {cursor, integer(share.bytes)}).text + ";", loop);
  }
}

void BodyPrinter::add_for(NodeId range, const std::string& counter, const Code& body,
                          int64_t copies, int64_t step) {
  const std::string trips = values_.of(graph_[range].operands[0]).as(Binding::Sum);
  const std::string advance = step == 1 ? "++" : fmt::format(" += {}", step);
  const std::string head = fmt::format("for ({3} {0} = 0; {0} < {1}; {0}{2})", counter, trips,
                                       advance, platform_.counter_type());
  if (version_ != Version::Fallback && copies != 0) add(platform_.unroll_directive(copies), range);
  if (version_ == Version::Fallback && body.is_one_part()) {
    scope_.innermost().add_under(head, body, plan_.line_of(range));
  } else {
    scope_.innermost().add_block(head, body, plan_.line_of(range));
  }
}

}  // namespace uir::emit
