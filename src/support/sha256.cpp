#include "support/sha256.h"

#include <array>

#include <fmt/core.h>

// The newer EVP calls would link all of libcrypto into every tool, and set it up at each start.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

namespace uir {

std::string sha256_of(std::string_view bytes) {
  SHA256_CTX context;
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256_Init(&context);
  SHA256_Update(&context, bytes.data(), bytes.size());
  SHA256_Final(digest.data(), &context);
  std::string hex;
  for (unsigned char byte : digest) hex += fmt::format("{:02x}", byte);
  return hex;
}

}  // namespace uir
