// The machine's shaped values: it hands each op's operands to tensor_ops.h.
#include "run/explain.h"
#include "run/machine.h"

namespace uir {

// In 10-411, a value can be read after its loop although that made no trip. Then it is zeros.
Value Machine::value_of(NodeId id) {
  if (lacks_padding(id)) *tensors_[id] = ops_.pad(graph_[id], *tensors_[id]);
  return tensors_[id] ? *tensors_[id] : ops_.filled(graph_[id], scalars_[id]);
}

Tensor Machine::read(NodeId id) {
  const Node& node = graph_[id];
  return ops_.to_tensor(node, is_memory(node.op) ? load(id) : value_of(id));
}

std::optional<std::string> Machine::failure_of(NodeId assertion) {
  constexpr int64_t kMostElementsToFetch = 1 << 24;
  const Node& node = graph_[assertion];
  const NodeId a = node.operands[0];
  const NodeId b = node.operands[1];
  if (graph_[a].is_scalar() && numerically_equal(graph_[a].dtype, scalars_[a], scalars_[b])) {
    return std::nullopt;
  }
  const std::optional<Difference> difference = ops_.compare(node, value_of(a), value_of(b));
  if (!difference) return std::nullopt;
  std::vector<Tensor> values;
  if (graph_[a].size() <= kMostElementsToFetch) values = {read(a), read(b)};
  return explain_difference(program_, node, *difference, values);
}

void Machine::run_general(NodeId id) {
  const Node& node = graph_[id];
  if (node.op == Op::Store) return store(id);
  if (node.op == Op::Mma) return multiply_tiles(id);
  tensors_[id].reset();  // the last trip's may share the words of a memory
  Value value = evaluate_general(id);
  if (node.is_scalar()) {
    scalars_[id] = ops_.computed(node, value).first();
  } else {
    tensors_[id] = std::make_unique<Value>(std::move(value));
  }
}

Value Machine::evaluate_general(NodeId id) {
  const Node& node = graph_[id];
  if (node.op == Op::Param) return argument(id);
  const NodeId first = node.operands[0];
  switch (node.op) {
    case Op::Load: return load(first);
    case Op::Hold:
    case Op::Stage:
    case Op::Detach: return value_of(first);
    case Op::Expand: return ops_.expand(node, value_of(first));
    case Op::Reshape: return ops_.reshape(node, value_of(first));
    case Op::Permute: return ops_.permute(node, value_of(first));
    case Op::Pad: {
      Value inside = value_of(first);
      inside.lacks_padding = true;
      return inside;
    }
    case Op::Add:
      if (lacks_padding(node.operands[1])) return add_pad(id, first, node.operands[1]);
      if (lacks_padding(first)) return add_pad(id, node.operands[1], first);
      break;
    case Op::Reduce: return ops_.reduce(node, value_of(first));
    case Op::Index:
    case Op::Window: return TensorOps::slice(node, value_of(first), corner_of(id));
    default: break;  // a stack, or elementwise; row_op refuses any other
  }
  if (node.op == Op::Stack && graph_[first].is_scalar()) {
    Bits bits;
    for (NodeId operand : node.operands) bits.push_back(scalars_[operand]);
    return ops_.from_bits(node, bits);
  }
  std::vector<Value> operands;
  for (NodeId operand : node.operands) operands.push_back(value_of(operand));
  if (node.op == Op::Stack) return ops_.stack(node, operands);
  try {
    return ops_.elementwise(node, operands);
  } catch (const BadElement& bad) {
    fail(id, explain_bad_element(program_, node, bad));
  }
}

Value Machine::add_pad(NodeId id, NodeId sum, NodeId pad) {
  const Value inside = *tensors_[pad];
  const bool is_last_use = uses_left_[sum] == 1 && placement_.loop_of(id) == kNoNode;
  const bool in_place = is_last_use && graph_[sum].op == Op::Add && tensors_[sum] &&
                        tensors_[sum]->ignores_zeros && tensors_[sum]->array.words.use_count() == 1;
  return ops_.add_pad(graph_[pad], value_of(sum), inside, in_place);
}

Value Machine::argument(NodeId param) {
  const Node& node = graph_[param];
  const auto given = inputs_.params.find(node.attribute);
  if (given == inputs_.params.end() || given->second.dtype != node.dtype ||
      std::ssize(given->second.bits) != node.size()) {
    fail(param, explain_unbound_param(node));
  }
  return ops_.from_bits(node, given->second.bits);
}

Shape Machine::corner_of(NodeId id) const {
  const Node& node = graph_[id];
  const Dims whole = graph_[node.operands[0]].shape;
  Shape corner;
  for (NodeId operand : node.operands.subspan(1)) {
    const size_t axis = corner.size();
    const int64_t start = static_cast<int32_t>(scalars_[operand]);
    if (node.op == Op::Index && (start < 0 || start >= whole[axis])) {
      fail(id, explain_bad_index(program_, id, axis, start));
    }
    if (node.op == Op::Window && (start < 0 || start + node.shape[axis] > whole[axis])) {
      out_of_bounds(id);
    }
    corner.push_back(start);
  }
  return corner;
}

}  // namespace uir
