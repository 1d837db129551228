// Raw files: four little-endian bytes for an i32 or an f32, and one for a bool or an i8.
#include <bit>
#include <cstring>

#include <fmt/core.h>

#include "ir/evaluate.h"
#include "lang/data/elements.h"

namespace uir {

static_assert(std::endian::native == std::endian::little, "words are copied as they lie in memory");

void require_raw_size(uint64_t bytes, DType dtype, int64_t count) {
  const uint64_t needed = count * bytes_of(dtype);
  if (bytes == needed) return;
  throw BadData(
      fmt::format("has {} bytes, but {}[{}] takes {}", bytes, spelling(dtype), count, needed));
}

std::vector<uint32_t> from_raw(std::string_view bytes, DType dtype, int64_t count) {
  require_raw_size(bytes.size(), dtype, count);
  std::vector<uint32_t> bits(count);
  if (bytes_of(dtype) == sizeof(uint32_t)) {
    // An empty vector has a null pointer, which memcpy may not be given.
    if (!bits.empty()) std::memcpy(bits.data(), bytes.data(), bytes.size());
    return bits;
  }
  for (size_t i = 0; i < bits.size(); ++i) {
    bits[i] = static_cast<uint8_t>(bytes[i]);
    if (dtype == DType::I8) {
      bits[i] = scalar_ops::of_integer(dtype, bits[i]).bits;
    } else if (bits[i] > 1) {
      throw BadData(fmt::format("has {} as element {}, but a bool is 0 or 1", bits[i], i));
    }
  }
  return bits;
}

std::string to_raw(std::span<const uint32_t> bits, DType dtype) {
  if (bytes_of(dtype) == 1) return {bits.begin(), bits.end()};
  return {reinterpret_cast<const char*>(bits.data()), bits.size_bytes()};
}

}  // namespace uir
