// Casts, and linear quantization. The walker wraps every narrow integer to its type.
#include <cmath>

#include "onnx/ops/common.h"

namespace uir::onnx {
namespace {

using enum DType;

// The nearest value of a 16-bit float type, as an f32.
Tensor rounded_to(const Tensor& x, const ElementType& type) {
  const int bias = type.exponent_bias();
  const Tensor exponent = at_least(bitcast(magnitude(x), I32) / (1 << 23) - 127, 1 - bias);
  // The spacing of the type there, in two factors, since it may be subnormal itself.
  const Tensor half = (at_most(exponent, 127) - type.fraction_bits) / 2;
  const Tensor rest = at_most(exponent, 127) - type.fraction_bits - half;
  const Tensor steps = round(x * two_to_the(-half) * two_to_the(-rest));
  const Tensor nearest = steps * two_to_the(half) * two_to_the(rest);
  const double greatest = std::ldexp(2 - std::ldexp(1, -type.fraction_bits), bias);
  return where(magnitude(nearest) > greatest, nearest * INFINITY, nearest);
}

Value converted(const Value& x, const ElementType& type) {
  if (x.type == &type) return x;
  if (type.dtype != F32) return {cast(x, type.dtype), type};
  if (type.bits < 16) refuse("{} is supported only for weights", type.name);
  return {type.bits == 16 ? rounded_to(cast(x, F32), type) : cast(x, F32), type};
}

Value reinterpreted(const Call& call) {
  const ElementType& type = element_type(call.integer("to"));
  if (type.bits != 32 || call.value(0).type->bits != 32) refuse("only 32-bit types are supported");
  return {bitcast(call[0], type.dtype), type};
}

// A scale or a zero point: one for all of x, one for each position on an axis, or one for each
// block.
Tensor spread(const Call& call, size_t input) {
  const Tensor& x = call[0];
  const Tensor given = cast(call[input], F32);
  if (given.size() == 1) return reshape(given, {});
  const int64_t axis = x.axis(call.integer("axis", 1));
  const int64_t block = call.integer("block_size", 0);
  if (block == 0) return along(given, x, axis);
  require_rank(given, x.rank());
  Shape blocks = unsqueeze(given, axis + 1).shape;
  blocks[axis + 1] = block;
  const Tensor repeated = expand(unsqueeze(given, axis + 1), blocks);
  const Tensor whole = regroup(repeated, axis, axis + 2, {blocks[axis] * block});
  return expand(slice(whole, axis, 0, x.shape[axis]), x.shape);
}

Value dequantize(const Call& call) {
  const Tensor x = cast(call[0], F32);
  const int64_t code = call.integer("output_dtype", 0);
  const ElementType& type = code == 0 ? *call.value(1).type : element_type(code);
  if (type.dtype != F32) refuse("output_dtype must be a float type");
  return {(call.has(2) ? x - spread(call, 2) : x) * spread(call, 1), type};
}

Tensor steps_of(const Tensor& x, const Tensor& scale) { return round(divide(x, scale).exact()); }

Value saturated(const Tensor& x, const ElementType& type) {
  const int least = type.is_signed ? -(1 << (type.bits - 1)) : 0;
  return {cast(clamp(x, least, least + (1 << type.bits) - 1), I32), type};
}

Value quantize(const Call& call) {
  const int64_t code = call.integer("output_dtype", 0);
  const ElementType& type = call.has(2) ? *call.value(2).type
                            : code != 0 ? element_type(code)
                                        : element_type("uint8");
  if (type.dtype != I32 || type.bits > 16) refuse("quantizing to {} is not supported", type.name);
  const Tensor steps = steps_of(cast(call[0], F32), spread(call, 1));
  return saturated(call.has(2) ? steps + spread(call, 2) : steps, type);
}

// To uint8, with the scale and the zero point that just cover x and 0.
Results quantize_dynamically(const Call& call) {
  const Tensor x = flatten(call.floats(0));
  const Tensor below = maximum(reduce(-x, Op::Max, {0}), 0);
  const Tensor range = maximum(reduce(x, Op::Max, {0}), 0) + below;
  const Tensor scale = where(range > 0, divide(range, call.builder.scalar(F32, 255)).exact(), 1);
  const Tensor zero = clamp(steps_of(below, scale), 0, 255);
  const ElementType& type = element_type("uint8");
  return {saturated(steps_of(call[0], scale) + zero, type), scale, saturated(zero, type)};
}

}  // namespace

Operators conversion_operators() {
  return {
      {"Cast", 1, "to saturate round_mode",
       [](const Call& call) { return converted(call.value(0), element_type(call.integer("to"))); },
       "not to 8-bit floats"},
      {"CastLike", 2, "saturate round_mode",
       [](const Call& call) { return converted(call.value(0), *call.value(1).type); }},
      {"BitCast", 1, "to", reinterpreted, "between float32 and int32"},
      {"DequantizeLinear", 3, "axis block_size output_dtype", dequantize},
      {"QuantizeLinear", 3, "axis block_size output_dtype saturate", quantize, "to integers"},
      {"DynamicQuantizeLinear", 1, "", quantize_dynamically},
  };
}

}  // namespace uir::onnx
