// The tensor builder for a test: all buffers have one dtype, and the program comes back as text.
#pragma once

#include <string>

#include "ir/tensor/builder.h"
#include "lang/text/print.h"

namespace uir {

class Tensors {
 public:
  using Value = tensor::Tensor;

  explicit Tensors(DType dtype = DType::F32) : dtype_(dtype) {}

  // Without a tool's header, so that each statement's origin is its own line.
  std::string text() const {
    const std::string printed = print_program(builder_.finish());
    return printed.substr(printed.find('\n') + 1);
  }

  Value filled(const Shape& shape, double value) { return builder_.filled(dtype_, shape, value); }
  tensor::Memory buffer(const Shape& shape) { return builder_.buffer(dtype_, shape); }
  Value input(const Shape& shape) { return buffer(shape).load(); }
  std::string output(const Value& value) {
    buffer(value.shape).store(value);
    return text();
  }

  // x[channels height width] with new 3x3 filters, padded to keep its size.
  Value convolved(const Value& x, int64_t filters) {
    const tensor::Slide slide{.taps = 3, .before = 1, .after = 1};
    return convolve(unsqueeze(x, 0), input({filters, x.shape[0], 3, 3}), {slide, slide});
  }

 private:
  tensor::Builder builder_;
  DType dtype_;
};

}  // namespace uir
