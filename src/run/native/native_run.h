// Runs a loaded kernel on the buffers that the interpreter would use.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "run/interpreter.h"
#include "run/native/loaded_kernel.h"

namespace uir {

// On a cache line, so that a kernel's speed does not depend on where the allocator put a buffer.
std::shared_ptr<char> aligned_bytes(size_t count);

// Each parameter of a program, as the C takes it.
class NativeBuffers {
 public:
  // Throws InvalidInput past limits::kRunBytes.
  // If there are `weights`, they come before the parameters.
  NativeBuffers(const Program& program, const RunInputs& inputs, std::string_view weights = "");

  std::span<void* const> pointers() const { return pointers_; }
  // The bytes at each of those.
  std::span<const size_t> sizes() const { return sizes_; }
  bool has_weights() const { return weights_ != nullptr; }
  Tensor contents(size_t position) const;
  // In slot order, as Interpreter::final_buffers gives them, but a constant has no elements.
  std::vector<Tensor> contents() const;

 private:
  struct Buffer {
    DType dtype;
    int64_t size;
    std::shared_ptr<char> bytes;
  };

  std::shared_ptr<char> weights_;
  std::vector<Buffer> buffers_;
  std::vector<void*> pointers_;
  std::vector<size_t> sizes_;
};

// The buffers after one call.
std::vector<Tensor> final_buffers(const LoadedKernel& kernel, const Program& program,
                                  const RunInputs& inputs = {});

}  // namespace uir
