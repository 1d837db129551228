// Elements seen through strides, which is why a movement op need not move any.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ir/graph.h"
#include "run/budget.h"
#include "run/row_ops.h"

namespace uir {

// The element at position p is words[offset + sum(p[k] * strides[k])]. Its node knows the shape.
struct Strided {
  SharedWords words;
  int64_t offset = 0;
  Shape strides;

  uint32_t& first() const { return words.get()[offset]; }
};

// `shape`, with 1 on each axis along which every one of `arrays` only repeats itself.
Shape distinct_part(Dims shape, std::span<const Strided> arrays);

// Row-major strides for an array of `shape`, which repeat it along its axes of size 1.
Shape repeating_strides(Dims shape);

// The strides that show the same elements in the shape `to`, if there are any.
std::optional<Shape> reshaped_strides(Dims from, Dims strides, Dims to);

// Walks up to four arrays together in row-major order, in rows as long as their strides allow.
//
//   Rows rows(shape, arrays);
//   do { ... rows.of(0)[i], for each i below rows.length() ... } while (rows.next());
class Rows {
 public:
  Rows(Dims shape, std::span<const Strided> arrays);

  int64_t length() const { return row_.extent; }
  // Past the last array, this gives the last one's row again.
  Row of(size_t array) const { return {starts_[array], row_.strides[array]}; }
  bool next();

 private:
  static constexpr size_t kArrays = 4;

  struct Level {
    int64_t extent = 1;
    int64_t position = 0;
    std::array<int64_t, kArrays> strides{};
  };

  Level row_;
  std::vector<Level> outer_;  // innermost first
  std::array<uint32_t*, kArrays> starts_{};
};

void copy_elements(Dims shape, const Strided& to, const Strided& from);

}  // namespace uir
