// What the printer leaves to the file around it: where helpers and scratch come from, how to ask
// for unrolling, and how trips get onto threads. emit/c/ answers these for C11, and emit/cuda/
// for CUDA.
#pragma once

#include "emit/prepare/plan.h"
#include "emit/print/expr.h"

namespace uir::emit {

// Which CPUs a function is for.
enum class Version : uint8_t {
  Portable,  // all
  Tuned,     // those with the target's instructions
  Fallback,  // the others: the same loops with no vectors, nothing fused, and as short as can be
};

class BodyPrinter;

class Platform {
 public:
  Platform() = default;
  Platform(const Platform&) = delete;
  Platform& operator=(const Platform&) = delete;
  virtual ~Platform() = default;

  // Notes that a helper, macro or library function must be defined, and returns what to call it.
  virtual std::string use(std::string_view name, Version version) = 0;
  virtual std::string unroll_directive(int64_t copies) const = 0;
  virtual Expr arena(DType dtype) const = 0;
  virtual Expr weights(DType dtype) const = 0;
  virtual std::string_view counter_type() const = 0;
  // False if the loop is to be printed as a plain one.
  virtual bool print_parallel_loop(const Statement& loop, BodyPrinter& caller) = 0;
};

}  // namespace uir::emit
