// Element types, and single values of them.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

namespace uir {

enum class DType : uint8_t { Void, Bool, I32, F32 };

constexpr std::string_view spelling(DType dtype) {
  switch (dtype) {
    case DType::Bool: return "bool";
    case DType::I32: return "i32";
    case DType::F32: return "f32";
    default: return "void";
  }
}

// The size of an element in a buffer's file and in C.
constexpr int64_t bytes_of(DType dtype) { return dtype == DType::Bool ? 1 : 4; }

// Equality is by bits, so the two f32 zeros differ.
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
