// As much of CUDA's runtime as a native run needs, on the CPU. It notes each allocation and copy in
// ./calls. $MOCK_FULL makes allocations fail, and $MOCK_FAULT makes kernels fail.
#pragma once

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define __CUDACC__
#define __global__
#define __device__
#define __shared__ static
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(threads)
#define __fmul_rn(a, b) ((a) * (b))
#define __syncthreads() pthread_barrier_wait(&mock_barrier)
#define cudaMemcpyAsync cudaMemcpy
#define UIR_LAUNCH(name, blocks, threads, ...) \
  mock_launch(blocks, threads, [&] { name(__VA_ARGS__); })

static thread_local struct { unsigned x; } threadIdx, blockIdx, blockDim;
static pthread_barrier_t mock_barrier;
static bool mock_has_faulted;

// Each thread of a block is a real one, and goes through all the blocks.
template <typename Body>
static void mock_launch(unsigned blocks, unsigned threads, Body body) {
  struct Thread {
    pthread_t id;
    unsigned index, blocks, threads;
    Body* body;
  } all[1024];
  const auto run = [](void* argument) -> void* {
    const Thread& self = *static_cast<Thread*>(argument);
    threadIdx.x = self.index;
    blockDim.x = self.threads;
    for (blockIdx.x = 0; blockIdx.x < self.blocks; ++blockIdx.x) (*self.body)(), __syncthreads();
    return nullptr;
  };
  pthread_barrier_init(&mock_barrier, nullptr, threads);
  for (unsigned i = 0; i < threads; ++i) {
    all[i] = {{}, i, blocks, threads, &body};
    if (pthread_create(&all[i].id, nullptr, run, &all[i]) != 0) abort();
  }
  for (unsigned i = 0; i < threads; ++i) pthread_join(all[i].id, nullptr);
  pthread_barrier_destroy(&mock_barrier);
  mock_has_faulted = getenv("MOCK_FAULT") != nullptr;
}

static void mock_note(const char* call) {
  FILE* file = fopen("calls", "a");
  fprintf(file, "%s\n", call);
  fclose(file);
}

enum cudaError_t { cudaSuccess, kMockFull, kMockFault };
enum { cudaMemcpyDefault, cudaMemcpyDeviceToDevice };
using cudaEvent_t = void*;

static const char* cudaGetErrorString(cudaError_t error) {
  return error == kMockFull ? "out of memory" : "an illegal memory access";
}
static cudaError_t cudaMalloc(void** memory, size_t bytes) {
  mock_note("allocate");
  if (getenv("MOCK_FULL") != nullptr) return kMockFull;
  *memory = memset(malloc(bytes), 0x5a, bytes);
  return cudaSuccess;
}
static cudaError_t cudaFree(void* memory) { return free(memory), cudaSuccess; }
static cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, int /*kind*/) {
  return mock_note("copy"), memcpy(to, from, bytes), cudaSuccess;
}
static cudaError_t cudaMemcpyPeer(void* to, int, const void* from, int, size_t bytes) {
  return cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
}
static cudaError_t cudaDeviceSynchronize() { return mock_has_faulted ? kMockFault : cudaSuccess; }
static cudaError_t cudaGetLastError() { return cudaSuccess; }
static cudaError_t cudaGetDeviceCount(int* count) { return *count = 1, cudaSuccess; }
static cudaError_t cudaSetDevice(int) { return cudaSuccess; }
static cudaError_t cudaEventCreate(cudaEvent_t* event) { return *event = event, cudaSuccess; }
static cudaError_t cudaEventRecord(cudaEvent_t) { return cudaSuccess; }
static cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t, cudaEvent_t) {
  return *milliseconds = 1, cudaSuccess;
}
