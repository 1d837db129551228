// The workloads, by way of OpenBLAS.
#include <cblas.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include <fmt/core.h>

#include "loops/nest/target.h"
#include "peers.h"

namespace uir::bench {
namespace {

// c[m n] = scale * a[m k] b[k n] + kept * c
struct Product {
  int m;
  int k;
  int n;
  bool a_transposed = false;
  bool b_transposed = false;
  float scale = 1;
  float kept = 0;

  void operator()(const float* a, const float* b, float* c) const {
    cblas_sgemm(CblasRowMajor, a_transposed ? CblasTrans : CblasNoTrans,
                b_transposed ? CblasTrans : CblasNoTrans, m, n, k, scale, a, a_transposed ? m : k,
                b, b_transposed ? k : n, kept, c, n);
  }
};

std::function<void()> linear(int m, int k, int n, Buffers buffers) {
  return [=] {
    float* const y = buffers[3];
    for (ptrdiff_t row = 0; row < m; ++row) std::copy_n(buffers[2], n, y + row * n);
    Product{.m = m, .k = k, .n = n, .b_transposed = true, .kept = 1}(buffers[0], buffers[1], y);
    for (int i = 0; i < m * n; ++i) y[i] = std::max(y[i], 0.0F);
  };
}

// The borders of the unrolled patches are never written, so they stay zero.
std::function<void()> conv2d(int in, int out, int height, int width, Buffers buffers) {
  const ptrdiff_t pixels = ptrdiff_t{height} * width;
  return [=, patches = std::vector<float>(pixels * in * 9)]() mutable {
    for (int patch = 0; patch < in * 9; ++patch) {
      const ptrdiff_t down = patch % 9 / 3 - 1;
      const ptrdiff_t right = patch % 3 - 1;
      for (ptrdiff_t y = down < 0 ? 1 : 0; y < height - (down > 0 ? 1 : 0); ++y) {
        std::copy_n(buffers[0] + patch / 9 * pixels + (y + down) * width + (right > 0 ? 1 : 0),
                    width - std::abs(right),
                    &patches[patch * pixels + y * width + (right < 0 ? 1 : 0)]);
      }
    }
    Product{out, in * 9, height * width}(buffers[1], patches.data(), buffers[2]);
  };
}

// A head at a time, so that its scores stay in the cache.
std::function<void()> attention(int heads, int length, int depth, Buffers buffers) {
  const auto scores = std::make_shared<std::vector<float>>(ptrdiff_t{length} * length);
  const Product compare{.m = length,
                        .k = depth,
                        .n = length,
                        .b_transposed = true,
                        .scale = 1 / std::sqrt(static_cast<float>(depth))};
  return [=, softmax = onednn_softmax(length, length, scores->data(), scores->data())] {
    for (ptrdiff_t head = 0; head < heads; ++head) {
      const ptrdiff_t at = head * length * depth;
      compare(buffers[0] + at, buffers[1] + at, scores->data());
      softmax();
      Product{length, length, depth}(scores->data(), buffers[2] + at, buffers[3] + at);
    }
  };
}

std::function<void()> routine_for(Kind kind, const std::vector<int>& sizes, Buffers buffers) {
  const int rows = sizes.front();
  const int columns = sizes.back();
  switch (kind) {
    case Kind::Gemm:
    case Kind::GemmAt:
    case Kind::GemmBt:
    case Kind::GemmLoops: {
      const Product product{.m = rows,
                            .k = sizes[1],
                            .n = columns,
                            .a_transposed = kind == Kind::GemmAt,
                            .b_transposed = kind == Kind::GemmBt,
                            .kept = kind == Kind::GemmLoops ? 1.0F : 0.0F};
      return [=] { product(buffers[0], buffers[1], buffers[2]); };
    }
    case Kind::Linear: return linear(rows, sizes[1], columns, buffers);
    case Kind::Conv2d: return conv2d(sizes[0], sizes[1], sizes[2], sizes[3], buffers);
    case Kind::Attention: return attention(sizes[0], sizes[1], sizes[2], buffers);
    case Kind::Matvec:
      return [=] {
        cblas_sgemv(CblasRowMajor, CblasNoTrans, rows, columns, 1, buffers[0], columns, buffers[1],
                    1, 0, buffers[2], 1);
      };
    case Kind::Transpose:
      return [=] {
        cblas_somatcopy(CblasRowMajor, CblasTrans, rows, columns, 1, buffers[0], columns,
                        buffers[1], rows);
      };
    default: return nullptr;
  }
}

}  // namespace

std::vector<Peer> openblas_peers(const Workload& workload, Buffers buffers) {
  const std::vector<int> sizes(workload.sizes.begin(), workload.sizes.end());
  std::function<void()> routine = routine_for(workload.kind, sizes, buffers);
  if (!routine) return {};
  return {{"OpenBLAS", std::move(routine)}};
}

std::string start_openblas() {
  openblas_set_num_threads(1);
  const std::string_view config = openblas_get_config();  // OpenBLAS 0.3.21 OPTION...
  const std::string_view core = openblas_get_corename();
  // This is what it falls back to on a CPU that is newer than it is.
  if (core == "Prescott" && target_named("native").lanes > 4) {
    fmt::print(stderr,
               "warning: OpenBLAS runs its SSE3 kernels here. For a fair comparison, set "
               "OPENBLAS_CORETYPE to Haswell or SkylakeX.\n");
  }
  return fmt::format("{} ({} kernels)", config.substr(0, config.find(' ', config.find(' ') + 1)),
                     core);
}

}  // namespace uir::bench
