// SHA-256, which names everything in the cache.
#pragma once

#include <string>
#include <string_view>

namespace uir {

// 64 lower-case hex digits.
std::string sha256_of(std::string_view bytes);

}  // namespace uir
