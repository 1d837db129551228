// Element types, and single values of them.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace uir {

enum class DType : uint8_t { Void, Bool, I32, F32, I8 };

struct DTypeInfo {
  std::string_view spelling;
  int64_t bytes = 0;           // of an element in a buffer's file and in C
  std::string_view npy;        // NumPy's name for it, in a .npy header
  std::string_view npy_takes;  // the arrays that a buffer of it can load
};

constexpr DTypeInfo info(DType dtype) {
  switch (dtype) {
    case DType::Void: return {"void"};
    case DType::Bool: return {"bool", 1, "|b1", "bool"};
    case DType::I32: return {"i32", 4, "<i4", "integers"};
    case DType::F32: return {"f32", 4, "<f4", "float32 or float64"};
    case DType::I8: return {"i8", 1, "|i1", "int8"};
  }
  return {};
}
constexpr std::string_view spelling(DType dtype) { return info(dtype).spelling; }
constexpr int64_t bytes_of(DType dtype) { return info(dtype).bytes; }

// The dtypes of values, in the order that messages list them.
inline constexpr std::array kDTypes{DType::I32, DType::F32, DType::Bool, DType::I8};
static_assert(spelling(static_cast<DType>(kDTypes.size() + 1)).empty(), "a dtype is not listed");

// A set of dtypes.
using DTypes = uint8_t;
constexpr DTypes only(DType dtype) { return static_cast<DTypes>(1U << static_cast<int>(dtype)); }
constexpr DTypes kNumbers = only(DType::I32) | only(DType::F32);
// An i8 has no literals and no arithmetic: it is only moved and cast.
constexpr DTypes kLiteralDTypes = kNumbers | only(DType::Bool);
constexpr DTypes kAnyDType = kLiteralDTypes | only(DType::I8);

// Equality is by bits, so the two f32 zeros differ. An i8 has the bits of the equal i32.
struct Scalar {
  DType dtype = DType::Void;
  uint32_t bits = 0;

  static constexpr Scalar of(bool value) { return {DType::Bool, value ? 1U : 0U}; }
  static constexpr Scalar of(int32_t value) { return {DType::I32, static_cast<uint32_t>(value)}; }
  // Nothing in the language tells NaNs apart, so there is only one.
  static constexpr Scalar of(float value) {
    return {DType::F32, value != value ? kNanBits : std::bit_cast<uint32_t>(value)};
  }

  constexpr bool as_bool() const { return bits != 0; }
  constexpr int32_t as_i32() const { return static_cast<int32_t>(bits); }
  constexpr float as_f32() const { return std::bit_cast<float>(bits); }
  friend constexpr bool operator==(Scalar, Scalar) = default;

  static constexpr uint32_t kNanBits = 0x7fc00000;
};

}  // namespace uir
