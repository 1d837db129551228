// The helpers that emitted C may call. Only those that it mentions are copied into it.
//
// In the second part, `real`, `whole` and `word` stand for the
// target's vectors of f32, i32 and unsigned lanes. A vector of bools is a `whole` of -1 or 0.

int32_t uir_add(int32_t a, int32_t b) { return (int32_t)((uint32_t)a + (uint32_t)b); }

int32_t uir_mul(int32_t a, int32_t b) { return (int32_t)((uint32_t)a * (uint32_t)b); }

int32_t uir_shl(int32_t a, int32_t b) { return (int32_t)((uint32_t)a << (b & 31)); }

int32_t uir_max(int32_t a, int32_t b) { return a < b ? b : a; }

bool uir_less(int32_t a, int32_t b) { return a < b; }

int32_t uir_xor(int32_t a, int32_t b) { return a ^ b; }

int32_t uir_div(int32_t a, int32_t b) { return b == -1 ? uir_mul(a, -1) : a / b; }

int32_t uir_mod(int32_t a, int32_t b) { return b == -1 ? 0 : a % b; }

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

float uir_fmax(float a, float b) {
  return a < b ? b : b < a ? a : a == b ? uir_from_bits(uir_bits_of(a) & uir_bits_of(b)) : a + b;
}

float uir_pick(bool condition, float a, float b) { return condition ? a : b; }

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

whole uir_vless(whole a, whole b) { return a < b; }

whole uir_vmax(whole a, whole b) { return uir_vpick_i32(a < b, b, a); }

real uir_vfmax(real a, real b) {
  // The and of two equal lanes prefers +0.0, and a lane of all ones is a NaN.
  return (real)(((whole)uir_vraised(a, b) & (whole)uir_vraised(b, a)) | (a != a) | (b != b));
}

real uir_vat_least(real x, real least) { return uir_vpick(x <= least, least, x); }

whole uir_vbitcast(real x) { return uir_vpick_i32(x == x, (whole)x, uir_vsplat_i32(0x7fc00000)); }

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
