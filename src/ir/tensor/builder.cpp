// Memory and loops. The language wants each store to name the version that it writes, and each loop
// to list its effects. The builder keeps a log of the writes, from which it works out both.
#include "ir/tensor/builder.h"

#include <algorithm>
#include <array>
#include <numeric>

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "ir/limits.h"

namespace uir::tensor {
namespace {

void require_within_limits(const Shape& shape, int64_t most_elements) {
  if (shape.size() > limits::kRank) {
    throw BadOperands(
        fmt::format("a rank of {} is past the limit of {}", shape.size(), limits::kRank));
  }
  const auto refuse = [&](std::string_view why) {
    throw BadOperands(fmt::format("the shape [{}] has {}", absl::StrJoin(shape, " "), why));
  };
  // The other axes of an empty tensor count too, so that no product of extents overflows.
  Shape others = shape;
  std::erase(others, 0);
  for (const int64_t extent : others) {
    if (extent < 0) refuse("a negative size");
    if (extent > limits::kStoredElements)
      refuse(fmt::format("an axis past the limit of {}", limits::kStoredElements));
  }
  if (element_count(others) > most_elements)
    refuse(fmt::format("more elements than the limit of {}", most_elements));
}

int64_t storage_size(const Shape& shape) {
  require_within_limits(shape, limits::kStoredElements);
  return std::max<int64_t>(element_count(shape), 1);
}

NodeId cell(const Memory& memory, const Tensors& coordinates) {
  Builder& builder = *memory.builder;
  Tensor offset = coordinates.empty() ? builder.scalar(DType::I32, 0) : coordinates[0];
  for (size_t axis = 1; axis < coordinates.size(); ++axis)
    offset = offset * memory.shape[axis] + coordinates[axis];
  return builder.graph().view(builder.latest_version(memory.storage), offset.node, {});
}

}  // namespace

int64_t Tensor::axis(int64_t signed_axis) const {
  if (signed_axis < -rank() || signed_axis >= rank())
    throw BadOperands(fmt::format("{} has no axis {}", type_of(*this), signed_axis));
  return signed_axis < 0 ? signed_axis + rank() : signed_axis;
}

std::string type_of(const Tensor& x) {
  return fmt::format("{}[{}]", spelling(x.dtype), absl::StrJoin(x.shape, " "));
}

Shape axes_from(int64_t first, int64_t end) {
  Shape axes(std::max<int64_t>(end - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

Shape joined(std::initializer_list<Shape> parts) {
  Shape all;
  for (const Shape& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

Tensor Builder::traced(DType dtype, const Shape& shape, const std::function<NodeId(Graph&)>& make) {
  require_within_limits(shape, limits::kElements);
  if (graph().size() > limits::kInlinedNodes) {
    throw BadOperands(
        fmt::format("the program grows past the limit of {} nodes", limits::kInlinedNodes));
  }
  return {this, element_count(shape) == 0 ? kNoNode : make(graph()), dtype, shape};
}

Memory Builder::buffer(DType dtype, const Shape& shape) {
  const std::string slot = std::to_string(program_.buffers.size());
  program_.buffers.push_back(graph().buffer(dtype, storage_size(shape), {.slot = slot}));
  return {this, program_.buffers.back(), dtype, shape};
}

Memory Builder::alloc(DType dtype, const Shape& shape) {
  return {this, graph().alloc(dtype, storage_size(shape)), dtype, shape};
}

Tensor Builder::scalar(DType dtype, double value) {
  const Scalar literal =
      dtype == DType::F32 ? Scalar::of(static_cast<float>(value))
      : dtype == DType::I32
          ? Scalar::of(static_cast<int32_t>(std::clamp<double>(value, INT32_MIN, INT32_MAX)))
          : Scalar::of(value > 0);
  return {this, graph().constant(literal), dtype, {}};
}

Tensor Builder::filled(DType dtype, const Shape& shape, double value) {
  return expand(scalar(dtype, value), shape);
}

Tensor Builder::iota(int64_t count) {
  return tabulate(DType::I32, {count}, [](const Tensors& counters) { return counters[0]; });
}

NodeId Builder::latest_version(NodeId storage) const {
  const auto version = versions_.find(storage);
  return version == versions_.end() ? storage : version->second;
}

void Builder::record(const Write& write) {
  const Node& storage = graph()[write.storage];
  versions_[write.storage] = graph().make(Op::After, storage.dtype, storage.shape,
                                          std::array{write.version, write.effect});
  writes_.push_back(write);
}

void Builder::repeat(const Shape& trips, const std::function<void(const Tensors&)>& body) {
  require_within_limits(trips, limits::kElements);
  if (element_count(trips) == 0) return;
  Tensors counters;
  for (const int64_t count : trips)
    counters.push_back({this, graph().range(graph().integer(count)), DType::I32, {}});
  const size_t first = writes_.size();
  body(counters);
  if (trips.empty() || writes_.size() == first) return;

  // For each storage: its version before the loop, and the last effect on it.
  std::map<NodeId, Write> written;
  for (const Write& write : std::span(writes_).subspan(first))
    written.emplace(write.storage, write).first->second.effect = write.effect;
  writes_.resize(first);
  std::vector<NodeId> effects;
  for (const auto& [storage, write] : written) {
    if (std::ranges::count(effects, write.effect) == 0) effects.push_back(write.effect);
  }
  for (auto counter = counters.rbegin(); counter != counters.rend(); ++counter) {
    effects.push_back(counter->node);
    effects = {graph().make(Op::End, DType::Void, {}, effects)};
  }
  for (const auto& [storage, write] : written) record({storage, write.version, effects[0]});
}

Tensor Builder::tabulate(DType dtype, const Shape& shape,
                         const std::function<Tensor(const Tensors&)>& element) {
  const Memory table = alloc(dtype, shape);
  repeat(shape, [&](const Tensors& counters) { table.put(counters, element(counters)); });
  return table.load();
}

Program Builder::finish() const {
  std::vector<NodeId> versions = program_.buffers;
  for (NodeId& storage : versions) storage = latest_version(storage);
  std::vector<NodeId> new_ids;
  return pruned(program_, versions, new_ids);
}

Tensor Memory::load() const {
  const Shape flat{element_count(shape)};
  const NodeId version = builder->latest_version(storage);
  return reshape(builder->traced(dtype, flat,
                                 [&](Graph& graph) {
                                   return graph.make(Op::Load, dtype, flat, std::array{version});
                                 }),
                 shape);
}

void Memory::store(const Tensor& value, int64_t first) const {
  if (value.dtype != dtype || first + value.size() > element_count(shape))
    throw BadOperands(fmt::format("{} does not fit where it is stored", type_of(value)));
  if (value.empty()) return;
  Graph& graph = builder->graph();
  const Tensor flat = flatten(value);
  const NodeId version = builder->latest_version(storage);
  const bool is_whole = value.size() == element_count(shape);
  const NodeId view = is_whole ? version : graph.view(version, graph.integer(first), flat.shape);
  builder->record(
      {storage, version, graph.make(Op::Store, DType::Void, {}, std::array{view, flat.node})});
}

Tensor Memory::at(const Tensors& coordinates) const {
  const NodeId view = cell(*this, coordinates);
  return {builder, builder->graph().make(Op::Load, dtype, {}, std::array{view}), dtype, {}};
}

void Memory::put(const Tensors& coordinates, const Tensor& value) const {
  if (value.dtype != dtype)
    throw BadOperands(fmt::format("{} cannot go into {}", spelling(value.dtype), spelling(dtype)));
  const std::array operands{cell(*this, coordinates), value.node};
  builder->record({storage, builder->latest_version(storage),
                   builder->graph().make(Op::Store, DType::Void, {}, operands)});
}

}  // namespace uir::tensor
