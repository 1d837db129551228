// The helpers that CUDA has beside those of c/helpers.inc, or in their place.

uint32_t uir_bits_of(float x) {
  uint32_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

float uir_from_bits(uint32_t bits) {
  float x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

// nvcc never merges this intrinsic into a multiply-add.
float uir_fmul(float a, float b) {
  #ifdef __CUDACC__
  return __fmul_rn(a, b);
  #else
  return a * b;
  #endif
}

float uir_fma(float a, float b, float c) { return fmaf(a, b, c); }

void uir_mma(int32_t *c, int ldc, const int8_t *a, int lda, const int8_t *b, int ldb) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, signed char, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, signed char, wmma::row_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, int> sums;
  wmma::load_matrix_sync(left, a, lda);
  wmma::load_matrix_sync(right, b, ldb);
  wmma::load_matrix_sync(sums, c, ldc, wmma::mem_row_major);
  wmma::mma_sync(sums, left, right, sums);
  wmma::store_matrix_sync(c, sums, ldc, wmma::mem_row_major);
  __syncwarp();
}
