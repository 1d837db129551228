#include "emit/c/weights.h"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "ir/error.h"
#include "lang/text/rules.h"
#include "loops/nest/precompute.h"

namespace uir::emit {
namespace {

constexpr std::string_view kMagic = "uir weights 1 ";
// Their text is 2.5 times as long, and C compilers stop at 2 GiB of it.
constexpr int64_t kMostEmbeddedBytes = 512 << 20;
constexpr size_t kWordsInLine = 16;

constexpr std::string_view kByteOrder = R"(#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the weights are little-endian"
#endif)";

constexpr std::string_view kLongStrings = R"(#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Woverlength-strings"
#endif)";

constexpr std::string_view kChecks = R"(
size_t {name}_weights_bytes(void) {{ return {bytes}; }}

bool {name}_weights_match(const void *weights, size_t bytes) {{
  bool matches = bytes == {bytes};
  for (size_t i = 0; matches && i < {label_bytes}; i++)
    matches = ((const char *)weights)[i] == {label}[i];
  return matches;
}})";

std::string label_for(std::string_view id) {
  return fmt::format("{}{}", kMagic, id.substr(0, kWeightsLabelBytes - kMagic.size()));
}

// C compilers read a wide string dozens of times as fast as a list of numbers.
std::string wide_string(std::string_view bytes) {
  std::string text = "U\"";
  for (size_t at = 0; at < bytes.size(); at += sizeof(uint32_t)) {
    uint32_t word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    fmt::format_to(std::back_inserter(text), "\\x{:08x}", word);
  }
  return text + '"';
}

}  // namespace

Code Weights::pointer() const {
  Code code;
  if (are_used() && (options_.weights_apart || !plan_.target.is_gpu)) {
    code.add(fmt::format(
        "const union uir_constants *uir_weights = {};",
        options_.weights_apart ? "(const union uir_constants *)weights" : "&uir_embedded"));
  } else if (options_.weights_apart) {
    code.add("(void)weights;");
  }
  return code;
}

Expr Weights::array_of(DType dtype) { return {fmt::format("uir_weights->{}s", spelling(dtype))}; }

Code Weights::definitions() const {
  Code code;
  if (!are_used()) return code;
  const int64_t size = plan_.storage.weights_bytes;
  // C++ keeps the zero that ends a string.
  std::string fields = plan_.target.is_gpu ? fmt::format(" char32_t words[{}];", size / 4 + 1)
                                           : fmt::format(" uint_least32_t words[{}];", size / 4);
  for (const DType dtype : kDTypes)
    fields +=
        fmt::format(" {} {}s[{}];", c_type(dtype).scalar, spelling(dtype), size / bytes_of(dtype));
  code.add(fmt::format("\n{}\nunion uir_constants {{{} }};", kByteOrder, fields));
  if (options_.weights_apart) return code;

  if (size > kMostEmbeddedBytes) {
    throw InvalidInput({}, rule::kLimits,
                       fmt::format("the C would hold {} bytes of weights, and the limit is {}: "
                                   "give them a file with --weights",
                                   size, kMostEmbeddedBytes));
  }
  if (!plan_.target.is_gpu) code.add(kLongStrings);
  code.add(fmt::format("static const {} union uir_constants uir_embedded = {{",
                       plan_.target.is_gpu ? "__device__ __align__(64)" : "_Alignas(64)"));
  const std::string all = bytes();
  for (size_t at = 0; at < all.size(); at += 4 * kWordsInLine)
    code.add(wide_string(std::string_view(all).substr(at, 4 * kWordsInLine)));
  code.add("};");
  return code;
}

Code Weights::checking_functions(std::string_view id) const {
  Code code;
  code.add(fmt::format(
      kChecks, fmt::arg("name", options_.name), fmt::arg("bytes", plan_.storage.weights_bytes),
      fmt::arg("label_bytes", kWeightsLabelBytes), fmt::arg("label", c_string(label_for(id)))));
  return code;
}

std::string Weights::file(std::string_view id) const {
  std::string all = bytes();
  std::ranges::copy(label_for(id), all.begin());
  return all;
}

std::string Weights::bytes() const {
  std::string all(plan_.storage.weights_bytes, '\0');
  if (!options_.computes_weights) return all;
  precompute(plan_.nest, plan_.constants, plan_.storage.constants,
             [&](NodeId storage, std::span<const uint32_t> bits) {
               const int64_t width = bytes_of(plan_.graph[storage].dtype);
               char* const to = &all[plan_.storage.allocations.at(storage).offset * width];
               for (size_t i = 0; i < bits.size(); ++i)
                 std::memcpy(to + i * width, &bits[i], width);
             });
  return all;
}

}  // namespace uir::emit
