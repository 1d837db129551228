// Values to test with. The same seed gives the same values on every machine.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "ir/interval.h"
#include "ir/scalar.h"

namespace uir {

// One trial draws all its values in one style. Were they mixed, a long sum would always meet a NaN
// and a loaded trip count would always be huge.
enum class Style : uint8_t {
  Counts,    // whole numbers from 0 to 7
  Moderate,  // either sign, with fractions, and far from overflow
  Edges,     // zeros, limits, infinities, NaN, and the neighbours of given constants
  AnyBits,
};

class Sampler {
 public:
  explicit Sampler(uint64_t seed);

  // Makes this constant and its neighbours edge values.
  void add_constant(Scalar value);
  // An i32 or bool is within `limits`.
  Scalar draw(DType dtype, Style style, Interval limits = Interval::all());

 private:
  int64_t between(int64_t lo, int64_t hi);
  Scalar draw_real(Style style);
  int64_t draw_integer(Style style, Interval limits);

  std::mt19937_64 random_;
  std::vector<int64_t> integers_;
  std::vector<float> reals_;
  int64_t last_integer_ = 0;
};

}  // namespace uir
