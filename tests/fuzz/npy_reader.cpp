// Any bytes, read as .npy, give exactly the elements asked for or BadData. Elements are written as
// a file that reads back the same.
#include <cstdint>
#include <cstdlib>
#include <string>

#include "lang/data/elements.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace uir;
  const std::string bytes(data, data + size);
  for (const DType dtype : {DType::Bool, DType::I32, DType::F32}) {
    for (const int64_t count : {1, 6}) {
      std::vector<uint32_t> bits;
      try {
        bits = from_npy(bytes, dtype, count);
      } catch (const BadData&) {
        continue;
      }
      if (from_npy(to_npy(bits, dtype), dtype, count) != bits) std::abort();
    }
  }
  return 0;
}
