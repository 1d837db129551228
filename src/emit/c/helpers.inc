// The helpers that emitted C may call. Only those that it uses are copied into it.
//
// In the second part, `real`, `whole` and `word` stand for the
// target's vectors of f32, i32 and unsigned lanes. A vector of bools is a `whole` of -1 or 0.
// The third part is in the vocabulary of recipes.inc.

int32_t uir_add(int32_t a, int32_t b) { return (int32_t)((uint32_t)a + (uint32_t)b); }

int32_t uir_mul(int32_t a, int32_t b) { return (int32_t)((uint32_t)a * (uint32_t)b); }

int32_t uir_shl(int32_t a, int32_t b) { return (int32_t)((uint32_t)a << (b & 31)); }

int32_t uir_max(int32_t a, int32_t b) { return a < b ? b : a; }

bool uir_less(int32_t a, int32_t b) { return a < b; }

int32_t uir_xor(int32_t a, int32_t b) { return a ^ b; }

// A divisor of 0 counts as 1, or as -1 if its interval has nothing above 0.
int32_t uir_div(int32_t a, int32_t b) { return b == 0 ? a : b == -1 ? uir_mul(a, -1) : a / b; }

int32_t uir_div_by_negative(int32_t a, int32_t b) { return uir_div(a, b == 0 ? -1 : b); }

int32_t uir_mod(int32_t a, int32_t b) { return b == 0 || b == -1 ? 0 : a % b; }

int32_t uir_within(int32_t at, int32_t size) { return at >= 0 && at < size ? at : 0; }

bool uir_truth(const bool *at) { return *(const unsigned char *)at != 0; }

int32_t uir_floor_div(int32_t a, int32_t b) {
  return b == 0 ? -1 : uir_div(a, b) - (uir_mod(a, b) != 0 && (a < 0) != (b < 0));
}

int32_t uir_floor_mod(int32_t a, int32_t b) {
  int32_t r = b == 0 ? a : uir_mod(a, b);
  return r != 0 && (r < 0) != (b < 0) ? r + b : r;
}

int32_t uir_truncate(float x) {
  return x >= 2147483648.0f ? INT32_MAX : x < -2147483648.0f ? INT32_MIN : x == x ? (int32_t)x : 0;
}

uint32_t uir_bits_of(float x) { return (union { float f; uint32_t u; }){x}.u; }

float uir_from_bits(uint32_t bits) { return (union { uint32_t u; float f; }){bits}.f; }

int32_t uir_bitcast(float x) { return x == x ? (int32_t)uir_bits_of(x) : 0x7fc00000; }

float uir_as_real(int32_t bits) { return uir_from_bits((uint32_t)bits); }

float uir_fmax(float a, float b) {
  return a < b ? b : b < a ? a : a == b ? uir_from_bits(uir_bits_of(a) & uir_bits_of(b)) : a + b;
}

float uir_pick(bool condition, float a, float b) { return condition ? a : b; }

float uir_fma(float a, float b, float c) {
  #if __FP_FAST_FMAF || __FMA__ || __ARM_FEATURE_FMA
  return __builtin_fmaf(a, b, c);
  #else
  return a * b + c;
  #endif
}

// These two are memset, for a program that may have no loop: the zeros so far are copied again.
bool uir_double(char *bytes, size_t *done, size_t size) {
  size_t more = *done < size - *done ? *done : size - *done;
  memcpy(bytes + *done, bytes, more);
  return (*done += more) == size;
}

void uir_clear(void *memory, size_t size) {
  size_t done = 1;
  *(char *)memory = 0;
  (void)UIR_RETRY(uir_double(memory, &done, size));
}

// Vectors.

real uir_vsplat(float x) { return x - (real){0}; }

whole uir_vsplat_i32(int32_t x) { return x - (whole){0}; }

word uir_vbits_of(real x) { return (word)x; }

real uir_vfrom_bits(word bits) { return (real)bits; }

word uir_vone_if(whole condition) { return -(word)condition; }

whole uir_vpick_i32(whole condition, whole a, whole b) { return (condition & a) | (~condition & b); }

real uir_vpick(whole condition, real a, real b) {
  return (real)uir_vpick_i32(condition, (whole)a, (whole)b);
}

whole uir_vadd(whole a, whole b) { return (whole)((word)a + (word)b); }

whole uir_vmul(whole a, whole b) { return (whole)((word)a * (word)b); }

whole uir_vshl(whole a, whole b) { return (whole)((word)a << (word)(b & 31)); }

whole uir_vxor(whole a, whole b) { return a ^ b; }

whole uir_vless(whole a, whole b) { return a < b; }

whole uir_vless_bool(whole a, whole b) { return ~a & b; }

real uir_vas_real(whole bits) { return (real)bits; }

whole uir_vtruncate(real x) {
  // A NaN and what is too large become 0 before the conversion, and the latter INT32_MAX after it.
  real fits = (real)((whole)uir_vraised(x, splat(-2147483648.0f)) & (x < 2147483648.0f));
  return __builtin_convertvector(fits, whole) | ((x >= 2147483648.0f) & INT32_MAX);
}

real uir_vfma(real a, real b, real c) {
  // For Arm, Clang 14 would put the lanes back together only in pairs.
  #if __aarch64__
  __asm__("fmla %0.4s, %1.4s, %2.4s" : "+w"(c) : "w"(a), "w"(b));
  return c;
  #elif __FP_FAST_FMAF || __FMA__ || __ARM_FEATURE_FMA
  #pragma GCC unroll LANES
  for (int lane = 0; lane < LANES; lane++) c[lane] = __builtin_fmaf(a[lane], b[lane], c[lane]);
  return c;
  #else
  return a * b + c;
  #endif
}

whole uir_vmax(whole a, whole b) { return uir_vpick_i32(a < b, b, a); }

real uir_vfmax(real a, real b) {
  // The and of two equal lanes prefers +0.0, and a lane of all ones is a NaN.
  return (real)(((whole)uir_vraised(a, b) & (whole)uir_vraised(b, a)) | (a != a) | (b != b));
}

real uir_vat_least(real x, real least) { return uir_vpick(x <= least, least, x); }

whole uir_vbitcast(real x) { return uir_vpick_i32(x == x, (whole)x, uir_vsplat_i32(0x7fc00000)); }

real uir_valternate(const float *at) {
  // The second vector ends at the last element that is wanted.
  return UIR_SHUFFLE(*(const real *)at, *(const real *)(at + LANES - 1), EVERY_OTHER);
}

real uir_vgather(const float *from, whole at) {
  real x = {0};
  for (int lane = 0; lane < LANES; lane++) x[lane] = from[at[lane]];
  return x;
}

whole uir_vgather_i32(const int32_t *from, whole at) {
  whole x = {0};
  for (int lane = 0; lane < LANES; lane++) x[lane] = from[at[lane]];
  return x;
}

whole uir_vtruth(const bool *at) {
  typedef unsigned char bytes __attribute__((vector_size(LANES), aligned(1), may_alias));
  return __builtin_convertvector(*(const bytes *)at, whole) != 0;
}

void uir_vstore_bool(bool *at, whole mask) {
  typedef unsigned char bytes __attribute__((vector_size(LANES), aligned(1), may_alias));
  *(bytes *)at = __builtin_convertvector(-mask, bytes);
}

void uir_vprefetch(uintptr_t *next, int bytes) {
  // Into the second-level cache, since the first is busy with the block in hand.
  for (int at = 0; at < bytes; at += 64) __builtin_prefetch((void *)(*next + at), 0, 2);
  *next += bytes;
}

void uir_vtranspose(real *rows) {
  // Two rounds of zips transpose each 4x4 block in place. Then whole blocks change places.
  real old[LANES];
  #pragma GCC unroll 4
  for (int round = 1; round < LANES; round *= 2) {
    #pragma GCC unroll 16
    for (int r = 0; r < LANES; r++) old[r] = rows[r];
    #pragma GCC unroll 8
    for (int r = 0; r < LANES / 2; r++) {
      if (round < 4) {
        int a = r / 2 * 4 + r % 2;
        rows[2 * r] = UIR_SHUFFLE(old[a], old[a + 2], ZIP_LOW);
        rows[2 * r + 1] = UIR_SHUFFLE(old[a], old[a + 2], ZIP_HIGH);
      } else {
        int a = r / 4 * 8 + r % 4, b = (a + 4) % LANES;
        rows[r] = UIR_SHUFFLE(old[a], old[b], EVEN_BLOCKS);
        rows[r + LANES / 2] = UIR_SHUFFLE(old[a], old[b], ODD_BLOCKS);
      }
    }
  }
}

// Fused.

real uir_step(real p, real x, float c) { return fused(p, x, splat(c)); }
