// The normal form of index arithmetic: a constant plus a sum of scaled terms.
#pragma once

#include <vector>

#include "ir/graph.h"
#include "ir/interval.h"
#include "loops/nest/bounds.h"

namespace uir {

// A form equals its expression in the low 32 bits, so it is right where i32 wraps. Its own
// arithmetic has 64, for positions in values that are never stored.
struct Linear {
  struct Term {
    NodeId atom;  // a scalar i32 node that is not itself taken apart
    int64_t scale;
    friend bool operator==(const Term&, const Term&) = default;
  };

  std::vector<Term> terms;  // in order of atom, with no zero scale
  int64_t constant = 0;

  static Linear of(int64_t value) { return {{}, value}; }
  static Linear atom(NodeId id) { return {{{id, 1}}, 0}; }

  bool is_constant() const { return terms.empty(); }
  int64_t scale_of(NodeId id) const;
  Linear without(NodeId id) const;
  friend bool operator==(const Linear&, const Linear&) = default;
};

Linear operator+(const Linear& a, const Linear& b);
Linear operator-(const Linear& a, const Linear& b);
Linear operator*(const Linear& a, int64_t factor);

// Takes apart adds, and muls and shifts by constants. Its work is bounded: what lies beyond the
// bound stays an atom.
Linear linear_form(const Graph& graph, NodeId id);
// Writes the form as a person would: largest scale first, constant last.
NodeId build(Graph& graph, const Linear& form);
// The interval of the exact sum, which may stick out of i32.
Interval bounds_of(const Linear& form, Bounds& bounds);

}  // namespace uir
