#include "dev/emulator/emulator.h"

#include <cstdlib>
#include <numeric>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "driver/render.h"
#include "ir/copy.h"
#include "lang/check/check.h"

namespace uir {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// A build is slow, so this one has every case, and the environment picks.
constexpr std::string_view kCases = R"(
#include <string.h>
using namespace wmma;

__global__ void reverse(int *x, int waits) {
  __shared__ int a[64];
  a[threadIdx.x] = x[blockIdx.x * blockDim.x + threadIdx.x];
  if (waits == 1) __syncthreads();
  if (waits == 2) __syncwarp();
  x[blockIdx.x * blockDim.x + threadIdx.x] = a[blockDim.x - 1 - threadIdx.x];
}
template <int kStep> __global__ void count(int *x) {
  __shared__ int total;
  x[blockIdx.x] = total;
  total = kStep;
}
__global__ void put(int *x, int at) { x[at] = 1; }
__global__ void add(int *x, int more) { x[1] += more; }
__global__ void leave(int first) { if (threadIdx.x < first) __syncthreads(); }
__global__ void split() {
  if (threadIdx.x == 0) __syncthreads();
  else __syncthreads();
}
__global__ void square(int *x, int shift, int stride) {
  __shared__ __align__(32) signed char a[1024];
  __shared__ __align__(32) int c[256];
  for (int i = threadIdx.x; i < 256; i += 32) a[i] = i < 2 ? i + 2 : 0;
  fragment<matrix_a, 16, 16, 16, signed char, col_major> left;
  fragment<matrix_b, 16, 16, 16, signed char, row_major> right;
  fragment<accumulator, 16, 16, 16, int> sums;
  fill_fragment(sums, 100);
  load_matrix_sync(left, a + (shift < 0 ? threadIdx.x / 16 * 32 : shift), stride);
  load_matrix_sync(right, a, 16);
  mma_sync(sums, left, right, sums);
  store_matrix_sync(c, sums, 16, mem_row_major);
  __syncwarp();
  if (threadIdx.x < 4) x[threadIdx.x] = c[threadIdx.x / 2 * 16 + threadIdx.x % 2];
}

#define CASE(name) if (!strcmp(getenv("EMULATOR_CASE"), #name))
void kernel(int *x) {
  CASE(reverse) UIR_LAUNCH(reverse, 2, 3, x, 1);
  CASE(reverse_in_warp) UIR_LAUNCH(reverse, 2, 3, x, 2);
  CASE(race) UIR_LAUNCH(reverse, 2, 3, x, 0);
  CASE(race_of_warps) UIR_LAUNCH(reverse, 1, 64, x, 2);
  CASE(count) UIR_LAUNCH(count<1>, 2, 1, x);
  CASE(leave) UIR_LAUNCH(leave, 1, 64, 32);
  CASE(part) UIR_LAUNCH(split, 1, 2);
  CASE(too_many) UIR_LAUNCH(split, 1, 1025);
  CASE(just_past) UIR_LAUNCH(put, 1, 1, x, 65);
  CASE(far_past) UIR_LAUNCH(put, 1, 1, x, 68);
  CASE(before) UIR_LAUNCH(put, 1, 1, x, -1);
  CASE(overflow) UIR_LAUNCH(add, 1, 1, x, 2147483647);
  CASE(host) x[2] = 0;
  CASE(square) UIR_LAUNCH(square, 1, 32, x, 0, 16);
  CASE(misaligned) UIR_LAUNCH(square, 1, 32, x, 16, 16);
  CASE(stride) UIR_LAUNCH(square, 1, 32, x, 0, 24);
  CASE(two_tiles) UIR_LAUNCH(square, 1, 32, x, -1, 16);
  CASE(half_warp) UIR_LAUNCH(square, 1, 16, x, 0, 16);

  int *part = (int *)UIR_ALLOC(1, 8);
  CASE(unselected) UIR_LAUNCH(put, 1, 1, x, 0);
  UIR_DEVICE(1);
  CASE(wrong_device) UIR_LAUNCH(put, 1, 1, x, 0);
  CASE(subtracted) UIR_LAUNCH(put, 1, 1, part - 2, 2);
  CASE(wrong_copy) UIR_COPY(0, part, 0, x, 8);
  CASE(long_copy) UIR_COPY(1, part, 0, x, 12);
  CASE(shard) {
    UIR_COPY(1, part, 0, x + 2, 8);
    UIR_LAUNCH(add, 1, 1, part, 10);
    UIR_SYNC();
    UIR_COPY(0, x + 2, 1, part, 8);
  }
  CASE(leak) return;
  CASE(free_buffer) UIR_FREE(0, x);
  UIR_FREE(1, part);
  CASE(free_twice) UIR_FREE(1, part);
}
)";

Emulated run_case(const char* name, bool starts_zeroed = false) {
  static const Program program = read_program("%x = buffer 65 dtype=i32 slot=0");
  static const EmulatedKernel kernel(std::string(kCases), program);
  Bits counting(65);
  std::iota(counting.begin(), counting.end(), 0);
  setenv("EMULATOR_CASE", name, 1);
  return kernel.run({.buffers = {{0, counting}}}, starts_zeroed);
}

std::vector<int32_t> first_six(const Emulated& emulated) {
  std::vector<int32_t> elements = emulated.buffers[0].integers();
  elements.resize(6);
  return elements;
}

std::string fault_of(const char* name) {
  try {
    run_case(name);
  } catch (const CudaFault& fault) {
    return fault.what();
  }
  return "none";
}

TEST(Emulator, RunsBarriersTilesAndDevices) {
  EXPECT_THAT(first_six(run_case("reverse")), ElementsAre(2, 1, 0, 5, 4, 3));
  EXPECT_THAT(first_six(run_case("reverse_in_warp")), ElementsAre(2, 1, 0, 5, 4, 3));
  EXPECT_THAT(first_six(run_case("square")), ElementsAre(104, 106, 106, 109, 4, 5));
  const Emulated sharded = run_case("shard");
  EXPECT_THAT(first_six(sharded), ElementsAre(0, 1, 2, 13, 4, 5));
  EXPECT_EQ(sharded.bytes_copied, 16U);
}

TEST(Emulator, SpoilsSharedMemoryBeforeEachBlock) {
  EXPECT_THAT(first_six(run_case("count")), ElementsAre(0x7b7b7b7b, 0x7b7b7b7b, 2, 3, 4, 5));
  EXPECT_THAT(first_six(run_case("count", true)), ElementsAre(0, 0, 2, 3, 4, 5));
}

TEST(Emulator, NamesEachMistake) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"race", "a __syncthreads() is missing\n%x[0] is 2071690107 when"},
      {"race_of_warps", "a __syncthreads() is missing"},
      {"leave", "thread 0 waits in __syncthreads() on line 19, but thread 32 has returned"},
      {"part", "on line 21, but thread 1 waits in __syncthreads() on line 22"},
      {"too_many", "1 to 1024 threads"},
      {"just_past", "it writes byte 260 of %x, which has 260 bytes"},
      {"far_past", "thread 0 of block 0 of put touches byte 272 of %x"},
      {"before", "touches byte -4 of %x"},
      {"overflow", "undefined behaviour"},
      {"host", "the host touches device memory"},
      {"misaligned", "not aligned to 32 bytes"},
      {"stride", "row stride is not a multiple of 16"},
      {"two_tiles", "name different tiles"},
      {"half_warp", "whole warps"},
      {"unselected", "needs UIR_DEVICE first"},
      {"wrong_device", "a launch is given memory of the wrong device"},
      {"subtracted", "a launch is out of range\nthe pointer is to byte -8 of allocation 1"},
      {"wrong_copy", "destination is given memory of the wrong device"},
      {"long_copy", "destination is out of range"},
      {"leak", "never freed\nallocation 1, of 8 bytes on device 1"},
      {"free_buffer", "that UIR_ALLOC did not return"},
      {"free_twice", "memory that was freed"},
  };
  for (const auto& [name, message] : cases) EXPECT_THAT(fault_of(name), HasSubstr(message)) << name;
}

TEST(Emulator, RunsAWholeProgramWithItsConstants) {
  const Program program = read_program(R"(
# buffer: constant
%w = buffer 4 dtype=f32 slot=0 data=[0.5 1.5 2.5 3.5]
%x = buffer 4 dtype=f32 slot=1 data=[1.0 2.0 3.0 4.0]
%ws = load %w
%xs = load %x
%scaled = mul %ws %xs
%sum = reduce %scaled op=add
%sums = expand %sum shape=[4]
%more = add %sums %ws
%put = store %x %more
%done = after %x %put
)");
  for (const bool is_apart : {false, true}) {
    const EmittedC cuda =
        render(copy_of(program), {.target = "cuda", .emit = {.weights_apart = is_apart}});
    EXPECT_EQ(emulate(cuda.code, program, {}, {.weights = cuda.weights}),
              Interpreter(program).final_buffers());
  }
}

}  // namespace
}  // namespace uir
