#include "ir/evaluate.h"

namespace uir {
namespace {

// The vocabulary of recipes.inc, on one lane.
using real = float;
using word = uint32_t;
real pick(bool condition, real a, real b) { return condition ? a : b; }
real splat(float x) { return x; }
word one_if(bool condition) { return condition ? 1 : 0; }
word bits_of(real x) { return std::bit_cast<word>(x); }
real from_bits(word bits) { return std::bit_cast<real>(bits); }

#include "ir/recipes.inc"

}  // namespace

float scalar_ops::exp2(float x) { return uir_exp2(x); }
float scalar_ops::log2(float x) { return uir_log2(x); }
float scalar_ops::sqrt(float x) { return uir_sqrt(x); }
float scalar_ops::sin(float x) { return uir_sin(x); }

}  // namespace uir
