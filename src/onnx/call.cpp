#include "onnx/call.h"

#include <algorithm>

#include <schema.pb.h>

namespace uir::onnx {
namespace {

using Attribute = proto::Attribute;

const Attribute& attribute(const Call& call, std::string_view name, Attribute::Kind kind) {
  if (!call.given(name)) refuse("the attribute {} is missing", name);
  const Attribute& found = *call.attributes.at(name);
  if (found.kind() != kind) refuse("the attribute {} has the wrong type", name);
  return found;
}

Shape narrow(Elements values) {
  for (const int64_t value : values) {
    if (value != static_cast<int32_t>(value))
      refuse("{} is too large for a size or an axis", value);
  }
  return values;
}

const Tensor& of_dtype(const Call& call, size_t input, DType dtype, std::string_view what) {
  if (call[input].dtype != dtype)
    refuse("input {} must hold {}, but is {}", input + 1, what, type_of(call[input]));
  return call[input];
}

Elements evaluated(const Call& call, size_t input) {
  if (call.constants.depends_on_inputs(call[input])) {
    refuse("input {} decides a shape, but depends on data; --const makes a model's input constant",
           input + 1);
  }
  std::optional<Elements> elements = call.constants.evaluate(call[input], kKnown);
  if (!elements) refuse("input {} takes more than {} elements to work out", input + 1, kKnown);
  return *std::move(elements);
}

}  // namespace

const Value& Call::value(size_t input) const {
  if (!has(input)) refuse("input {} is missing", input + 1);
  return *inputs[input];
}

const Tensor& Call::floats(size_t input) const {
  return of_dtype(*this, input, DType::F32, "floats");
}

const Tensor& Call::indices(size_t input) const {
  return of_dtype(*this, input, DType::I32, "integers");
}

Tensor Call::scalar(size_t input) const { return reshape((*this)[input], {}); }

Tensors Call::all_inputs() const {
  Tensors all{(*this)[0]};
  for (size_t i = 1; i < inputs.size(); ++i) all.push_back((*this)[i]);
  return all;
}

Elements Call::known_wide(size_t input) const {
  indices(input);
  return evaluated(*this, input);
}

Shape Call::known(size_t input) const { return narrow(known_wide(input)); }

int64_t Call::known_integer(size_t input) const {
  scalar(input);
  return known(input)[0];
}

std::vector<float> Call::known_reals(size_t input) const {
  floats(input);
  std::vector<float> values;
  for (const int64_t bits : evaluated(*this, input))
    values.push_back(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  return values;
}

Shape Call::known(size_t input, std::string_view name) const {
  return has(input) ? known(input) : integers(name, Shape());
}

int64_t Call::wide_integer(std::string_view name) const {
  return attribute(*this, name, Attribute::INTEGER).integer();
}

int64_t Call::integer(std::string_view name, std::optional<int64_t> fallback) const {
  return fallback && !given(name) ? *fallback : narrow({wide_integer(name)})[0];
}

bool Call::flag(std::string_view name, bool fallback) const { return integer(name, fallback) != 0; }

float Call::real(std::string_view name, std::optional<float> fallback) const {
  return fallback && !given(name) ? *fallback : attribute(*this, name, Attribute::REAL).real();
}

std::string_view Call::text(std::string_view name) const {
  return attribute(*this, name, Attribute::TEXT).text();
}

std::string_view Call::choice(std::string_view name,
                              std::initializer_list<std::string_view> choices) const {
  if (!given(name)) return *choices.begin();
  if (std::ranges::count(choices, text(name)) == 0)
    refuse("{} cannot be {}", name, shown(text(name)));
  return text(name);
}

Elements Call::wide_integers(std::string_view name) const {
  const auto& values = attribute(*this, name, Attribute::INTEGERS).integers();
  return {values.begin(), values.end()};
}

Shape Call::integers(std::string_view name, const std::optional<Shape>& fallback) const {
  return fallback && !given(name) ? *fallback : narrow(wide_integers(name));
}

Shape Call::integers(std::string_view name, size_t count, int64_t fallback) const {
  Shape values = integers(name, Shape(count, fallback));
  if (values.size() != count) refuse("{} must have {} entries, not {}", name, count, values.size());
  return values;
}

std::vector<float> Call::reals(std::string_view name) const {
  if (!given(name)) return {};
  const auto& values = attribute(*this, name, Attribute::REALS).reals();
  return {values.begin(), values.end()};
}

std::vector<std::string_view> Call::texts(std::string_view name) const {
  const auto& values = attribute(*this, name, Attribute::TEXTS).texts();
  return {values.begin(), values.end()};
}

Value Call::tensor(std::string_view name) const {
  return constants.weight(attribute(*this, name, Attribute::TENSOR).tensor());
}

Values Call::run(std::string_view name, const Values& arguments) const {
  return run_graph(attribute(*this, name, Attribute::GRAPH).graph(), arguments);
}

}  // namespace uir::onnx
