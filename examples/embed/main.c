// Calls two kernels from C. The Makefile renders each under a name of its own, with a header.
#include <stdio.h>
#include <stdlib.h>

#include "matmul.h"
#include "softmax.h"

enum { M = 128, K = 256, N = 128 };

int main(void) {
  // The plain entry point keeps its scratch in static memory.
  float scores[8] = {1, 2, 3, 4, 0, 0, 0, 0};
  float shares[8];
  softmax(scores, shares);
  printf("softmax: %.3f %.3f %.3f %.3f\n", shares[0], shares[1], shares[2], shares[3]);

  // This one works in the caller's, so each thread of a program can make its own calls.
  static float a[M * K], b[K * N], c[M * N];
  for (int i = 0; i < M * K; i++) a[i] = (float)(i / K);
  for (int i = 0; i < K * N; i++) b[i] = (float)(i % N);
  void* scratch = malloc(matmul_scratch_bytes());
  if (scratch == NULL && matmul_scratch_bytes() > 0) return EXIT_FAILURE;
  matmul_with_scratch(scratch, a, b, c);
  free(scratch);
  printf("matmul: c[2][3] = %g\n", c[2 * N + 3]);
  return EXIT_SUCCESS;
}
