// Typing rules for the ops that rearrange or fold a whole value.
#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "lang/text/print.h"
#include "lang/text/words.h"
#include "lang/types/prove_bounds.h"
#include "lang/types/typing.h"

namespace uir {
namespace {

// "OP cannot make SHAPE of X, which is TYPE: WHY"
[[noreturn]] void refuse_list(const Site& site, std::string_view attempt, std::string_view why,
                              std::string help = "") {
  Diagnostic error = site.error(site.lists.front().span, rule::kMovement,
                                fmt::format("cannot {} {}, which is {}, {}: {}", spelling(site.op),
                                            site.name(0), site.type(0), attempt, why),
                                std::move(help));
  if (site.atoms[0].kind == Atom::Kind::Name) {
    error.notes.push_back({site.atoms[0].value, site.type(0)});
  }
  throw Refusal(std::move(error));
}

std::string shown(Dims list) { return printable(list_text(list)); }

NodeId build_expand(const Site& site) {
  const Dims from = site[0].shape;
  const Shape to = site.integers(1);
  site.expect_within_limits(to);
  if (to.empty()) refuse_list(site, "to []", "the result must have an axis");
  if (!from.empty() && from.size() != to.size()) {
    refuse_list(site, "to " + shown(to), "only a scalar gains axes",
                from.size() < to.size() ? "first `reshape` it, to add axes of size 1" : "");
  }
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis] == to[axis] || from[axis] == 1) continue;
    refuse_list(site, "to " + shown(to),
                fmt::format("axis {} has size {}, and only size 1 can grow", axis, from[axis]));
  }
  return site.graph().expand(site.operands[0], to);
}

NodeId build_reshape(const Site& site) {
  const Shape to = site.integers(1);
  site.expect_within_limits(to);
  if (element_count(to) != site[0].size()) {
    refuse_list(
        site, "to " + shown(to),
        fmt::format("that has {}, not {}", counted(element_count(to), "element"), site[0].size()));
  }
  return site.graph().reshape(site.operands[0], to);
}

NodeId build_permute(const Site& site) {
  const Shape order = site.integers(0);
  Shape axes(site[0].shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  if (!std::ranges::is_permutation(order, axes)) {
    refuse_list(site, "by " + shown(order),
                fmt::format("the order must hold each of {} once", list_text(axes)));
  }
  return site.graph().permute(site.operands[0], order);
}

NodeId build_pad(const Site& site) {
  const Shape pads = site.integers(0);
  const size_t rank = site[0].shape.size();
  if (pads.size() != 2 * rank) {
    refuse_list(site, "by " + shown(pads),
                fmt::format("it takes {} numbers, before and after for each axis", 2 * rank));
  }
  const NodeId padded = site.graph().pad(site.operands[0], pads);
  site.expect_within_limits(site.graph()[padded].shape);
  return padded;
}

Op fold_of(const Site& site) {
  const Atom& atom = site.required(Key::Op, "add");
  const std::string_view word = site.text_of(atom);
  for (const Op fold : {Op::Add, Op::Mul, Op::Max}) {
    if (word == spelling(fold)) return fold;
  }
  const char* help = "";
  if (word == "sum") help = "did you mean op=add?";
  if (word == "prod") help = "did you mean op=mul?";
  if (word == "min") help = "take the `neg` of the max of the `neg`";
  site.refuse(atom.span, rule::kReduce,
              fmt::format("reduce folds with add, mul or max, not `{}`", printable(word)), help);
}

size_t popped_axes(const Site& site) {
  const size_t rank = site[0].shape.size();
  if (rank == 0) site.refuse_types({0}, rule::kReduce, "a value with at least one axis");
  const Atom* atom = site.attribute(Key::Pop);
  if (atom == nullptr) return 1;
  const std::string_view word = site.text_of(*atom);
  for (size_t count = 1; count <= rank && is_digits(word); ++count) {
    if (without_leading_zeros(word) == std::to_string(count)) return count;
  }
  site.refuse(
      atom->span, rule::kReduce,
      fmt::format("pop= counts the leading axes to fold, so for {}, which is {}, it is from "
                  "1 to {}",
                  site.name(0), site.type(0), rank));
}

}  // namespace

NodeId build_movement(const Site& site) {
  site.expect_count(1);
  site.expect_values();
  site.expect_tensor_outside_loops();
  switch (site.op) {
    case Op::Expand: return build_expand(site);
    case Op::Reshape: return build_reshape(site);
    case Op::Permute: return build_permute(site);
    case Op::Pad: return build_pad(site);
    default: return site.graph().apply(Op::Stage, {site.operands[0]});  // build_node sends no other
  }
}

NodeId build_window(const Site& site) {
  site.expect_values();
  const Dims from = site[0].shape;
  const Shape to = site.integers(1);
  if (site.operands.size() != from.size() + 1) {
    site.refuse_types(
        {0}, rule::kMovement, "one offset for each axis",
        fmt::format("give {}, not {}", counted(from.size(), "offset"), site.operands.size() - 1));
  }
  if (to.size() != from.size()) {
    refuse_list(site, "to " + shown(to), "a window keeps the rank", "`index` drops leading axes");
  }
  site.expect_i32_scalars(1, rule::kMovement, "an offset");
  if (!site.checking.is_classic() && !from.empty()) {
    site.expect_outside_loops("in 10-411, a window", "pick single elements with `index`");
  }
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (to[axis] > from[axis]) {
      refuse_list(site, "to " + shown(to), fmt::format("axis {} is too short", axis));
    }
    const Interval needed{0, from[axis] - to[axis]};
    if (is_proved(site, axis + 1, needed)) continue;
    report_unproved(site, axis + 1, needed,
                    fmt::format("a window of {} stays inside the {} of axis {}", to[axis],
                                counted(from[axis], "element"), axis));
  }
  return site.graph().window(site.operands[0], site.operands.subspan(1), to);
}

NodeId build_reduce(const Site& site) {
  site.expect_count(1);
  site.expect_values();
  if ((only(site[0].dtype) & kNumbers) == 0) {
    site.refuse_types({0}, rule::kReduce, "i32 or f32", site.advice_to_convert(0, DType::I32));
  }
  const Op fold = fold_of(site);
  const size_t popped = popped_axes(site);
  site.expect_tensor_outside_loops();
  return site.graph().reduce(site.operands[0], fold, popped);
}

}  // namespace uir
