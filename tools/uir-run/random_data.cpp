#include "random_data.h"

#include "run/budget.h"
#include "support/random.h"

namespace uir {
namespace {

// Small whole numbers are short to print, and their sums can be checked by eye.
constexpr int32_t kLargest = 4;

uint32_t draw(Random& random, DType dtype) {
  if (dtype == DType::Bool) return random.below(2);
  const auto value = static_cast<int32_t>(random.between(-kLargest, kLargest));
  return (dtype == DType::F32 ? Scalar::of(static_cast<float>(value)) : Scalar::of(value)).bits;
}

}  // namespace

RunInputs random_data(const Program& program) {
  RunInputs inputs;
  size_t bytes = 0;
  for (size_t i = 0; i < program.buffers.size(); ++i) {
    const Node& node = program.graph[program.buffers[i]];
    const BufferInfo& declared = program.graph.buffer(node);
    if (!declared.data.empty() || !declared.url.empty()) continue;
    require_run_bytes(bytes += node.size() * sizeof(uint32_t), node.origin);
    Random random(i);
    Bits& bits = inputs.buffers[i] = Bits(node.size());
    for (uint32_t& element : bits) element = draw(random, node.dtype);
  }
  return inputs;
}

}  // namespace uir
