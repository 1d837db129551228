// The CUDA that the course's harness offers, as C++14. It follows interface.h, and goes ahead of
// the code under test. The first three headers are here because the course's takes their names.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

namespace uir_emulator {

static Gpu* gpu;

template <typename Pointee>
void check_argument(Pointee* pointer) { gpu->check_argument(pointer); }
inline void check_argument(...) {}

template <typename Call, typename... Arguments>
void launch(const char* kernel, int blocks, int threads, const Call& call, Arguments... arguments) {
  const int in_order[] = {0, (check_argument(arguments), 0)...};
  (void)in_order;
  gpu->launch(kernel, blocks, threads, {[](const void* closure) { (*(const Call*)closure)(); }, &call});
}

}  // namespace uir_emulator

#define UIR_LAUNCH(name, blocks, threads, ...) \
  uir_emulator::launch(#name, blocks, threads, [&] { name(__VA_ARGS__); }, ##__VA_ARGS__)
#define UIR_ALLOC(device, bytes) uir_emulator::gpu->allocate(device, bytes)
#define UIR_FREE(device, memory) uir_emulator::gpu->release(device, memory)
#define UIR_COPY(to_device, to, from_device, from, bytes) \
  uir_emulator::gpu->copy(to_device, to, from_device, from, bytes)
#define UIR_DEVICE(device) uir_emulator::gpu->select(device)
#define UIR_SYNC() uir_emulator::gpu->wait()

#define __global__
#define __device__
#define __align__(bytes) __attribute__((aligned(bytes)))
// Nothing else is thread-local, so the emulator can find all shared memory. `used` keeps the
// optimizer from assuming that it starts as zeros.
#define __shared__ static __thread __attribute__((used))

#define threadIdx (uir_emulator::gpu->thread)
#define blockIdx (uir_emulator::gpu->block)
#define blockDim (uir_emulator::gpu->block_size)
#define __syncthreads() uir_emulator::gpu->sync_threads(__LINE__)
inline void __syncwarp(unsigned = 0) { uir_emulator::gpu->sync_warp(); }

// A warp's first thread holds each whole fragment, and does the work once all have arrived.
namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major { enum { is_by_rows = 1 }; };
struct col_major { enum { is_by_rows = 0 }; };
enum layout_t { mem_row_major, mem_col_major };

template <typename Use, int M, int N, int K, typename Element, typename Layout = void>
struct fragment;
template <typename Layout>
struct fragment<matrix_a, 16, 16, 16, signed char, Layout> { signed char uir_cells[16][16]; };
template <typename Layout>
struct fragment<matrix_b, 16, 16, 16, signed char, Layout> { signed char uir_cells[16][16]; };
template <>
struct fragment<accumulator, 16, 16, 16, int> { int uir_cells[16][16]; };
using uir_sums = fragment<accumulator, 16, 16, 16, int>;

template <typename Visit>
void uir_each_cell(const char* function, const void* tile, size_t row_bytes, Visit visit) {
  uir_emulator::gpu->meet_for(function, tile, row_bytes);
  if (threadIdx.x % 32 != 0) return;
  for (unsigned i = 0; i < 16; ++i)
    for (unsigned j = 0; j < 16; ++j) visit(i, j);
}

template <typename Element>
void uir_load(Element (&cells)[16][16], const Element* tile, unsigned stride, bool is_by_rows) {
  uir_each_cell("load_matrix_sync", tile, stride * sizeof *tile, [&](unsigned i, unsigned j) {
    (is_by_rows ? cells[i][j] : cells[j][i]) = tile[i * stride + j];
  });
}

template <typename Use, typename Layout>
void load_matrix_sync(fragment<Use, 16, 16, 16, signed char, Layout>& to, const signed char* tile, unsigned stride) {
  uir_load(to.uir_cells, tile, stride, Layout::is_by_rows);
}

inline void load_matrix_sync(uir_sums& to, const int* tile, unsigned stride, layout_t layout) {
  uir_load(to.uir_cells, tile, stride, layout == mem_row_major);
}

inline void store_matrix_sync(int* tile, const uir_sums& from, unsigned stride, layout_t layout) {
  uir_each_cell("store_matrix_sync", tile, stride * sizeof *tile, [&](unsigned i, unsigned j) {
    tile[i * stride + j] = layout == mem_row_major ? from.uir_cells[i][j] : from.uir_cells[j][i];
  });
}

inline void fill_fragment(uir_sums& sums, int value) {
  for (auto& row : sums.uir_cells)
    for (int& cell : row) cell = value;
}

template <typename LayoutA, typename LayoutB>
void mma_sync(uir_sums& to, const fragment<matrix_a, 16, 16, 16, signed char, LayoutA>& a,
              const fragment<matrix_b, 16, 16, 16, signed char, LayoutB>& b, const uir_sums& from) {
  uir_each_cell("mma_sync", nullptr, 0, [&](unsigned i, unsigned j) {
    unsigned sum = from.uir_cells[i][j];
    for (int k = 0; k < 16; ++k) sum += a.uir_cells[i][k] * b.uir_cells[k][j];
    to.uir_cells[i][j] = (int)sum;
  });
}

}  // namespace wmma
}  // namespace nvcuda
using namespace nvcuda;
