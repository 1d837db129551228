// A kernel is made in two sweeps. The first goes from the result down to the reads and finds which
// element of each node is needed. The second comes back up and builds the scalar expression.
#include "loops/rangeify/loop_writer.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "ir/error.h"
#include "ir/limits.h"
#include "ir/post_order.h"
#include "lang/text/rules.h"
#include "loops/nest/fold.h"

namespace uir {
namespace {

Shape flat(int64_t size) { return size == 1 ? Shape{} : Shape{size}; }

[[noreturn]] void refuse_size(const Node& node) {
  throw InvalidInput(node.origin, rule::kLimits,
                     fmt::format("loops for this would need an index past the limit of {}",
                                 limits::kStoredElements));
}

Dims popped_axes(const Node& source, const Node& reduce) {
  return source.shape.first(source.shape.size() - reduce.shape.size());
}

// One loop if that has few enough trips, and else one for each axis.
Shape folded_trips(const Node& source, const Node& reduce) {
  const Dims popped = popped_axes(source, reduce);
  if (element_count(popped) <= limits::kStoredElements) return {element_count(popped)};

  return {popped.begin(), popped.end()};
}

std::vector<int64_t> element_key(NodeId id, const Linear& position) {
  std::vector<int64_t> key{id, position.constant};
  for (const Linear::Term& term : position.terms) key.insert(key.end(), {term.atom, term.scale});
  return key;
}

}  // namespace

LoopWriter::LoopWriter(const Graph& from, const Plan& plan, Builder& builder)
    : from_(from),
      plan_(plan),
      builder_(builder),
      graph_(builder.graph()),
      positions_(graph_, [this](NodeId id) { return copy(id); }),
      copy_(from.size(), kNoNode) {}

NodeId LoopWriter::copy(NodeId root) {
  post_order(
      from_, root, [&](NodeId id) { return copy_[id] != kNoNode; },
      [&](NodeId id) { copy_[id] = copy_scalar(from_[id]); });
  return copy_[root];
}

NodeId LoopWriter::copy_scalar(const Node& node) {
  if (is_movement(node.op) || node.op == Op::Stage) return copy_[node.operands[0]];
  const bool is_nested_table = node.op == Op::Stack && node.shape.size() > 1;
  std::vector<NodeId> operands;
  for (NodeId operand : node.operands) {
    const NodeIds parts =
        is_nested_table ? graph_[copy_[operand]].operands : NodeIds(&copy_[operand], 1);
    operands.insert(operands.end(), parts.begin(), parts.end());
  }
  const OriginScope scope(graph_, node.origin);
  return is_nested_table ? graph_.stack(operands) : graph_.rebuild(node, operands);
}

void LoopWriter::materialize(NodeId id) {
  const Node& node = from_[id];
  const OriginScope scope(graph_, node.origin.derived());
  if (plan_.lowering[id] == Lowering::Picked) {
    copy_[id] = compute(id, id, {});
    graph_.claim(copy_[id], node.origin);
    return;
  }
  if (node.size() > limits::kStoredElements) refuse_size(node);
  Place temporary{builder_.alloc(node.dtype, node.size(), "tmp")};
  if (plan_.layouts.contains(id)) temporary.order = &plan_.layouts.at(id);
  if (plan_.patchworks.contains(id)) {
    patch(id, temporary);
  } else if (node.op == Op::Pad) {
    scatter_term(id, temporary);
  } else if (const auto sum = plan_.sparse_sums.find(id); sum != plan_.sparse_sums.end()) {
    for (NodeId term : sum->second)
      scatter_term(term,
                   {.storage = temporary.storage, .order = temporary.order, .accumulates = true});
  } else if (node.op == Op::Stack && !layout_of(from_, id)) {
    spread(node, temporary);
  } else {
    compute(id, id, temporary);
  }
  places_[id] = temporary;
}

void LoopWriter::write(NodeId value, const Place& destination) {
  NodeId bare = value;
  while (from_[bare].op == Op::Reshape && plan_.lowering[bare] == Lowering::Fused)
    bare = from_[bare].operands[0];
  if (plan_.lowering[bare] == Lowering::Spread) {
    spread(from_[bare], destination);
  } else if (plan_.lowering[bare] == Lowering::Patched) {
    patch(bare, destination);
  } else if (plan_.lowering[bare] == Lowering::Table && from_[bare].size() <= kShortVector &&
             destination.order == nullptr) {
    const NodeId offset = build(graph_, destination.start);
    builder_.write(destination.storage, offset, copy(bare));
  } else {
    compute(value, kNoNode, destination);
  }
}

// Leaves out a pad's zeros, which an alloc has already.
void LoopWriter::scatter_term(NodeId term, Place destination) {
  const bool is_pad = from_[term].op == Op::Pad;
  const Layout interior = is_pad ? interior_of(from_, from_[term]) : Layout();
  if (is_pad) destination.box = &interior;
  compute(inside_of(from_, term), kNoNode, destination);
}

// The borders come last, so that the patches follow the kernels that feed them.
void LoopWriter::patch(NodeId id, Place destination) {
  const Patchwork& patchwork = plan_.patchworks.at(id);
  Layout box;
  destination.box = &box;
  for (const Patchwork::Patch& patch : patchwork.patches) {
    box = box_in(from_[id].shape, patch.box.corner, patch.box.extents);
    destination.adds_zero = patch.adds_zero;
    compute(patch.value, kNoNode, destination);
  }
  for (const Box& border : patchwork.borders) {
    box = box_in(from_[id].shape, border.corner, border.extents);
    fill(patchwork.fill, element_count(border.extents), destination);
  }
}

void LoopWriter::fill(Scalar value, int64_t size, const Place& destination) {
  Shape kept = flat(size);
  Shape folded;
  LoopNest kernel;
  do {
    positions_.begin_attempt();
    kernel.kept = make_loops(kept, kept_axis_name);
    kernel.destination = offset_in(destination, kernel.kept.position);
  } while (split_for_division(kernel, kept, folded));
  begin_loops(kernel, destination);
  builder_.write(destination.storage, build(graph_, kernel.destination), graph_.constant(value));
  for (size_t i = 0; i < kernel.kept.counters.size(); ++i) builder_.end_loop();
}

// They go through the destination in the order of its memory.
void LoopWriter::begin_loops(const LoopNest& kernel, const Place& destination) {
  std::vector<NodeId> counters = kernel.kept.counters;
  if (destination.order != nullptr) {
    std::ranges::stable_sort(counters, std::greater(),
                             [&](NodeId counter) { return kernel.destination.scale_of(counter); });
  }
  for (NodeId counter : counters) builder_.begin_loop(counter);
}

Linear LoopWriter::offset_in(const Place& place, Linear position) {
  if (place.box != nullptr) position = positions_.in_source(*place.box, position).position;
  position = place.start + position;
  if (place.order == nullptr) return position;
  const int64_t divisions = positions_.divisions();
  position = positions_.in_source(*place.order, position).position;
  if (positions_.divisions() > divisions) dividing_orders_.push_back(place.order);
  return position;
}

void LoopWriter::spread(const Node& stack, const Place& destination) {
  Place part = destination;
  for (NodeId operand : stack.operands) {
    write(operand, part);
    part.start = part.start + Linear::of(from_[operand].size());
  }
}

// Without storage in `destination`, the value has one element, which is returned.
NodeId LoopWriter::compute(NodeId value, NodeId opened, const Place& destination) {
  LoopNest kernel = shape_kernel(value, opened, destination);
  begin_loops(kernel, destination);
  if (const NodeId reduce = kernel.outer.reduce; reduce != kNoNode) {
    kernel.outer.elements[reduce].front().value = fold(from_[reduce], kernel.folded, kernel.inner);
  }
  NodeId result = evaluate(kernel.outer);
  if (destination.storage != kNoNode) {
    const NodeId offset = build(graph_, kernel.destination);
    if (destination.adds_zero) result = graph_.apply(Op::Add, {result, graph_.real(0)});
    if (destination.accumulates)
      result = graph_.apply(Op::Add, {builder_.read(destination.storage, offset), result});
    builder_.write(destination.storage, offset, result);
  }
  for (size_t i = 0; i < kernel.kept.counters.size(); ++i) builder_.end_loop();
  return result;
}

// Starts from flat loops, and splits them for as long as that saves a division.
LoopWriter::LoopNest LoopWriter::shape_kernel(NodeId value, NodeId opened,
                                              const Place& destination) {
  Shape kept = flat(from_[value].size());
  Shape folded;
  for (;;) {
    positions_.begin_attempt();
    LoopNest kernel{make_loops(kept, kept_axis_name)};
    const Linear& position = kernel.kept.position;
    kernel.destination = offset_in(destination, position);
    kernel.outer = trace(value, opened, position);
    if (const NodeId reduce = kernel.outer.reduce; reduce != kNoNode) {
      const OriginScope scope(graph_, from_[reduce].origin.derived());
      const NodeId source = from_[reduce].operands[0];
      const int64_t results = from_[reduce].size();
      if (folded.empty()) folded = folded_trips(from_[source], from_[reduce]);
      kernel.folded = make_loops(folded, folded_axis_name);
      const Linear& result = kernel.outer.elements[reduce].front().position;
      kernel.inner = trace(source, kNoNode, kernel.folded.position * results + result);
    }
    if (split_for_division(kernel, kept, folded)) continue;
    if (positions_.overflows()) refuse_size(from_[value]);
    return kernel;
  }
}

// False if the attempt is final.
bool LoopWriter::split_for_division(const LoopNest& kernel, Shape& kept, Shape& folded) {
  const std::optional<Positions::Split> split = positions_.wanted_split();
  if (!split) awkward_orders_.insert(dividing_orders_.begin(), dividing_orders_.end());
  dividing_orders_.clear();
  if (!split) return false;
  const bool is_kept = std::ranges::count(kernel.kept.counters, split->counter) != 0;
  const std::vector<NodeId>& counters = (is_kept ? kernel.kept : kernel.folded).counters;
  Shape& trips = is_kept ? kept : folded;
  const auto axis =
      trips.begin() + (std::ranges::find(counters, split->counter) - counters.begin());
  *axis /= split->inner_trips;
  trips.insert(axis + 1, split->inner_trips);
  return true;
}

LoopWriter::Loops LoopWriter::make_loops(Dims trips, const char* (*name)(size_t)) {
  Loops loops;
  for (size_t axis = 0; axis < trips.size(); ++axis) {
    loops.counters.push_back(builder_.counter(trips[axis], name(axis)));
    loops.position = loops.position * trips[axis] + Linear::atom(loops.counters.back());
  }
  return loops;
}

NodeId LoopWriter::fold(const Node& reduce, const Loops& loops, Trace& term) {
  const OriginScope scope(graph_, reduce.origin.derived());
  const NodeId cell = builder_.alloc(reduce.dtype, 1, "acc");
  const NodeId zero = graph_.integer(0);
  builder_.write(cell, zero, graph_.constant(identity_of(reduce.fold(), reduce.dtype)));
  for (NodeId counter : loops.counters) builder_.begin_loop(counter);
  const NodeId next = evaluate(term);
  builder_.write(cell, zero, graph_.apply(reduce.fold(), {builder_.read(cell, zero), next}));
  for (size_t i = 0; i < loops.counters.size(); ++i) builder_.end_loop();
  const NodeId result = builder_.read(cell, zero);
  if (reduce.origin.role == nullptr) graph_.claim(result, reduce.origin);
  return result;
}

NodeId LoopWriter::nested_fold(const Node& reduce, const Linear& position) {
  const NodeId source = reduce.operands[0];
  const Loops loops = make_loops(popped_axes(from_[source], reduce), folded_axis_name);
  Trace term = trace(source, kNoNode, loops.position * reduce.size() + position);
  if (positions_.overflows()) refuse_size(reduce);
  return fold(reduce, loops, term);
}

bool LoopWriter::is_leaf(NodeId id, const Trace& trace) const {
  return from_[id].op == Op::Read || (id != trace.opened && plan_.lowering[id] != Lowering::Fused);
}

LoopWriter::Trace LoopWriter::trace(NodeId root, NodeId opened, const Linear& position) {
  Trace result{opened};
  const auto need = [&](NodeId id, const Linear& at) {
    std::vector<Element>& elements = result.elements[id];
    if (result.indices.try_emplace(element_key(id, at), elements.size()).second)
      elements.push_back({at});
  };
  need(root, position);
  // Operands have lower ids, so they join the map ahead of this loop.
  for (auto& [id, elements] : result.elements) {
    const Node& node = from_[id];
    const OriginScope scope(graph_, node.origin.derived());
    if (is_leaf(id, result)) {
      if (const auto place = places_.find(id); place != places_.end()) {
        for (Element& element : elements)
          element.source.position = offset_in(place->second, element.position);
      }
      continue;
    }
    const std::optional<Layout> layout = layout_of(from_, id);
    for (Element& element : elements) {
      if (layout) {
        element.source = positions_.in_source(*layout, element.position);
        need(layout->source, element.source.position);
      } else if (node.op == Op::Reduce) {
        result.reduce = id;
      } else if (node.op == Op::Stack) {
        const auto [choice, within] =
            positions_.divide(element.position, node.size() / node.shape[0]);
        element.choice = build(graph_, choice);
        element.source.position = within;
        for (NodeId operand : node.operands) need(operand, within);
      } else {
        for (NodeId operand : node.operands) need(operand, element.position);
      }
    }
  }
  return result;
}

NodeId LoopWriter::evaluate(Trace& trace) {
  for (auto entry = trace.elements.rbegin(); entry != trace.elements.rend(); ++entry) {
    const NodeId id = entry->first;
    if (id == trace.reduce) continue;
    const OriginScope scope(graph_, from_[id].origin.derived());
    for (Element& element : entry->second) {
      element.value = is_leaf(id, trace) ? leaf(id, element) : combine(id, element, trace);
    }
  }
  return trace.elements.begin()->second.front().value;
}

NodeId LoopWriter::combine(NodeId id, const Element& element, const Trace& trace) {
  const Node& node = from_[id];
  const auto value_at = [&](NodeId operand, const Linear& position) {
    return trace.elements.at(operand)[trace.indices.at(element_key(operand, position))].value;
  };
  if (const std::optional<Layout> layout = layout_of(from_, id)) {
    const NodeId value = value_at(layout->source, element.source.position);
    if (element.source.inside == kNoNode) return value;
    return graph_.apply(Op::Where,
                        {element.source.inside, value, graph_.constant({node.dtype, 0})});
  }
  std::vector<NodeId> operands;
  const Linear& position = node.op == Op::Stack ? element.source.position : element.position;
  for (NodeId operand : node.operands) operands.push_back(value_at(operand, position));
  if (node.op == Op::Stack) return graph_.index(graph_.stack(operands), {&element.choice, 1});
  if (node.op == Op::Stage) return operands[0];
  return graph_.add({node.op, node.dtype, node.attribute, operands, {}, node.origin});
}

NodeId LoopWriter::leaf(NodeId id, const Element& element) {
  const Linear& position = element.position;
  if (from_[id].is_scalar()) return copy(id);
  if (plan_.lowering[id] == Lowering::Table) {
    const NodeId table = copy(id);
    if (position.is_constant() && graph_[table].op == Op::Stack) {
      return graph_[table].operands[position.constant];
    }
    return graph_.index(table, std::array{build(graph_, position)});
  }
  if (plan_.lowering[id] == Lowering::Nested) return nested_fold(from_[id], position);
  const NodeId read = builder_.read(places_.at(id).storage, build(graph_, element.source.position));
  if (from_[id].op == Op::Read && from_[id].origin.role == nullptr)
    graph_.claim(read, from_[id].origin);
  return read;
}

}  // namespace uir
