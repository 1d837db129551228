#include "lang/types/site.h"

#include <algorithm>

#include <fmt/core.h>

#include "ir/limits.h"
#include "lang/text/common_mistakes.h"
#include "lang/text/print.h"
#include "lang/text/words.h"

namespace uir {

std::string Checking::name_of(NodeId id) const {
  if (graph[id].op == Op::Const) return to_text(graph[id].value());
  return "%" + printable(source.name_of(statement_of(id)));
}

void Checking::warn(Diagnostic warning) {
  warning.severity = Severity::Warning;
  if (warnings.size() < kMostDiagnostics) warnings.push_back(std::move(warning));
}

std::string Site::name(size_t i) const { return printable(text_of(atoms[i])); }

std::string Site::type(size_t i) const {
  const Node& node = (*this)[i];
  if (node.op == Op::Store) return "a store";
  if (node.dtype == DType::Void) return fmt::format("an {}", spelling(node.op));
  const std::string type = type_text(node.dtype, node.shape);
  if (node.op == Op::View) return "a view of " + type;
  return is_memory(node.op) ? "memory of " + type : type;
}

std::string Site::spell_list(Op user, std::string_view list) const {
  if (!checking.is_classic()) return std::string(list);
  return fmt::format("{}={}", spelling(list_key(user)), list);
}

std::string Site::advice_to_convert(size_t i, DType wanted) const {
  if (atoms[i].kind == Atom::Kind::Literal && atoms[i].dtype == DType::I32 &&
      wanted == DType::F32) {
    return advice_to_add_a_point(atoms[i].literal().as_i32());
  }
  return fmt::format("nothing converts by itself: use `cast {} dtype={}`", name(i),
                     spelling(wanted));
}

const Atom* Site::attribute(Key key) const {
  return checking.source.attribute(checking.source.statements[id], key);
}

const Atom& Site::required(Key key, std::string_view example) const {
  if (const Atom* atom = attribute(key)) return *atom;
  refuse({}, rule::kAttributes,
         fmt::format("{0} needs {1}=, as in {1}={2}", spelling(op), spelling(key), example));
}

DType Site::dtype() const {
  const Atom& atom = required(Key::Dtype, "i32");
  const std::string_view word = text_of(atom);
  const std::optional<DType> parsed = parse_dtype(word);
  if (!parsed) refuse(atom.span, rule::kAttributes, not_a_dtype(word), advice_on_dtype(word));
  if (parsed == DType::F32 && !checking.source.header.has_loops()) {
    refuse(atom.span, rule::kDialects, "week 1 has no f32", "it arrives with --week=2");
  }
  if (parsed == DType::I8 && !checking.source.header.has_gpu_features())
    refuse(atom.span, rule::kDialects, needs_gpu_week("the dtype i8"));
  if (parsed == DType::I8 && !is_storage(op) && op != Op::Cast)
    refuse(atom.span, rule::kMma, "only buffer, alloc and cast take dtype=i8");
  return *parsed;
}

Shape Site::integers(int64_t least) const {
  const std::string_view key = spelling(list_key(op));
  if (lists.empty()) {
    refuse({}, rule::kAttributes,
           checking.is_classic()
               ? fmt::format("{} needs {}=[...]", spelling(op), key)
               : fmt::format("{} needs a list, its {}, as its last operand", spelling(op), key));
  }
  Shape values;
  for (const Scalar value : lists.front().values) {
    if (value.dtype != DType::I32 || value.as_i32() < least) {
      refuse(lists.front().span_of(values.size()), rule::kAttributes,
             fmt::format("the {} must hold integers of at least {}, not {}", key, least,
                         to_text(value)));
    }
    values.push_back(value.as_i32());
  }
  return values;
}

Diagnostic Site::error(Span span, std::string_view broken_rule, std::string message,
                       std::string help) const {
  return {id, broken_rule, std::move(message), std::move(help), {}, span};
}

void Site::refuse(Span span, std::string_view broken_rule, std::string message,
                  std::string help) const {
  throw Refusal(error(span, broken_rule, std::move(message), std::move(help)));
}

void Site::refuse_types(std::initializer_list<size_t> shown, std::string_view broken_rule,
                        std::string_view wanted, std::string help) const {
  Diagnostic found = error(atoms[*shown.begin()].span, broken_rule, "", std::move(help));
  std::vector<size_t> in_order(shown);
  std::ranges::sort(in_order);
  std::string facts;
  for (const size_t i : in_order) {
    if (!facts.empty() && name(i) == name(in_order.front())) continue;
    facts += fmt::format("{}{} is {}", facts.empty() ? "" : " and ", name(i), type(i));
    if (atoms[i].kind == Atom::Kind::Name) found.notes.push_back({atoms[i].value, type(i)});
  }
  found.message = fmt::format("{} takes {}, but {}", spelling(op), wanted, facts);
  throw Refusal(std::move(found));
}

void Site::expect_count(size_t count) const {
  if (operands.size() == count) return;
  const bool has_extra = operands.size() > count;
  const bool lacks_key = has_extra && list_key(op) != Key::None && lists.empty();
  refuse(has_extra ? Span{atoms[count].span.begin, atoms.back().span.end} : Span(), rule::kOps,
         fmt::format("{} takes {}{}, not {}", spelling(op), counted(count, "operand"),
                     lists.empty() ? "" : " before its list", operands.size()),
         lacks_key ? fmt::format("its list is written `{}`", spell_list(op, "[...]")) : "");
}

void Site::expect_at_least(size_t count, std::string_view wanted) const {
  if (operands.size() >= count) return;
  refuse({}, rule::kOps,
         fmt::format("{} takes {}, but has {}", spelling(op), wanted,
                     counted(operands.size(), "operand")));
}

void Site::expect_values(size_t first) const {
  for (size_t i = first; i < operands.size(); ++i) {
    if (is_memory((*this)[i].op)) {
      refuse_types({i}, rule::kMemory, "a value here",
                   fmt::format("read the memory first, with `load {}`", name(i)));
    }
    if ((*this)[i].dtype == DType::Void) {
      refuse_types({i}, rule::kMemory, "a value here",
                   is_effect((*this)[i].op) ? "to see what it wrote, load from an `after`" : "");
    }
  }
}

void Site::expect_i32_scalars(size_t first, std::string_view broken_rule,
                              std::string_view what) const {
  for (size_t i = first; i < operands.size(); ++i) {
    if ((*this)[i].dtype != DType::I32 || !(*this)[i].is_scalar()) {
      refuse_types({i}, broken_rule, fmt::format("an i32 scalar as {}", what));
    }
  }
}

void Site::expect_outside_loops(std::string_view what, std::string_view help) const {
  for (size_t i = 0; i < operands.size(); ++i) {
    if (checking.open.is_outside(operands[i])) continue;
    const NodeId range = checking.open.of(operands[i]).back();
    const std::string subject = what.empty() ? std::string(spelling(op)) : std::string(what);
    Diagnostic found = error(
        atoms[i].span, rule::kLoops,
        fmt::format("{} cannot be inside a loop, but {} {}", subject, name(i),
                    range == operands[i] ? "is a counter"
                                         : "depends on the counter " + checking.name_of(range)),
        std::string(help));
    found.notes.push_back(checking.note(range, "the loop"));
    throw Refusal(std::move(found));
  }
}

void Site::expect_tensor_outside_loops() const {
  expect_outside_loops(
      is_elementwise(op) || info(op).op_class == OpClass::Sugar ? "arithmetic on tensors" : "",
      "tensor ops make their own loops: use one outside yours, and `index` its result inside");
}

void Site::expect_scalars_in_week_one() const {
  for (size_t i = 0; i < operands.size() && !checking.source.header.has_loops(); ++i) {
    if ((*this)[i].is_scalar()) continue;
    refuse_types({i}, rule::kDialects, "only scalars in week 1", "shapes arrive with --week=2");
  }
}

void Site::expect_within_limits(Dims shape) const {
  if (shape.size() > limits::kRank) {
    refuse({}, rule::kLimits,
           fmt::format("a rank of {} is past the limit of {}", shape.size(), limits::kRank));
  }
  if (!shape.empty() && std::ranges::max(shape) > limits::kStoredElements) {
    refuse({}, rule::kLimits,
           fmt::format("the shape {} has an axis longer than the limit of {}", list_text(shape),
                       limits::kStoredElements));
  }
  if (element_count(shape) > limits::kElements) {
    refuse({}, rule::kLimits,
           fmt::format("the shape {} has more elements than the limit of {}", list_text(shape),
                       limits::kElements));
  }
}

std::string counted(size_t count, std::string_view one, std::string_view many) {
  if (count == 1) return fmt::format("1 {}", one);
  return many.empty() ? fmt::format("{} {}s", count, one) : fmt::format("{} {}", count, many);
}

std::string advice_to_add_a_point(int32_t literal) {
  return fmt::format("write {0}.0: {0} is an i32", literal);
}

std::string interval_text(Interval interval) {
  if (interval == Interval::all()) return "any i32";
  return fmt::format("[{}, {}]", interval.lo, interval.hi);
}

}  // namespace uir
