#include <array>
#include <cmath>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "dev/equiv/rule_trials.h"
#include "dev/prove/encoder.h"
#include "dev/prove/prove_programs.h"
#include "dev/prove/prove_rule.h"
#include "ir/evaluate.h"
#include "lang/check/check.h"
#include "lang/text/print.h"
#include "loops/simplify/rule_set.h"

namespace uir {
namespace {

using testing::HasSubstr;
using Kind = RuleVerdict::Kind;

std::vector<Scalar> edges_of(DType dtype) {
  std::vector<Scalar> edges;
  if (dtype == DType::Bool) return {Scalar::of(false), Scalar::of(true)};
  if (dtype == DType::I32) {
    for (int32_t x : {0, -1, 2, -7, 33, INT32_MAX, INT32_MIN}) edges.push_back(Scalar::of(x));
  } else {
    for (float x : {0.0F, -0.0F, -2.7F, 1e-45F, 0x1p31F, -0x1p31F, INFINITY, NAN})
      edges.push_back(Scalar::of(x));
  }
  return edges;
}

// A proof is only as good as this: the solver's ops are the language's.
void expect_same_as_folder(Theory theory, Op op, DType operand, DType result) {
  z3::context context;
  Encoder encoder(context, theory);
  z3::expr_vector faults(context);
  const std::vector<Scalar> edges = edges_of(operand);
  for (Scalar a : edges) {
    for (Scalar b : std::span(edges).first(info(op).arity == 1 ? 1 : edges.size())) {
      std::vector operands{encoder.constant(a), encoder.constant(b)};
      if (info(op).arity == 1) operands.pop_back();
      const z3::expr value = encoder.apply(op, result, operands);
      const z3::expr fails = encoder.take_failure();
      const std::optional<Scalar> expected = evaluate(op, result, a, b);
      faults.push_back(expected ? fails || !same_bits(value, encoder.constant(*expected)) : !fails);
    }
  }
  EXPECT_EQ(encoder.solve(z3::mk_or(faults), 1), z3::unsat)
      << spelling(op) << " " << spelling(operand);
  EXPECT_EQ(encoder.solve(context.bool_val(true), 1), z3::sat) << "its assumptions contradict";
}

TEST(Encoder, AgreesWithTheConstantFolder) {
  using enum Op;
  using enum DType;
  for (Theory theory : {Theory::Bits, Theory::Integers}) {
    for (Op op : {Add, Mul, Max, Div, Mod, Shl, FloorDiv, FloorMod, MaskedShl}) {
      expect_same_as_folder(theory, op, I32, I32);
    }
    expect_same_as_folder(theory, CmpLt, I32, Bool);
    expect_same_as_folder(theory, Cast, I32, Bool);
    expect_same_as_folder(theory, Cast, Bool, I32);
  }
  for (Op op : {Xor, Bitcast}) expect_same_as_folder(Theory::Bits, op, I32, I32);
  for (Op op : {Add, Mul, Max, Xor, CmpLt}) expect_same_as_folder(Theory::Bits, op, Bool, Bool);
  for (Op op : {Add, Mul, Max, Recip}) expect_same_as_folder(Theory::Bits, op, F32, F32);
  for (Op op : {CmpLt, Cast}) expect_same_as_folder(Theory::Bits, op, F32, Bool);
  for (Op op : {Cast, ClampedCast, Bitcast}) expect_same_as_folder(Theory::Bits, op, F32, I32);
  for (Op op : {Cast, Bitcast}) expect_same_as_folder(Theory::Bits, op, I32, F32);
}

RuleVerdict verdict_on(const std::string& rule, double effort = 1) {
  return prove_rule(read_rules(rule, "test.rules").front(), effort);
}

TEST(ProveRule, FindsWhatSamplingMisses) {
  for (const char* rule : {
           "r: (cast:bool (xor x 123456789)) => true",
           "r: (cast:bool (add (div x 1000) -123456)) => true",
           "r: (cmplt (mod x y) 1234567) => true if 0 < y < 1234569, x < 1234568",
           "r: (cast:bool (add x 1234.5)) => true",
       }) {
    EXPECT_EQ(verdict_on(rule).kind, Kind::Wrong) << rule;
  }
}

TEST(ProveRule, TakesRuntimeErrorsIntoAccount) {
  EXPECT_EQ(verdict_on("r [classic]: (div x x) => 1").kind, Kind::Proved);
  EXPECT_THAT(verdict_on("r: (div x x) => 1").detail, HasSubstr("in 10-411, x = 0"));
  EXPECT_THAT(verdict_on("r [classic]: (mul x 0) => (mod 0 x)").detail, HasSubstr("runtime error"));
}

TEST(ProveRule, NeverCallsANarrowCheckAProof) {
  EXPECT_EQ(verdict_on("r [unproved]: (add x 0) => x").kind, Kind::Checked);
  EXPECT_EQ(verdict_on("r [unproved]: (add x 0) => x if x > 1000").kind, Kind::Undecided);
  EXPECT_EQ(verdict_on("r: (mod (mod x #c) #d) => (mod x d) if c != 0, c % d == 0", 1e-4).kind,
            Kind::Undecided);
  // Right, but the solver knows nothing of sqrt.
  EXPECT_EQ(verdict_on("r: (cmplt (sqrt x) -1.0) => false").kind, Kind::Undecided);
}

TEST(ProveRule, TheNarrowCheckWraps) {
  const Rule rule = read_rules("r: (cmplt x (add x 1)) => true", "").front();
  EXPECT_THAT(
      check_rule_narrowly({rule, Dialect::Classic, {DType::I32}}).counterexample.value_or(""),
      HasSubstr("x = 127"));
}

std::string proof_of(const std::string& common, const std::string& first,
                     const std::string& second) {
  const Program a = read_program(common + first);
  const Program b = read_program(common + second);
  Comparer comparer(a, b, {.trials = 20});
  EXPECT_FALSE(comparer.compare().difference) << "the trials should not find this";
  const ProgramProof proof = prove_programs(comparer);
  return proof.difference ? proof.difference->text : proof.obstacle;
}

TEST(ProvePrograms, CoversTensors) {
  const std::string matrix = "%v = param 0 dtype=i32 shape=[6]\n%m = reshape %v shape=[2 3]\n";
  EXPECT_EQ(
      proof_of(
          matrix, "%out = reduce %v op=add",
          "%t = permute %m order=[1 0]\n%p = pad %t pads=[1 0 0 2]\n%out = reduce %p op=add pop=2"),
      "");
  EXPECT_EQ(
      proof_of(matrix + "%i = param 1 dtype=bool\n%k = cast %i dtype=i32\n", "%out = index %m %k 2",
               "%w = shrink %m 0 2 shape=[2 1]\n%e = expand %w shape=[2 5]\n%out = index %e %k 4"),
      "");
}

TEST(ProvePrograms, FindsTheOneCellThatDiffers) {
  const std::string common = R"(
    %m = buffer 300 dtype=i32 slot=0
    %head = shrink %m 0 shape=[]
    %x = load %head
    %z = mul %x 3
    %rare = xor %z 1234567
    %usual = cast %rare dtype=bool
    %k = where %usual 1 2
  )";
  const std::string store = "%put = store %cell 7\n%m1 = after %m %put";
  EXPECT_THAT(proof_of(common, "%cell = shrink %m %k shape=[]\n" + store,
                       "%cell = shrink %m 1 shape=[]\n" + store),
              HasSubstr("%m[1] is"));
}

TEST(ProvePrograms, SaysWhenItCannotDecide) {
  EXPECT_THAT(proof_of("%x = param 0 dtype=f32\n", "%r = sqrt %x\n%out = cmplt %r -1.0",
                       "%out = cmplt %x %x"),
              HasSubstr("depends on the values of exp2"));
}

}  // namespace
}  // namespace uir
