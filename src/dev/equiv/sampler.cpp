#include "dev/equiv/sampler.h"

#include <cmath>
#include <limits>

#include "ir/evaluate.h"

namespace uir {
namespace {

using Float = std::numeric_limits<float>;

}  // namespace

Sampler::Sampler(uint64_t seed) : random_(seed), reals_{NAN} {
  for (int32_t edge : {0, 2, 8, 32, 255, 1 << 16, 1 << 24, 1 << 30, INT32_MAX}) {
    add_constant(Scalar::of(edge));
  }
  for (float edge : {0.0F, 0.5F, 1.0F, 3.0F, 0x1p24F, 0x1p31F, Float::min(), Float::max()}) {
    add_constant(Scalar::of(edge));
  }
}

void Sampler::add_constant(Scalar value) {
  for (int sign : {1, -1}) {
    if (value.dtype == DType::I32) {
      for (int step : {-1, 0, 1}) integers_.push_back(int64_t{value.as_i32()} * sign + step);
    } else if (value.dtype == DType::F32) {
      const float x = value.as_f32() * static_cast<float>(sign);
      reals_.insert(reals_.end(),
                    {x, x, std::nextafter(x, INFINITY), std::nextafter(x, -INFINITY)});
    }
  }
}

Scalar Sampler::draw(DType dtype, Style style, Interval limits) {
  if (dtype == DType::F32) return draw_real(style);
  if (dtype == DType::Bool) {
    return Scalar::of(between(std::max<int64_t>(limits.lo, 0), std::min<int64_t>(limits.hi, 1)) !=
                      0);
  }
  if (dtype == DType::I8) return scalar_ops::of_integer(dtype, draw_integer(style, kAnyI8));
  const int64_t value = draw_integer(style, limits);
  last_integer_ = limits.contains(value) ? value : between(limits.lo, limits.hi);
  return Scalar::of(static_cast<int32_t>(last_integer_));
}

// The standard's distributions differ between libraries.
int64_t Sampler::between(int64_t lo, int64_t hi) {
  return lo + static_cast<int64_t>(random_() % static_cast<uint64_t>(hi - lo + 1));
}

Scalar Sampler::draw_real(Style style) {
  switch (style) {
    case Style::Counts: return Scalar::of(static_cast<float>(between(0, 7)));
    case Style::Moderate:
      return Scalar::of(static_cast<float>(between(-(1 << 24), 1 << 24)) * 0x1p-23F);
    case Style::Edges: return Scalar::of(reals_[between(0, std::ssize(reals_) - 1)]);
    case Style::AnyBits: break;
  }
  return Scalar::of(std::bit_cast<float>(static_cast<uint32_t>(random_())));
}

int64_t Sampler::draw_integer(Style style, Interval limits) {
  if (style == Style::Counts) return between(0, 7);
  if (style == Style::Moderate) return between(-40, 40);
  if (style == Style::AnyBits) {
    const int64_t bits = between(INT32_MIN, INT32_MAX);
    return bits >> std::max<int64_t>(between(-8, 28), 0);
  }
  switch (between(0, 15)) {
    case 0: return limits.lo;
    case 1: return limits.hi;
    case 2: return last_integer_;
    default:  // most draws
      return integers_[between(0, std::ssize(integers_) - 1)];
  }
}

}  // namespace uir
