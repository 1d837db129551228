#include "run/native/native_run.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "run/budget.h"

namespace uir {

std::shared_ptr<char> aligned_bytes(size_t count) {
  static constexpr std::align_val_t kCacheLine{64};
  return {static_cast<char*>(::operator new(count, kCacheLine)),
          [](char* bytes) { ::operator delete(bytes, kCacheLine); }};
}

NativeBuffers::NativeBuffers(const Program& program, const RunInputs& inputs,
                             std::string_view weights) {
  size_t total = 0;
  for (NodeId id : program.buffers) {
    total += program.graph[id].size() * sizeof(uint32_t);
    require_run_bytes(total, program.graph[id].origin);
  }
  if (!weights.empty()) {
    weights_ = aligned_bytes(weights.size());
    std::ranges::copy(weights, weights_.get());
    pointers_.push_back(weights_.get());
    sizes_.push_back(weights.size());
  }
  for (NodeId id : program.buffers) {
    const Node& node = program.graph[id];
    if (marks_of(program.graph, id).is_constant) {
      buffers_.push_back({node.dtype, 0, aligned_bytes(0)});
      continue;
    }
    const auto given = inputs.buffers.find(buffers_.size());
    const bool is_given = given != inputs.buffers.end();
    const Bits declared = is_given ? Bits() : initial_contents(program, id);
    const Bits& bits = is_given ? given->second : declared;
    const std::shared_ptr<char> bytes = aligned_bytes(bits.size() * bytes_of(node.dtype));
    if (bytes_of(node.dtype) == 1) {
      std::ranges::copy(bits, bytes.get());
    } else {
      std::memcpy(bytes.get(), bits.data(), bits.size() * sizeof(uint32_t));
    }
    buffers_.push_back({node.dtype, node.size(), bytes});
    pointers_.push_back(bytes.get());
    sizes_.push_back(bits.size() * bytes_of(node.dtype));
  }
}

Tensor NativeBuffers::contents(size_t position) const {
  const Buffer& buffer = buffers_[position];
  Bits bits(buffer.size);
  if (bytes_of(buffer.dtype) == 1) {
    std::copy_n(reinterpret_cast<const int8_t*>(buffer.bytes.get()), buffer.size, bits.begin());
  } else {
    std::copy_n(buffer.bytes.get(), bits.size() * sizeof(uint32_t),
                reinterpret_cast<char*>(bits.data()));
  }
  return {buffer.dtype, {buffer.size}, std::move(bits)};
}

std::vector<Tensor> NativeBuffers::contents() const {
  std::vector<Tensor> tensors;
  tensors.reserve(buffers_.size());
  for (size_t i = 0; i < buffers_.size(); ++i) tensors.push_back(contents(i));
  return tensors;
}

std::vector<Tensor> final_buffers(const LoadedKernel& kernel, const Program& program,
                                  const RunInputs& inputs) {
  const NativeBuffers buffers(program, inputs);
  kernel(buffers.pointers());
  return buffers.contents();
}

}  // namespace uir
