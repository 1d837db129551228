// The language's scalar ops as Z3 terms.
//
// An f32 is always an IEEE float of the solver's. An i32 can be said in two ways, both exact. As 32
// bits, everything can be said, but the solver must reason through circuits, and one for division
// is beyond it. As a mathematical integer that is wrapped by hand, division is easy, but there is
// no xor and no conversion to or from f32.
#pragma once

#include <z3++.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "ir/op.h"
#include "ir/scalar.h"

namespace uir {

enum class Theory : uint8_t { Bits, Integers };

struct CannotEncode : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Division {
  z3::expr quotient;
  z3::expr remainder;
};

// Unlike IEEE equality, this tells the zeros apart and takes NaN to equal itself.
z3::expr same_bits(const z3::expr& a, const z3::expr& b);

class Encoder {
 public:
  Encoder(z3::context& context, Theory theory)
      : context_(context), theory_(theory), assumptions_(context), failures_(context) {}

  z3::context& context() const { return context_; }

  z3::expr variable(DType dtype);
  z3::expr constant(Scalar value);
  z3::expr integer(int64_t value);
  // `dtype` is the result's. exp2, log2, sqrt and sin are functions of which nothing is known.
  z3::expr apply(Op op, DType dtype, std::vector<z3::expr> operands);
  // On operands of one sort. It does not wrap. Flooring by zero is as in 10-411.
  Division divide(const z3::expr& a, const z3::expr& b, bool floors = false);

  void assume(const z3::expr& fact) { assumptions_.push_back(fact); }
  void fails_if(const z3::expr& condition) { failures_.push_back(condition); }
  // Whether any op since the last call is a runtime error.
  z3::expr take_failure();

  // Whether the goal can be true, given the assumptions. `effort` scales the limit on the search.
  z3::check_result solve(const z3::expr& goal, double effort);
  // After a `sat`.
  Scalar value_of(const z3::expr& term, DType dtype) const;

 private:
  // An unknown that stands for a / b, among integers.
  struct Quotient {
    z3::expr a;
    z3::expr b;
    bool floors;
    z3::expr value;

    // Whether this candidate leaves a proper remainder.
    z3::expr is(const z3::expr& candidate) const;
  };

  // Unless it `knows_products`, the solver takes each as an unknown of its own. That is quick, and
  // what it then refutes is still refuted.
  z3::check_result check(const z3::expr& question, double limit, bool knows_products);
  // Whether the assumptions so far plainly imply this. Terms are simpler for asking.
  bool is_implied(const z3::expr& fact);
  z3::expr division_lemmas() const;

  z3::expr fresh(const z3::sort& sort);
  z3::expr wrapped(const z3::expr& exact);
  z3::expr shifted(const z3::expr& a, const z3::expr& count);
  z3::expr converted(Op op, DType dtype, const z3::expr& value);
  z3::expr bits_of(const z3::expr& real) const;
  void require_bits(const char* what) const;

  z3::context& context_;
  Theory theory_;
  z3::expr_vector assumptions_;
  z3::expr_vector failures_;
  std::vector<Quotient> quotients_;
  std::vector<z3::expr> factors_;  // the variables and the quotients
  int side_questions_ = 0;
  std::optional<z3::model> model_;
  int names_ = 0;
};

}  // namespace uir
