// Typing rules for param and call. A body is any value, and its params are those that it reaches.
#include <fmt/core.h>

#include "lang/text/print.h"
#include "lang/text/words.h"
#include "lang/types/prove_bounds.h"
#include "lang/types/typing.h"

namespace uir {
namespace {

Shape param_shape(const Site& site) {
  const bool is_classic = site.checking.is_classic();
  if (is_classic && site.lists.empty()) return {};
  Shape shape = site.integers(1);
  const Span span = site.lists.front().span;
  if (shape.size() > 1) site.refuse(span, rule::kCalls, "a param is a scalar or a vector");
  if (is_classic && shape.empty()) site.refuse(span, rule::kCalls, "a scalar param has no shape=");
  if (!shape.empty() && !site.checking.source.header.has_loops()) {
    site.refuse(span, rule::kDialects, "a param is a scalar in week 1, with the shape []",
                "vectors arrive with --week=2");
  }
  return shape;
}

uint32_t classic_slot(const Site& site) {
  site.expect_count(1);
  if (site.atoms[0].kind != Atom::Kind::Literal) {
    site.refuse(site.atoms[0].span, rule::kCalls, "a param's slot is written in digits");
  }
  return site.atoms[0].value;
}

uint32_t slot_attribute(const Site& site) {
  const Atom& atom = site.required(Key::Slot, "0");
  const std::string_view word = site.text_of(atom);
  if (!is_digits(word)) site.refuse(atom.span, rule::kCalls, "a param's slot is written in digits");
  const ParsedLiteral slot = parse_literal(word, Dialect::Cmu10411);
  if (slot.status != ParsedLiteral::Status::Fine) {
    site.refuse(atom.span, rule::kLimits,
                fmt::format("a param's slot is past the limit of {}", INT32_MAX));
  }
  return slot.value.bits;
}

std::vector<NodeId> param_limits(const Site& site, DType dtype) {
  if (site.lists.size() < 2) return {};
  const auto& [span, values, elements] = site.lists[1];
  if (dtype == DType::F32) site.refuse(span, rule::kCalls, "an f32 param cannot have limits");
  if (values.size() != 2 || values[0].dtype != dtype || values[1].dtype != dtype) {
    site.refuse(
        span, rule::kCalls,
        fmt::format("this param's limits are two {} literals, [low high]", spelling(dtype)));
  }
  if (values[0].as_i32() > values[1].as_i32()) {
    site.refuse(span, rule::kCalls, "a param's low limit is above its high limit");
  }
  return {site.graph().constant(values[0]), site.graph().constant(values[1])};
}

std::string param_type(const Checking& checking, NodeId id) {
  const Node& param = checking.graph[id];
  const std::string type = type_text(param.dtype, param.shape);
  if (param.operands.empty()) return type;
  return fmt::format("{} in [{}, {}]", type, checking.name_of(param.operands[0]),
                     checking.name_of(param.operands[1]));
}

void expect_no_clash(const Site& site, NodeId root, std::string_view where) {
  const Checking& checking = site.checking;
  const auto clash = site.checking.params.clash(root);
  if (!clash) return;
  const auto [first, second] = *clash;
  Diagnostic error = site.error(
      {}, rule::kCalls,
      fmt::format("{} uses slot {} both as {} and as {}", where, site.graph()[first].attribute,
                  param_type(checking, first), param_type(checking, second)),
      "give one of the params another slot");
  for (const NodeId id : {first, second}) {
    error.notes.push_back(checking.note(id, param_type(checking, id)));
  }
  throw Refusal(std::move(error));
}

void expect_pure_body(const Site& site) {
  const NodeId storage = site.checking.params.storage_under(site.operands[0]);
  if (storage == kNoNode) return;
  Diagnostic error = site.error(site.atoms[0].span, rule::kCalls,
                                fmt::format("a call's body cannot use memory, but {} depends on {}",
                                            site.name(0), site.checking.name_of(storage)),
                                "load the value outside, and pass it as an argument");
  error.notes.push_back(site.checking.note(storage, "the memory"));
  throw Refusal(std::move(error));
}

void expect_argument_for(const Site& site, NodeId id) {
  const Node& param = site.graph()[id];
  const size_t slot = param.attribute;
  const size_t given = site.operands.size() - 1;
  const auto refuse = [&](Span span, const std::string& why) {
    Diagnostic error =
        site.error(span, rule::kCalls,
                   fmt::format("the body {} takes {} in slot {}, but {}", site.name(0),
                               type_text(param.dtype, param.shape), slot, why));
    error.notes.push_back(site.checking.note(id, "the param"));
    throw Refusal(std::move(error));
  };
  if (slot >= given) refuse({}, "the call has " + counted(given, "argument"));
  const size_t at = slot + 1;
  if (site[at].dtype != param.dtype || !same_shape(site[at].shape, param.shape)) {
    refuse(site.atoms[at].span, fmt::format("{} is {}", site.name(at), site.type(at)));
  }
  if (param.operands.empty()) return;
  const Interval limits = site.checking.intervals.of(id);
  if (is_proved(site, at, limits)) return;
  report_unproved(site, at, limits,
                  fmt::format("the argument keeps to the limits of {}", site.checking.name_of(id)));
}

}  // namespace

NodeId build_param(const Site& site) {
  if (site.checking.is_classic()) {
    const uint32_t slot = classic_slot(site);
    const DType dtype = site.dtype();
    return site.graph().make(Op::Param, dtype, param_shape(site), {}, slot);
  }
  if (!site.operands.empty() || site.lists.empty() || site.lists.size() > 2) {
    site.refuse({}, rule::kCalls,
                "a param has the form `param SHAPE [LIMITS] slot=K dtype=T addrspace=ALU`",
                "the shape of a scalar is []");
  }
  const Shape shape = param_shape(site);
  const uint32_t slot = slot_attribute(site);
  const DType dtype = site.dtype();
  const Atom& space = site.required(Key::Addrspace, "ALU");
  if (site.text_of(space) != "ALU")
    site.refuse(space.span, rule::kCalls, "the only addrspace is ALU");
  return site.graph().make(Op::Param, dtype, shape, param_limits(site, dtype), slot);
}

NodeId build_call(const Site& site) {
  site.expect_at_least(1, "a body, and then its arguments");
  site.expect_values();
  site.expect_outside_loops("", "write the body's ops out in the loop");
  site.expect_scalars_in_week_one();
  expect_pure_body(site);
  expect_no_clash(site, site.operands[0], "the body");
  for (const NodeId param : site.checking.params.of(site.operands[0])) {
    expect_argument_for(site, param);
  }
  return site.graph().make(Op::Call, site[0].dtype, site[0].shape, site.operands);
}

void expect_consistent_params(const Site& site, NodeId result) {
  if (site.checking.is_classic()) expect_no_clash(site, result, "this expression");
}

}  // namespace uir
