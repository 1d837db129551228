#include "onnx/value.h"

#include <algorithm>
#include <array>

#include "lang/text/diagnostic.h"

namespace uir::onnx {
namespace {

using enum DType;

constexpr auto kTypes = std::to_array<ElementType>({
    {1, "float32", F32, 32, true, 23},
    {2, "uint8", I32, 8, false},
    {3, "int8", I32, 8},
    {4, "uint16", I32, 16, false},
    {5, "int16", I32, 16},
    {6, "int32", I32, 32},
    {7, "int64", I32, 64},
    {8, "string", Void, 0},
    {9, "bool", Bool, 8, false},
    {10, "float16", F32, 16, true, 10},
    {11, "float64", F32, 64, true, 52},
    {12, "uint32", Void, 0},
    {13, "uint64", Void, 0},
    {14, "complex64", Void, 0},
    {15, "complex128", Void, 0},
    {16, "bfloat16", F32, 16, true, 7},
    {17, "float8e4m3fn", F32, 8, true, 3},
    {19, "float8e5m2", F32, 8, true, 2},
    {21, "uint4", I32, 4, false},
    {22, "int4", I32, 4},
    {25, "uint2", I32, 2, false},
    {26, "int2", I32, 2},
});

}  // namespace

std::string shown(std::string_view name) { return '"' + printable(name, 100) + '"'; }

const ElementType& element_type(int64_t code) {
  const auto type = std::ranges::find(kTypes, code, &ElementType::code);
  if (type == kTypes.end()) refuse("the element type numbered {} is not supported", code);
  if (type->dtype == Void) refuse("{} elements are not supported", type->name);
  return *type;
}

const ElementType& element_type(std::string_view name) {
  const auto type = std::ranges::find(kTypes, name, &ElementType::name);
  if (type == kTypes.end()) refuse("{} elements are not supported", shown(name));
  return element_type(type->code);
}

}  // namespace uir::onnx
