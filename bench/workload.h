// What is measured. A workload's name says all about it: KIND_SIZES, as in gemm_500x700x300, with
// _10-411 after it if it is spelled in that dialect.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace uir::bench {

// The sizes in the name, and then the buffers in slot order. The last buffer is the result.
enum class Kind : uint8_t {
  Gemm,       // M K N       A[M K], B[K N], C[M N] = A B
  GemmAt,     // M K N       the same with A stored as [K M]
  GemmBt,     // M K N       the same with B stored as [N K]
  GemmLoops,  // M K N       C += A B, written as three loops
  Linear,     // M K N       X[M K], W[N K], bias[N], relu(X W' + bias)
  Conv2d,     // I O H W     X[I H W], 3x3 filters [O I 3 3], Y[O H W], with a border of zeros
  Attention,  // B S D       Q, K, V and O, each [B S D]
  Matvec,     // M K         A[M K], x[K], y[M]
  Softmax,    // R C         X[R C], each row's softmax
  Layernorm,  // R C         X[R C], gain[C], bias[C], each row normalized
  Transpose,  // R C         X[R C], Y[C R]
  Chain,      // N           a, b, max(a * b + a, 0) * 0.5 + b
};

constexpr float kLayernormEpsilon = 1e-5F;

struct Workload {
  std::string name;
  Kind kind;
  std::vector<int64_t> sizes;
  bool in_10_411 = false;

  std::vector<int64_t> buffer_sizes() const;
};

std::optional<Workload> workload_named(std::string_view name);

// One of each kind, then other sizes and layouts.
std::vector<Workload> standard_workloads();

// The .uir text.
std::string program_for(const Workload& workload);

}  // namespace uir::bench
