// Rangeify for a language level that has no loops: vector arithmetic becomes a stack of scalars.
#pragma once

#include "ir/program.h"

namespace uir {

// The program has no memory, and every vector in it is a stack of scalars or computed from such.
Program unroll_vectors(const Program& program);

}  // namespace uir
