// Runs a loaded kernel on the buffers that the interpreter would use.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "run/interpreter.h"
#include "run/native/loaded_kernel.h"

namespace uir {

// Each buffer of a program, as the C takes it.
class NativeBuffers {
 public:
  // Throws InvalidInput past limits::kRunBytes.
  NativeBuffers(const Program& program, const RunInputs& inputs);

  std::span<void* const> pointers() const { return pointers_; }
  Tensor contents(size_t position) const;
  // In slot order, as Interpreter::final_buffers gives them.
  std::vector<Tensor> contents() const;

 private:
  struct Buffer {
    DType dtype;
    int64_t size;
    std::shared_ptr<char> bytes;
  };

  std::vector<Buffer> buffers_;
  std::vector<void*> pointers_;
};

// The buffers after one call. A runtime error is undefined behaviour in the C.
std::vector<Tensor> final_buffers(const LoadedKernel& kernel, const Program& program,
                                  const RunInputs& inputs = {});

}  // namespace uir
