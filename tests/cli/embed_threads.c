// For embed.bats: runs the product of examples/matmul.uir on several threads, and checks each
// result. With the argument `once`, it instead makes one call, whose thread loops get a thread for
// every trip. With `static`, the threads call the entry point that has static scratch.
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

enum { M = 128, K = 256, N = 128, CALLERS = 3, MOST_TRIPS = 256 };

static bool uses_static_scratch;

struct trip {
  void (*body)(int32_t, void*);
  void* context;
  int32_t index;
};

static void* run_trip(void* argument) {
  struct trip* trip = argument;
  trip->body(trip->index, trip->context);
  return NULL;
}

void uir_parallel_for(int32_t count, void (*body)(int32_t, void*), void* context) {
  struct trip trips[MOST_TRIPS];
  pthread_t threads[MOST_TRIPS];
  if (count > MOST_TRIPS) abort();
  for (int32_t i = 0; i < count; i++) {
    trips[i] = (struct trip){body, context, i};
    pthread_create(&threads[i], NULL, run_trip, &trips[i]);
  }
  for (int32_t i = 0; i < count; i++) pthread_join(threads[i], NULL);
  if (count > 1) puts("ran a thread loop");
}

// Each caller has its own numbers, and scratch that is full of NaNs.
static void* call_kernel(void* seed) {
  float *a = malloc((M * K + K * N + M * N) * sizeof(float)), *b = a + M * K, *c = b + K * N;
  for (int i = 0; i < M * K + K * N; i++) a[i] = (float)((i + *(int*)seed) % 13) * 0.1f;
  void* scratch = malloc(kernel_scratch_bytes() + 1);
  memset(scratch, 0xff, kernel_scratch_bytes());
  if (uses_static_scratch) {
    kernel(a, b, c);
  } else {
    kernel_with_scratch(scratch, a, b, c);
  }
  for (int i = 0; i < M * N; i += 7) {
    float sum = 0;
    for (int k = 0; k < K; k++) sum += a[i / N * K + k] * b[k * N + i % N];
    if (c[i] != sum) abort();
  }
  free(scratch);
  free(a);
  return NULL;
}

int main(int argc, char** argv) {
  uses_static_scratch = argc > 1 && strcmp(argv[1], "static") == 0;
  int callers = argc > 1 && !uses_static_scratch ? 1 : CALLERS, seeds[CALLERS] = {1, 2, 3};
  pthread_t threads[CALLERS];
  for (int i = 0; i < callers; i++) pthread_create(&threads[i], NULL, call_kernel, &seeds[i]);
  for (int i = 0; i < callers; i++) pthread_join(threads[i], NULL);
  printf("right, with %zu bytes of scratch\n", kernel_scratch_bytes());
  return 0;
}
