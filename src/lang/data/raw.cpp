// Raw files: four little-endian bytes for a number, and one byte for a bool.
#include <bit>
#include <cstring>

#include <fmt/core.h>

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
  if (dtype != DType::Bool) {
    std::memcpy(bits.data(), bytes.data(), bytes.size());
    return bits;
  }
  for (size_t i = 0; i < bits.size(); ++i) {
    bits[i] = static_cast<unsigned char>(bytes[i]);
    if (bits[i] > 1) {
      throw BadData(fmt::format("has {} as element {}, but a bool is 0 or 1", bits[i], i));
    }
  }
  return bits;
}

std::string to_raw(std::span<const uint32_t> bits, DType dtype) {
  if (dtype == DType::Bool) return {bits.begin(), bits.end()};
  return {reinterpret_cast<const char*>(bits.data()), bits.size_bytes()};
}

}  // namespace uir
