// A buffer's elements as the bytes of a file: raw and little-endian, or in NumPy's .npy format.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "ir/graph.h"

namespace uir {

// The message continues a sentence that starts with the file's name: "has 3 bytes, but ...".
struct BadData : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws BadData unless a raw file of this length holds exactly `count` elements.
void require_raw_size(uint64_t bytes, DType dtype, int64_t count);

// These give the bits of exactly `count` elements, or throw BadData.
std::vector<uint32_t> from_raw(std::string_view bytes, DType dtype, int64_t count);
// The array may have any shape, byte order and memory order. It is taken in row-major order.
// A float64 is rounded as a literal is, and an integer of any width must fit in an i32.
std::vector<uint32_t> from_npy(std::string_view bytes, DType dtype, int64_t count);
Shape shape_of_npy(std::string_view bytes);

// A whole .npy file. Each element is an integer or a bool itself, or the bits of an f32.
struct WideArray {
  std::vector<int64_t> shape;
  std::vector<int64_t> elements;
};
WideArray wide_from_npy(std::string_view bytes, DType dtype);

std::string to_raw(std::span<const uint32_t> bits, DType dtype);
// Byte for byte as numpy.save writes it. Without a shape, the array has one axis.
std::string to_npy(std::span<const uint32_t> bits, DType dtype, Dims shape);
std::string to_npy(std::span<const uint32_t> bits, DType dtype);

}  // namespace uir
