// The kinds of test, each a few calls of the maker's other parts.
#include "dev/gen/maker.h"

#include <algorithm>

namespace uir {

Maker::Maker(uint64_t seed, const Header& header)
    : program_{.header = header},
      intervals_(graph_, header.dialect),
      random_(seed),
      sampler_(random_.bits()) {
  // Edge values flood a sum with NaN, which would hide a wrong order. So they are the exception.
  using enum Style;
  style_ = random_.one_of({Moderate, Moderate, Moderate, Moderate, Counts, Counts, Edges, AnyBits});
}

Program Maker::make_run_test() {
  if (has(week::kMemory) && random_.percent(75)) add_work();
  if (is_classic()) {
    for (int64_t count = random_.between(1, 4); count > 0; --count) add_assert(observed());
    return std::move(program_);
  }
  // 10-411 wants one assert, so several values are mixed into one.
  NodeId digest = observed();
  for (int64_t count = random_.below(3); count > 0; --count) {
    const NodeId other = observed();
    if (!graph_[digest].is_scalar() || !graph_[other].is_scalar()) continue;
    digest = graph_.apply(Op::Add, {cast(digest, DType::I32), cast(other, DType::I32)});
  }
  add_assert(digest);
  std::vector<NodeId> new_ids;
  program_.buffers.clear();
  return pruned(program_, {}, new_ids);
}

Program Maker::make_simplify_test() {
  add_params();
  const DType dtype = any_dtype();
  const int depth = static_cast<int>(random_.between(2, 5));
  const bool is_index = dtype == DType::I32 && random_.percent(50);
  program_.out = is_index ? index_arithmetic(depth) : elementwise(dtype, {}, depth);
  std::vector<NodeId> new_ids;
  return pruned(program_, {}, new_ids);
}

Program Maker::make_render_test() {
  add_work();
  // C has no asserts, but they still have a say in where a load runs.
  if (random_.percent(25)) add_assert(observed());
  return std::move(program_);
}

void Maker::add_params() {
  const auto count = static_cast<uint32_t>(random_.between(1, 4));
  for (uint32_t slot = 0; slot < count; ++slot) {
    const DType dtype = slot == 0 ? DType::I32 : any_dtype();
    scope_.values.push_back(param(slot, dtype, {}));
  }
}

void Maker::add_work() {
  scope_.has_memory = true;
  const int64_t theme = random_.below(100);
  if (has(week::kKernels) && random_.percent(60)) {
    add_gpu_work();
  } else if (theme < 14 && has(week::kLoops)) {
    do add_loop_kernel();
    while (random_.percent(35));
  } else if (theme < 30 && has(week::kMovement)) {
    do add_tensor_kernel();
    while (random_.percent(20));
  } else if (theme < 55 && has(week::kVectors)) {
    do {
      const DType dtype = any_dtype();
      const Shape shape = any_shape();
      store_tensor(value(dtype, shape, static_cast<int>(random_.between(2, 4))));
    } while (random_.percent(45));
  } else {
    add_block(0);
  }
  if (program_.buffers.empty() || random_.percent(20)) add_store();

  // An alloc's contents only show once they are in a buffer.
  for (size_t i = 0, count = memories_.size(); i < count; ++i) {
    const Node& storage = graph_[memories_[i].storage];
    if (storage.op != Op::Alloc || memories_[i].effect == kNoNode) continue;
    if (!memories_[i].is_writable || (storage.size() > kShortVector && !has(week::kVectors)))
      continue;
    const size_t copy = add_memory(storage.dtype, storage.size());
    write(copy, latest(copy), graph_.make(Op::Load, storage.dtype, storage.shape, {{latest(i)}}));
  }
  for (size_t i = 0; i < memories_.size(); ++i) latest(i);
}

// A small value for an assert: most often, part of what the stores have left.
NodeId Maker::observed() {
  constexpr int64_t kMostElements = 12;
  std::vector<size_t> written;
  for (size_t i = 0; i < memories_.size(); ++i) {
    if (memories_[i].effect != kNoNode) written.push_back(i);
  }
  if (!written.empty() && random_.percent(75)) {
    const size_t memory = random_.one_of(written);
    const Node& storage = graph_[memories_[memory].storage];
    const Shape shape{std::min(storage.size(), kMostElements)};
    const NodeId loaded =
        graph_.make(Op::Load, storage.dtype, shape, {{place_in(memory, latest(memory), shape)}});
    return storage.dtype == DType::I8 ? converted(loaded, DType::I32) : loaded;
  }
  const DType dtype = any_dtype();
  Shape shape = has_floats() && random_.percent(35) ? any_shape() : Shape();
  if (element_count(shape) > kMostElements) shape.clear();
  return value(dtype, shape, static_cast<int>(random_.between(1, 4)));
}

void Maker::add_assert(NodeId node) {
  NodeId zeros = graph_.constant({graph_[node].dtype, 0});
  const Dims shape = graph_[node].shape;
  for (auto extent = shape.rbegin(); extent != shape.rend(); ++extent) {
    zeros = graph_.stack(std::vector(*extent, zeros));
  }
  program_.asserts.push_back(graph_.make(Op::Assert, DType::Void, {}, {{node, zeros}}));
}

}  // namespace uir
