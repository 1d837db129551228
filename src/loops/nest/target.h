// The instruction sets that loops are tiled for and that C is written for.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace uir {

struct Target {
  std::string_view name;
  int64_t lanes;  // 32-bit elements in a vector
  // The x86 feature that the C must test for at run time; empty if every CPU of its kind has it.
  std::string_view feature;
  bool has_vector_types = true;  // false for plain C11
  std::string_view narrower;     // the target to fall back on, before plain C
  bool is_gpu = false;
  // Its compiler may fuse any product into an add, so each must be written as a call.
  bool fuses_unasked = false;

  // exp2 and its like are long chains of dependent ops. An upcast loop of this many vectors runs
  // their chains in step, which keeps the CPU busy.
  int64_t interleaved_vectors() const { return lanes == 16 ? 2 : 4; }
};

std::span<const Target> cpu_targets();
// As the choices of an option: "native|avx512|...".
std::string target_choices();
// "native" is the best that this CPU runs. Throws UsageError for an unknown name.
const Target& target_named(std::string_view name);

}  // namespace uir
