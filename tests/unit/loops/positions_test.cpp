// The index rules of rangeify: division without div, and a stack of slices as a view.
#include "loops/rangeify/positions.h"

#include <z3++.h>

#include <gtest/gtest.h>

#include "loops/nest/linearize.h"
#include "loops/rangeify/rangeify.h"
#include "loops/simplify/simplify.h"
#include "support/random.h"
#include "unit/common/same_meaning.h"
#include "unit/common/tensors.h"

namespace uir {
namespace {

// Wherever `divide` finds forms for the quotient and the remainder, Z3 proves them for all trips.
TEST(Positions, EveryDivisionThatIsTakenApartIsProved) {
  z3::context context;
  int with_split_scales = 0;
  for (uint64_t seed = 0; seed < 400; ++seed) {
    Random random(seed);
    Graph graph;
    Positions positions(graph, [](NodeId id) { return id; });
    z3::solver solver(context, z3::solver::simple());
    const int64_t divisor = random.between(2, 60);
    Linear value = Linear::of(random.between(0, 100));
    std::map<NodeId, z3::expr> counters;
    for (int64_t n = random.between(1, 3); n > 0; --n) {
      const int64_t trips = random.between(2, 9);
      const NodeId counter = graph.range(graph.integer(trips));
      const z3::expr trip = context.int_const(std::to_string(counter).c_str());
      solver.add(trip >= 0 && trip < context.int_val(trips));
      counters.emplace(counter, trip);
      value =
          value + Linear::atom(counter) * (random.between(0, 3) * divisor + random.between(0, 3));
    }
    const Positions::Division division = positions.divide(value, divisor);
    const Linear& quotient = division.quotient;
    const Linear& remainder = division.remainder;
    if (positions.divisions() > 0) continue;
    const auto encoded = [&](const Linear& form) {
      z3::expr total = context.int_val(form.constant);
      for (const auto& [atom, scale] : form.terms)
        total = total + counters.at(atom) * context.int_val(scale);
      return total;
    };
    const z3::expr by = context.int_val(divisor);
    solver.add(encoded(quotient) != encoded(value) / by ||
               encoded(remainder) != z3::mod(encoded(value), by));
    ASSERT_EQ(solver.check(), z3::unsat) << "seed " << seed;
    with_split_scales += std::ranges::any_of(quotient.terms, [&](const Linear::Term& term) {
      return remainder.scale_of(term.atom) != 0;
    });
  }
  EXPECT_GT(with_split_scales, 50);
}

// Every stride-th element, as a slice of a reshape of a slice.
Tensors::Value strided(const Tensors::Value& x, const Shape& corner, const Shape& count,
                       int64_t stride) {
  const Tensors::Value box = window(x, corner, {count[0] * stride, count[1] * stride});
  const Tensors::Value grid = reshape(box, {count[0], stride, count[1], stride});
  return reshape(window(grid, {0, 0, 0, 0}, {count[0], 1, count[1], 1}), count);
}

TEST(Taps, EvenlySpacedSlicesAreNeverStoredAndOthersAreStillRight) {
  for (uint64_t seed = 0; seed < 150; ++seed) {
    Random random(seed);
    const int64_t stride = random.between(1, 3);
    const int64_t taps = random.between(2, 3);
    const Shape count{random.between(2, 4), random.between(2, 4)};
    const int64_t border = random.between(0, 1);
    const bool is_even = random.percent(70);
    Tensors t;
    const Tensors::Value x = pad(
        t.input({count[0] * stride + taps + 1, count[1] * stride + taps + random.between(1, 3)}),
        {border, border, border, border});
    tensor::Tensors slices;
    for (int64_t n = 0; n < taps * taps; ++n) {
      const int64_t astray = is_even ? 0 : random.between(0, 1);
      slices.push_back(strided(x, {n / taps, n % taps + astray}, count, stride));
    }
    const std::string source = t.output(reduce(stack(slices), Op::Add, {0}));
    for (const std::string& input : {source, print_program(simplify(read_program(source), {}))}) {
      Nest nest = linearize(read_program(input));
      rangeify(nest);
      const std::string text = text_of(nest);
      ASSERT_TRUE(same_meaning(source, text)) << source;
      if (is_even) {
        ASSERT_LE(count_of(text, "store"), 3 + border) << "a pad, a sum and its result\n" << text;
      }
    }
  }
}

}  // namespace
}  // namespace uir
