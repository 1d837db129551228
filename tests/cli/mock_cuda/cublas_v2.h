// cuBLAS's product of column-major matrices, for bench-gpu.
#pragma once

using cublasHandle_t = void*;
enum { CUBLAS_OP_N, CUBLAS_GEMM_DEFAULT, CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_32I };
enum { CUDA_R_8I, CUDA_R_32I, CUDA_R_32F };

static void cublasCreate(cublasHandle_t* handle) { *handle = handle; }

template <typename Input, typename Sum>
static void cublasGemmEx(cublasHandle_t, int, int, int m, int n, int k, const Sum* alpha, Input* a,
                         int, int lda, Input* b, int, int ldb, const Sum* beta, Sum* c, int,
                         int ldc, int, int) {
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < m; ++i) {
      Sum sum = 0;
      for (int l = 0; l < k; ++l) sum += a[i + l * lda] * b[l + j * ldb];
      c[i + j * ldc] = *alpha * sum + *beta * c[i + j * ldc];
    }
  }
}
