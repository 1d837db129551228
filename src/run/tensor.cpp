#include "run/tensor.h"

#include <bit>
#include <cstdlib>

#include <fmt/core.h>

#include "lang/text/print.h"

namespace uir {
namespace {

class Printer {
 public:
  Printer(const Tensor& tensor, int64_t max_elements)
      : tensor_(tensor),
        strides_(row_major_strides(tensor.shape)),
        abridged_(element_count(tensor.shape) > max_elements),
        room_(max_elements) {}

  std::string print() {
    print_axis(0, 0);
    return std::move(text_);
  }

 private:
  static constexpr int64_t kShownAtEachEnd = 3;

  void print_axis(size_t axis, int64_t first) {
    if (axis == tensor_.shape.size()) {
      text_ += to_text(tensor_[first]);
      --room_;
      return;
    }
    const int64_t extent = tensor_.shape[axis];
    text_ += '[';
    for (int64_t i = 0; i < extent; ++i) {
      if (i > 0) text_ += ' ';
      if (room_ <= 0) {
        text_ += "...";
        break;
      }
      if (abridged_ && i == kShownAtEachEnd && extent > 2 * kShownAtEachEnd) {
        text_ += "... ";
        i = extent - kShownAtEachEnd;
      }
      print_axis(axis + 1, first + i * strides_[axis]);
    }
    text_ += ']';
  }

  const Tensor& tensor_;
  Shape strides_;
  bool abridged_;
  int64_t room_;
  std::string text_;
};

template <typename Element>
Tensor vector_of(DType dtype, const std::vector<Element>& elements) {
  Tensor tensor{dtype, {std::ssize(elements)}, {}};
  for (Element element : elements) tensor.bits.push_back(std::bit_cast<uint32_t>(element));
  return tensor;
}

template <typename Element>
std::vector<Element> elements_of(const Bits& bits) {
  std::vector<Element> elements;
  elements.reserve(bits.size());
  for (uint32_t word : bits) elements.push_back(std::bit_cast<Element>(word));
  return elements;
}

// Counts the f32 values from zero, so that neighbours differ by one.
int64_t ordinal(float x) {
  const int64_t magnitude = std::bit_cast<uint32_t>(x) & 0x7fffffffU;
  return x < 0 ? -magnitude : magnitude;
}

}  // namespace

Tensor Tensor::of(const std::vector<float>& elements) { return vector_of(DType::F32, elements); }
Tensor Tensor::of(const std::vector<int32_t>& elements) { return vector_of(DType::I32, elements); }

Scalar Tensor::operator[](size_t element) const {
  const Scalar value{dtype, bits[element]};
  return dtype == DType::F32 ? Scalar::of(value.as_f32()) : value;
}

std::vector<float> Tensor::floats() const { return elements_of<float>(bits); }
std::vector<int32_t> Tensor::integers() const { return elements_of<int32_t>(bits); }

bool operator==(const Tensor& a, const Tensor& b) {
  if (a.dtype != b.dtype || a.shape != b.shape || a.bits.size() != b.bits.size()) return false;
  for (size_t i = 0; i < a.bits.size(); ++i) {
    if (a.bits[i] != b.bits[i] && a[i] != b[i]) return false;
  }
  return true;
}

std::string to_text(const Tensor& tensor, int64_t max_elements) {
  return Printer(tensor, max_elements).print();
}

std::string position_text(Dims shape, int64_t element) {
  std::string text;
  for (int64_t stride : row_major_strides(shape)) {
    text += fmt::format("{}{}", text.empty() ? "" : " ", element / stride);
    element %= stride;
  }
  return "[" + text + "]";
}

int64_t ulps_between(float a, float b) { return std::abs(ordinal(a) - ordinal(b)); }

}  // namespace uir
