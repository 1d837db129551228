// Gathers and scatters. An index that is known only at run time is taken modulo its axis. That
// gives a negative one its meaning, and proves that no access leaves its tensor.
#include <algorithm>

#include "onnx/ops/common.h"

namespace uir::onnx {
namespace {

using enum DType;

Tensor gather_axis(const Call& call) {
  const Tensor& x = call[0];
  const int64_t axis = x.axis(call.integer("axis", 0));
  std::optional<Elements> indices = call.constants.evaluate(call.indices(1), kFolded);
  if (!indices) return gather(x, axis, call[1]);
  for (int64_t& index : *indices) {
    if (index < -x.shape[axis] || index >= x.shape[axis])
      refuse("the index {} is outside axis {} of {}", index, axis, type_of(x));
    if (index < 0) index += x.shape[axis];
  }
  return regroup(take(call, x, axis, *indices), axis, axis + 1, call[1].shape);
}

// The last axis of input 1 holds coordinates into input 0, after `batch` axes that the two share.
struct Tuples {
  Tuples(const Call& call, int64_t batch_axes)
      : x(call[0]), indices(call.indices(1)), batch(batch_axes), length(indices.extent(-1)) {
    if (batch < 0 || batch >= indices.rank() || length < 1 || batch + length > x.rank() ||
        !std::equal(x.shape.begin(), x.shape.begin() + batch, indices.shape.begin())) {
      refuse("{} cannot index {}", type_of(indices), type_of(x));
    }
    shape = joined({Shape(indices.shape.begin(), indices.shape.end() - 1),
                    Shape(x.shape.begin() + batch + length, x.shape.end())});
    if (x.empty() && element_count(shape) > 0) refuse("an empty tensor cannot be indexed");
  }

  // From coordinates in `shape` to those in x.
  Tensors place(const Tensors& i) const {
    const auto rest = i.begin() + indices.rank() - 1;
    Tensors coordinates(i.begin(), i.begin() + batch);
    for (int64_t k = 0; k < length; ++k) {
      Tensors entry(i.begin(), rest);
      entry.push_back(x.builder->scalar(I32, static_cast<double>(k)));
      coordinates.push_back(at(indices, entry) % x.shape[batch + k]);
    }
    coordinates.insert(coordinates.end(), rest, i.end());
    return coordinates;
  }

  Tensor x;
  Tensor indices;
  int64_t batch;
  int64_t length;
  Shape shape;  // of all the slices that the tuples name
};

Tensor gather_nd(const Call& call) {
  const Tuples tuples(call, call.integer("batch_dims", 0));
  return call.builder.tabulate(call[0].dtype, tuples.shape,
                               [&](const Tensors& i) { return at(call[0], tuples.place(i)); });
}

Tensor combined(std::string_view reduction, const Tensor& old, const Tensor& update) {
  if (old.dtype == Bool)
    return reduction == "mul" || reduction == "min" ? old & update : old | update;
  if (reduction == "mul") return old * update;
  if (reduction == "max") return maximum(old, update);
  return reduction == "min" ? minimum(old, update) : old + update;
}

// Memory that holds input 0, for a scatter to change. Axis i of the input is its axis order[i].
struct Target {
  Memory memory;
  Shape order;

  Tensors cell(const Tensors& coordinates) const {
    Tensors moved(order.size());
    for (size_t i = 0; i < order.size(); ++i) moved[order[i]] = coordinates[i];
    return moved;
  }
};

// The buffer that input 0 is a reshape or a transpose of, if that may be overwritten.
std::optional<Target> in_place(const Call& call) {
  Tensor x = call[0];
  if (x.empty()) return std::nullopt;
  Shape order = axes_from(0, x.rank());
  const Graph& graph = call.builder.graph();
  if (const Node& node = graph[x.node]; node.op == Op::Permute) {
    order.assign(graph.list(node).begin(), graph.list(node).end());
    x.node = node.operands[0];
    x.shape.assign(graph[x.node].shape.begin(), graph[x.node].shape.end());
  }
  const auto is_x = [&](const std::optional<Value>& other) {
    return other && flatten(*other).node == flatten(x).node;
  };
  // A load that the scatter's loop also reads would move into that loop, and see its writes.
  if (std::any_of(call.inputs.begin() + 1, call.inputs.end(), is_x)) return std::nullopt;
  for (const Memory& buffer : call.overwritable) {
    if (is_x(buffer.load())) return Target{{x.builder, buffer.storage, x.dtype, x.shape}, order};
  }
  return std::nullopt;
}

Target target_of(const Call& call) {
  if (std::optional<Target> target = in_place(call)) return *std::move(target);
  const Memory copy = call.builder.alloc(call[0].dtype, call[0].shape);
  copy.store(call[0]);
  return {copy, axes_from(0, call[0].rank())};
}

// Writes each element of `updates` into input 0, at the coordinates that `place` gives for its own.
Tensor scatter(const Call& call, const Tensor& updates,
               const std::function<Tensors(const Tensors&)>& place) {
  const std::string_view reduction =
      call.choice("reduction", {"none", "add", "mul", "max", "min", "mean"});
  const Target target = target_of(call);
  const Memory& memory = target.memory;
  call.builder.repeat(updates.shape, [&](const Tensors& i) {
    const Tensors cell = target.cell(place(i));
    const Tensor update = at(updates, i);
    memory.put(cell, reduction == "none" ? update : combined(reduction, memory.at(cell), update));
  });
  Tensor result = permute(memory.load(), target.order);
  if (reduction != "mean") return result;
  const Memory counts = call.builder.alloc(I32, result.shape);
  call.builder.repeat(updates.shape,
                      [&](const Tensors& i) { counts.put(place(i), counts.at(place(i)) + 1); });
  return result / cast(counts.load() + 1, result.dtype);
}

Tensor scatter_nd(const Call& call) {
  const Tuples tuples(call, 0);
  require_shape(call[2], tuples.shape, "the updates");
  return scatter(call, call[2], [&](const Tensors& i) { return tuples.place(i); });
}

Tensor scatter_elements(const Call& call) {
  require_shape(call[2], call.indices(1).shape, "the updates");
  return scatter(call, call[2], element_places(call[0], call.integer("axis", 0), call[1]));
}

Tensor tensor_scatter(const Call& call) {
  const Tensor& cache = call[0];
  const int64_t axis = cache.axis(call.integer("axis", -2));
  call.choice("mode", {"linear", "circular"});
  if (axis == 0) refuse("axis 0 is the batch");
  Shape shape = cache.shape;
  shape[axis] = std::min(call[1].extent(axis), cache.shape[axis]);
  require_shape(call[1], shape, "the update");
  if (call.has(2)) require_shape(call.indices(2), {shape[0]}, "write_indices");
  return scatter(call, call[1], [&](Tensors i) {
    if (call.has(2)) i[axis] = (at(call[2], {i[0]}) + i[axis]) % cache.shape[axis];
    return i;
  });
}

Value one_hot(const Call& call) {
  Call whole = call;  // the depth may be a float
  whole.inputs[1] = cast(call[1], I32);
  const int64_t depth = whole.known_integer(1);
  const int64_t axis = call.integer("axis", -1);
  const Tensor indices = unsqueeze(cast(call[0], I32), axis);
  const Tensor classes =
      reshape(call.builder.iota(depth),
              joined({{depth}, Shape(indices.rank() - 1 - indices.axis(axis), 1)}));
  const Tensor values = reshape(call[2], {2});
  const Tensor is_hot = equal(where(indices < 0, indices + depth, indices), classes);
  return {where(is_hot, pick(values, 0, 1), pick(values, 0, 0)), *call.value(2).type};
}

Tensor reverse_sequence(const Call& call) {
  const int64_t time = call.integer("time_axis", 0);
  if (time < 0 || time > 1 || call.integer("batch_axis", 1) != 1 - time)
    refuse("time_axis and batch_axis must be 0 and 1, in either order");
  return move_axis(reverse_sequences(move_axis(call[0], time, 0), call.indices(1)), 0, time);
}

Tensor triangle(const Call& call) {
  const Tensor& x = call[0];
  const Tensor above = positions(x, -1) - positions(x, -2);
  const Operand k = call.has(1) ? Operand(call.scalar(1)) : Operand(0);
  return where(call.flag("upper", true) ? above < k : above > k, 0, x);
}

}  // namespace

Operators indexing_operators() {
  return {
      {"Gather", 2, "axis", gather_axis},
      {"GatherElements", 2, "axis",
       [](const Call& call) {
         return gather_elements(call[0], call.integer("axis", 0), call.indices(1));
       }},
      {"GatherND", 2, "batch_dims", gather_nd},
      {"Scatter", 3, "axis", scatter_elements, "can work in place"},
      {"ScatterElements", 3, "axis reduction", scatter_elements, "can work in place"},
      {"ScatterND", 3, "reduction", scatter_nd, "can work in place"},
      {"TensorScatter", 3, "axis mode", tensor_scatter, "can work in place"},
      {"OneHot", 3, "axis", one_hot, "known depth"},
      {"ReverseSequence", 2, "batch_axis time_axis", reverse_sequence},
      {"Trilu", 2, "upper", triangle},
  };
}

}  // namespace uir::onnx
