// Typing rules for memory and loops: those that one statement can settle. The rules that relate
// several are in check/.
#include <fmt/core.h>

#include "lang/text/common_mistakes.h"
#include "lang/text/print.h"
#include "lang/text/words.h"
#include "lang/types/prove_bounds.h"
#include "lang/types/typing.h"

namespace uir {
namespace {

int64_t storage_size(const Site& site) {
  site.expect_count(1);
  const std::optional<int64_t> size = site.graph().integer_value(site.operands[0]);
  const bool is_spelled_out = site.atoms[0].kind == Atom::Kind::Literal;
  if (!size || *size < 1 || (site.checking.is_classic() && !is_spelled_out)) {
    site.refuse(site.atoms[0].span, rule::kBuffers,
                fmt::format("the size of {} is an integer literal of at least 1",
                            site.op == Op::Alloc ? "an alloc" : "a buffer"),
                site.atoms[0].kind == Atom::Kind::List
                    ? "memory is flat: give the number of elements, and `reshape` a load of it"
                    : "");
  }
  return *size;
}

// A fault in the contents leaves the buffer's type good, so these record it and go on.
std::vector<uint32_t> initial_data(const Site& site, DType dtype, int64_t size) {
  if (site.lists.empty()) return {};
  const auto& [span, values, elements] = site.lists.front();
  Diagnostics& errors = site.checking.errors;
  if (std::ssize(values) != size) {
    errors.push_back(site.error(span, rule::kBuffers,
                                fmt::format("the buffer has {}, but its data has {}",
                                            counted(size, "element"), values.size())));
    return {};
  }
  std::vector<uint32_t> bits;
  bits.reserve(values.size());
  for (const Scalar value : values) {
    const bool is_byte = value.dtype == DType::I32 && kAnyI8.contains(value.as_i32());
    if (dtype == DType::I8 && !is_byte) {
      errors.push_back(
          site.error(site.lists.front().span_of(bits.size()), rule::kMma,
                     fmt::format("the data of an i8 buffer is integers from -128 to 127, not {}",
                                 to_text(value))));
      return {};
    }
    if (dtype != DType::I8 && value.dtype != dtype) {
      const bool wants_point = dtype == DType::F32 && value.dtype == DType::I32;
      errors.push_back(site.error(
          site.lists.front().span_of(bits.size()), rule::kBuffers,
          fmt::format("the buffer holds {}, but element {} of its data, {}, is {}", spelling(dtype),
                      bits.size(), to_text(value), spelling(value.dtype)),
          wants_point ? advice_to_add_a_point(value.as_i32()) : ""));
      return {};
    }
    bits.push_back(value.bits);
  }
  return bits;
}

void name_data_file(const Site& site, BufferInfo& buffer) {
  const Atom* url = site.attribute(Key::Url);
  const Atom* digest = site.attribute(Key::Sha256);
  if (url == nullptr && digest == nullptr) return;
  if (url == nullptr || digest == nullptr) {
    site.checking.errors.push_back(
        site.error({}, rule::kDataFiles, "url= and sha256= come as a pair"));
  } else if (!site.lists.empty()) {
    site.checking.errors.push_back(site.error(url->span, rule::kDataFiles,
                                              "a buffer has its own data or a url, but not both"));
  } else {
    buffer.url = site.text_of(*url);
    buffer.sha256 = site.text_of(*digest);
  }
}

void expect_memory_first(const Site& site) {
  if (!is_memory(site[0].op)) site.refuse_types({0}, rule::kMemory, "memory first");
}

std::string advice_on_store(const Site& site) {
  const Node& target = site[0];
  const Node& value = site[1];
  if (target.dtype != value.dtype) return site.advice_to_convert(1, target.dtype);
  if (value.is_scalar()) {
    return fmt::format("to write one element, store into `shrink {} OFFSET {}`", site.name(0),
                       site.spell_list(Op::View, "[]"));
  }
  if (value.size() != target.size()) return "";
  return fmt::format("memory is flat: store `reshape {} {}`", site.name(1),
                     site.spell_list(Op::Reshape, list_text(target.shape)));
}

Axis axis_of(const Site& site) {
  const Atom* atom = site.attribute(Key::Axis);
  if (atom == nullptr) return Axis::Loop;
  const std::string_view word = site.text_of(*atom);
  const bool has_gpu_axes = site.checking.source.header.has_gpu_features();
  for (const Axis axis : kAxes) {
    if (word != spelling(axis)) continue;
    if (has_gpu_axes || !is_gpu_axis(axis)) return axis;
    site.refuse(atom->span, rule::kDialects, needs_gpu_week(fmt::format("axis={}", word)));
  }
  site.refuse(atom->span, rule::kLoops,
              fmt::format("the axes are loop, upcast{}, not `{}`",
                          has_gpu_axes ? ", thread, global, local, warp and device" : " and thread",
                          printable(word)));
}

}  // namespace

NodeId build_storage(const Site& site) {
  const int64_t size = storage_size(site);
  const DType dtype = site.dtype();
  if (site.op == Op::Alloc) return site.graph().alloc(dtype, size);

  const Atom& slot = site.required(Key::Slot, "0");
  if (!is_digits(site.text_of(slot))) {
    site.refuse(slot.span, rule::kBuffers, "a buffer's slot is written in digits");
  }
  BufferInfo buffer{std::string(without_leading_zeros(site.text_of(slot))),
                    initial_data(site, dtype, size)};
  name_data_file(site, buffer);
  const auto& marks = site.checking.source.marks;
  if (marks.contains(site.id)) buffer.marks = marks.at(site.id);
  return site.graph().buffer(dtype, size, std::move(buffer));
}

NodeId build_view(const Site& site) {
  site.expect_count(2);
  site.expect_values(1);
  site.expect_i32_scalars(1, rule::kMemory, "the offset");
  const Shape shape = site.integers(1);
  const Span span = site.lists.front().span;
  if (shape.size() > 1) {
    site.refuse(span, rule::kMemory, "a view's shape is [] for one element, or [k] for k of them",
                "memory is flat: `reshape` a load of it");
  }
  const int64_t length = element_count(shape);
  const Interval needed{0, site[0].size() - length};
  if (needed.hi < 0) {
    site.refuse(span, rule::kBounds,
                fmt::format("a view of {} elements does not fit in {}, which has {}", length,
                            site.name(0), site[0].size()));
  }
  if (!is_proved(site, 1, needed)) {
    report_unproved(site, 1, needed,
                    fmt::format("a view of {} stays inside the {} of {}", length,
                                counted(site[0].size(), "element"), site.name(0)));
  }
  return site.graph().view(site.operands[0], site.operands[1], shape);
}

NodeId build_load(const Site& site) {
  site.expect_count(1);
  if (!is_memory(site[0].op)) site.refuse_types({0}, rule::kMemory, "memory");
  return site.graph().make(Op::Load, site[0].dtype, site[0].shape, site.operands);
}

NodeId build_store(const Site& site) {
  site.expect_count(2);
  expect_memory_first(site);
  site.expect_values(1);
  if (site[0].dtype != site[1].dtype || !same_shape(site[0].shape, site[1].shape)) {
    site.refuse_types({1, 0}, rule::kMemory, "a value of exactly its memory's type",
                      advice_on_store(site));
  }
  return site.graph().make(Op::Store, DType::Void, {}, site.operands);
}

NodeId build_after(const Site& site) {
  site.expect_count(2);
  expect_memory_first(site);
  if (site[0].op == Op::View) {
    site.refuse_types({0}, rule::kVersions, "a whole buffer, alloc or after",
                      "name the version that the view is of");
  }
  if (!is_effect(site[1].op)) site.refuse_types({1}, rule::kVersions, "a store or an end second");
  return site.graph().make(Op::After, site[0].dtype, site[0].shape, site.operands);
}

NodeId build_range(const Site& site) {
  site.expect_count(1);
  site.expect_values();
  site.expect_i32_scalars(0, rule::kLoops, "its trip count");
  site.expect_outside_loops("a trip count",
                            "run to the largest count, and mask the work with `where`");
  const Axis axis = axis_of(site);
  const int64_t trips = site.graph().integer_value(site.operands[0]).value_or(0);
  const int64_t most = info(axis).most_trips;
  if (most != 0 && (trips < 1 || trips > most)) {
    const bool is_upcast = axis == Axis::Upcast;
    site.checking.errors.push_back(
        site.error(site.atoms[0].span, is_upcast ? rule::kLoops : rule::kGpuAxes,
                   fmt::format("{} {} range's trip count is a constant from 1 to {}",
                               is_upcast ? "an" : "a", spelling(axis), most),
                   is_upcast && trips > 0 ? "nest two ranges for a wider row" : ""));
  }
  return site.graph().range(site.operands[0], axis);
}

NodeId build_end(const Site& site) {
  site.expect_at_least(2, "one or more effects, and then a range");
  const size_t last = site.operands.size() - 1;
  if (site[last].op != Op::Range) site.refuse_types({last}, rule::kLoops, "a range last");
  bool uses_counter = false;
  for (size_t i = 0; i < last; ++i) {
    if (!is_effect(site[i].op)) site.refuse_types({i}, rule::kLoops, "stores and ends to repeat");
    uses_counter = uses_counter || site.checking.open.has(site.operands[i], site.operands[last]);
  }
  if (!uses_counter) {
    site.refuse(site.atoms[last].span, rule::kLoops,
                fmt::format("none of the effects depends on the counter {}", site.name(last)),
                "a loop holds what uses its counter, in an offset or in a value");
  }
  return site.graph().make(Op::End, DType::Void, {}, site.operands);
}

}  // namespace uir
