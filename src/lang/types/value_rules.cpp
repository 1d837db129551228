// Typing rules for elementwise ops, stack, index and assert. Nothing converts or broadcasts by
// itself, so most errors here come with the spelling that does it on purpose.
#include <algorithm>

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include "lang/text/print.h"
#include "lang/types/prove_bounds.h"
#include "lang/types/typing.h"

namespace uir {
namespace {

using enum DType;

std::string advice_on_dtypes(const Site& site, size_t a, size_t b) {
  const bool converts_first =
      site[a].dtype == I8 || (site[b].dtype != I8 && site[a].dtype < site[b].dtype);
  return site.advice_to_convert(converts_first ? a : b, site[converts_first ? b : a].dtype);
}

bool expands_to(Dims from, Dims to) {
  const auto grows = [](int64_t a, int64_t b) { return a == b || a == 1; };
  return from.empty() || std::ranges::equal(from, to, grows);
}

std::string advice_on_shapes(const Site& site, size_t a, size_t b) {
  for (const auto& [small, large] : {std::pair(b, a), std::pair(a, b)}) {
    const Dims from = site[small].shape;
    const Dims to = site[large].shape;
    const std::string target = site.spell_list(Op::Expand, list_text(to));
    if (expands_to(from, to)) {
      return fmt::format("nothing broadcasts by itself: use `expand {} {}`", site.name(small),
                         target);
    }
    if (from.size() < to.size() && expands_to(from, to.last(from.size()))) {
      Shape padded(to.size() - from.size(), 1);
      padded.insert(padded.end(), from.begin(), from.end());
      return fmt::format("nothing broadcasts by itself: use `reshape {} {}`, then `expand` to {}",
                         site.name(small), site.spell_list(Op::Reshape, list_text(padded)), target);
    }
  }
  return "";
}

void expect_same_dtype(const Site& site, size_t a, size_t b, std::string_view broken_rule) {
  if (site[a].dtype == site[b].dtype) return;
  const auto is_literal = [&](size_t i) { return site.atoms[i].kind == Atom::Kind::Literal; };
  const bool blame_first = is_literal(a) && (!is_literal(b) || site[a].dtype < site[b].dtype);
  site.refuse_types({blame_first ? a : b, blame_first ? b : a}, broken_rule,
                    site.op == Op::Where ? "arms of one dtype" : "operands of one dtype",
                    advice_on_dtypes(site, a, b));
}

void expect_same_shape(const Site& site, size_t a, size_t b, std::string_view broken_rule) {
  if (same_shape(site[a].shape, site[b].shape)) return;
  const bool blame_first = site[a].is_scalar();
  site.refuse_types({blame_first ? a : b, blame_first ? b : a}, broken_rule,
                    "operands of one shape", advice_on_shapes(site, a, b));
}

void expect_one_shape_in_place(const Site& site) {
  for (size_t i = 1; i < site.operands.size(); ++i) {
    expect_same_shape(site, 0, i, rule::kElementwise);
  }
  if (!site[0].is_scalar()) site.expect_tensor_outside_loops();
}

std::string advice_on_op_and_dtype(const Site& site, DType wanted) {
  const DType found = site[0].dtype;
  if (site.op == Op::Div && found == F32) return "divide floats with `fdiv`";
  if (site.op == Op::Fdiv && found == I32) return "divide integers with `div`";
  if (site.op == Op::CmpEq && found == F32) return "compare floats with `cmplt`, both ways";
  return site.advice_to_convert(0, wanted);
}

NodeId build_where(const Site& site) {
  site.expect_count(3);
  site.expect_values();
  if (site[0].dtype != Bool) {
    site.refuse_types({0}, rule::kElementwise, "a bool selector",
                      fmt::format("test for nonzero with `cast {} dtype=bool`", site.name(0)));
  }
  expect_same_dtype(site, 1, 2, rule::kElementwise);
  expect_one_shape_in_place(site);
  return site.graph().make(Op::Where, site[1].dtype, site[1].shape, site.operands);
}

NodeId build_cast(const Site& site) {
  const bool is_bitcast = site.op == Op::Bitcast;
  expect_elementwise(site);
  const DType dtype = site.dtype();
  if (is_bitcast && dtype == Bool) {
    site.refuse(site.attribute(Key::Dtype)->span, rule::kElementwise,
                "bitcast gives i32 or f32, not bool");
  }
  if (dtype == I8 && site[0].dtype != I32 && site[0].dtype != I8)
    site.refuse_types({0}, rule::kMma, "an i32 to make an i8", site.advice_to_convert(0, I32));
  const bool clamps =
      !is_bitcast && !site.checking.is_classic() && site[0].dtype == F32 && dtype == I32;
  return site.graph().convert(clamps ? Op::ClampedCast : site.op, site.operands[0], dtype);
}

bool is_nest_of_literals(const Graph& graph, NodeId root) {
  absl::flat_hash_set<NodeId> seen;
  for (std::vector<NodeId> pending{root}; !pending.empty();) {
    const Node& node = graph[pending.back()];
    pending.pop_back();
    if (node.op != Op::Const && node.op != Op::Stack) return false;
    for (const NodeId element : node.operands) {
      if (graph[element].op != Op::Const && seen.insert(element).second) pending.push_back(element);
    }
  }
  return true;
}

}  // namespace

void expect_elementwise(const Site& site) {
  const size_t count = info(site.op).arity;
  const DTypes allowed =
      dtypes_taken(site.op, site.checking.is_classic() ? Dialect::Classic : Dialect::Cmu10411);
  site.expect_count(count);
  site.expect_values();
  const auto is_allowed = [&](DType dtype) { return (allowed & only(dtype)) != 0; };
  if (!is_allowed(site[0].dtype) &&
      (count == 1 || !is_allowed(site[1].dtype) || site.op == Op::Div)) {
    std::string wanted;
    for (const DType dtype : kDTypes) {
      if (is_allowed(dtype))
        wanted += fmt::format("{}{}", wanted.empty() ? "" : " or ", spelling(dtype));
    }
    site.refuse_types({0}, rule::kElementwise, wanted,
                      advice_on_op_and_dtype(site, *std::ranges::find_if(kDTypes, is_allowed)));
  }
  if (count == 2) expect_same_dtype(site, 0, 1, rule::kElementwise);
  expect_one_shape_in_place(site);
}

NodeId build_elementwise(const Site& site) {
  if (site.op == Op::Where) return build_where(site);
  if (site.op == Op::Cast || site.op == Op::Bitcast) return build_cast(site);
  expect_elementwise(site);
  const Op op = site.checking.is_classic() ? site.op : meaning_in_10_411(site.op);
  return site.graph().make(op, op == Op::CmpLt ? Bool : site[0].dtype, site[0].shape,
                           site.operands);
}

NodeId build_stack(const Site& site) {
  site.expect_at_least(1, "one or more values");
  site.expect_values();
  for (size_t i = 1; i < site.operands.size(); ++i) {
    expect_same_dtype(site, 0, i, rule::kStackAndIndex);
    expect_same_shape(site, 0, i, rule::kStackAndIndex);
  }
  site.expect_scalars_in_week_one();
  const NodeId stack = site.graph().stack(site.operands);
  site.expect_within_limits(site.graph()[stack].shape);
  return stack;
}

NodeId build_index(const Site& site) {
  site.expect_at_least(2, "a value and one or more indices");
  site.expect_values();
  const Dims shape = site[0].shape;
  const size_t count = site.operands.size() - 1;
  if (count > shape.size()) {
    site.refuse_types({0}, rule::kStackAndIndex,
                      fmt::format("a value of rank {} or more here", count),
                      "each index picks along one axis");
  }
  site.expect_i32_scalars(1, rule::kStackAndIndex, "an index");
  // Classic finds a bad index only when it runs.
  for (size_t axis = 0; axis < count && !site.checking.is_classic(); ++axis) {
    const Interval needed{0, shape[axis] - 1};
    if (is_proved(site, axis + 1, needed)) continue;
    report_unproved(site, axis + 1, needed,
                    fmt::format("the index stays inside axis {} of {}", axis, site.name(0)));
  }
  return site.graph().index(site.operands[0], site.operands.subspan(1));
}

NodeId build_assert(const Site& site) {
  site.expect_count(2);
  site.expect_values();
  if (site[0].dtype == I8)
    site.refuse_types({0}, rule::kMma, "no i8", site.advice_to_convert(0, I32));
  expect_same_dtype(site, 0, 1, rule::kAsserts);
  expect_same_shape(site, 0, 1, rule::kAsserts);
  site.expect_outside_loops("", "store the values in the loop, and assert on a load after it");
  site.expect_scalars_in_week_one();
  if (!site.checking.is_classic() && !is_nest_of_literals(site.graph(), site.operands[1])) {
    site.refuse(site.atoms[1].span, rule::kAsserts,
                "in 10-411, assert compares with a literal or a list of literals",
                "the computed value goes first");
  }
  return site.graph().make(Op::Assert, Void, {}, site.operands);
}

}  // namespace uir
