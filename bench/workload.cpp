#include "workload.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace uir::bench {
namespace {

struct Family {
  std::string_view prefix;
  Kind kind;
  size_t size_count;
};

constexpr auto kFamilies = std::to_array<Family>({
    {"gemm_", Kind::Gemm, 3},
    {"gemm_at_", Kind::GemmAt, 3},
    {"gemm_bt_", Kind::GemmBt, 3},
    {"gemm_loops_", Kind::GemmLoops, 3},
    {"linear_", Kind::Linear, 3},
    {"conv2d_", Kind::Conv2d, 4},
    {"attention_", Kind::Attention, 3},
    {"matvec_", Kind::Matvec, 2},
    {"softmax_", Kind::Softmax, 2},
    {"layernorm_", Kind::Layernorm, 2},
    {"transpose_", Kind::Transpose, 2},
    {"chain_", Kind::Chain, 1},
});

constexpr auto kStandardNames = std::to_array<std::string_view>({
    "gemm_256x256x256",        "gemm_1024x1024x1024", "gemm_500x700x300",
    "gemm_loops_512x512x512",  "linear_128x768x3072", "conv2d_64x64x56x56",
    "attention_8x512x64",      "matvec_4096x4096",    "softmax_4096x1024",
    "layernorm_4096x1024",     "transpose_2048x2048", "chain_16777216",
    "gemm_500x700x300_10-411", "gemm_333x257x129",    "gemm_at_384x640x512",
    "gemm_bt_384x640x512",     "conv2d_32x48x30x30",  "attention_4x200x32",
    "matvec_1000x3000",        "softmax_1000x777",    "layernorm_1500x768",
    "transpose_1000x3000",
});

// Empty unless the text is positive numbers with an x between each two.
std::vector<int64_t> parse_sizes(std::string_view text) {
  std::vector<int64_t> sizes;
  const char* const end = text.data() + text.size();
  for (const char* next = text.data();; ++next) {
    int32_t size = 0;
    next = std::from_chars(next, end, size).ptr;
    if (size < 1 || (next != end && *next != 'x')) return {};
    sizes.push_back(size);
    if (next == end) return sizes;
  }
}

}  // namespace

std::vector<int64_t> Workload::buffer_sizes() const {
  std::array<int64_t, 4> padded{};
  std::ranges::copy(sizes, padded.begin());
  const auto [a, b, c, d] = padded;
  switch (kind) {
    case Kind::Linear: return {a * b, b * c, c, a * c};
    case Kind::Conv2d: return {a * c * d, a * b * 9, b * c * d};
    case Kind::Attention: return {a * b * c, a * b * c, a * b * c, a * b * c};
    case Kind::Matvec: return {a * b, b, a};
    case Kind::Softmax:
    case Kind::Transpose: return {a * b, a * b};
    case Kind::Layernorm: return {a * b, b, b, a * b};
    case Kind::Chain: return {a, a, a};
    default: return {a * b, b * c, a * c};
  }
}

std::optional<Workload> workload_named(std::string_view name) {
  constexpr std::string_view kDialectSuffix = "_10-411";
  std::string_view stem = name;
  const bool in_10_411 = stem.ends_with(kDialectSuffix);
  if (in_10_411) stem.remove_suffix(kDialectSuffix.size());
  for (const Family& family : kFamilies) {
    if (!stem.starts_with(family.prefix)) continue;
    std::vector<int64_t> sizes = parse_sizes(stem.substr(family.prefix.size()));
    if (sizes.size() != family.size_count) continue;
    return Workload{std::string(name), family.kind, std::move(sizes), in_10_411};
  }
  return std::nullopt;
}

std::vector<Workload> standard_workloads() {
  std::vector<Workload> workloads;
  workloads.reserve(kStandardNames.size());
  for (std::string_view name : kStandardNames) workloads.push_back(workload_named(name).value());
  return workloads;
}

}  // namespace uir::bench
