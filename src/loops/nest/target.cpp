#include "loops/nest/target.h"

#include <array>

#include <fmt/core.h>

#include "ir/error.h"
#include "ir/program.h"

namespace uir {
namespace {

constexpr auto kTargets = std::to_array<Target>({
    {"avx512", 16, "avx512f", true, "avx2"},
    {"avx2", 8, "avx2"},
    {"sse2", 4, ""},
    {"neon", 4, ""},
    {"generic", 4, "", false},
    {.name = kCudaTarget,
     .lanes = 1,
     .has_vector_types = false,
     .is_gpu = true,
     .fuses_unasked = true},
});

std::string_view native_name() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f")) return "avx512";
  return __builtin_cpu_supports("avx2") ? "avx2" : "sse2";
#elif defined(__aarch64__)
  return "neon";
#else
  return "generic";
#endif
}

}  // namespace

std::span<const Target> cpu_targets() { return std::span(kTargets).first(kTargets.size() - 1); }

std::string target_choices() {
  std::string choices = "native";
  for (const Target& target : kTargets) choices += fmt::format("|{}", target.name);
  return choices;
}

const Target& target_named(std::string_view name) {
  if (name == "native") name = native_name();
  for (const Target& target : kTargets) {
    if (target.name == name) return target;
  }
  throw UsageError(fmt::format(
      "there is no target '{}': choose native, avx512, avx2, sse2, neon, generic or cuda", name));
}

}  // namespace uir
