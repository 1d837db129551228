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

float evaluate_math(Op op, float x) {
  switch (op) {
    case Op::Exp2: return uir_exp2(x);
    case Op::Log2: return uir_log2(x);
    case Op::Sqrt: return uir_sqrt(x);
    default: return uir_sin(x);
  }
}

}  // namespace uir
