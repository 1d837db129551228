// Helpers that an x86 instruction does better than C can say. Each gives the bits of the
// helper of the same name, and takes its place. Most are assembly, because <immintrin.h> takes
// longer to compile than a kernel does, and the builtins behind it differ between compilers.
//
// A target takes the first that it finds from its own heading down.

// avx512.

real uir_vfma(real a, real b, real c) { return __builtin_ia32_vfmaddps512_mask(a, b, c, -1, 4); }

real uir_vfloor(real x) {
  __asm__("vrndscaleps $9, %1, %0" : "=v"(x) : "v"(x));
  return x;
}

real uir_vscaled(real x, real n) {
  // The mask spares the lanes that come to 0 a slow underflow.
  uint16_t live;
  __asm__("vcmpneqps %1, %2, %0" : "=Yk"(live) : "v"(n), "v"(uir_vsplat(-152.0f)));
  __asm__("vscalefps %2, %1, %0%{%3%}%{z%}" : "=v"(x) : "v"(x), "v"(n), "Yk"(live));
  return x;
}

real uir_vfmax(real a, real b) {
  uint16_t is_nan;
  real larger = (real)((whole)uir_vraised(a, b) & (whole)uir_vraised(b, a));
  __asm__("vcmpunordps %1, %2, %0" : "=Yk"(is_nan) : "v"(a), "v"(b));
  __asm__("vaddps %1, %2, %0%{%3%}" : "+v"(larger) : "v"(a), "v"(b), "Yk"(is_nan));
  return larger;
}

// avx2.

float uir_fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }

real uir_vfma(real a, real b, real c) {
  #if __clang_major__ > 16
  return __builtin_elementwise_fma(a, b, c);
  #else
  return __builtin_ia32_vfmaddps256(a, b, c);
  #endif
}

real uir_vraised(real x, real least) {
  __asm__("vmaxps %1, %2, %0" : "=v"(x) : "v"(x), "v"(least));
  return x;
}

real uir_vlowered(real x, real most) {
  __asm__("vminps %1, %2, %0" : "=v"(x) : "v"(x), "v"(most));
  return x;
}

real uir_vfloor(real x) {
  __asm__("vroundps $9, %1, %0" : "=x"(x) : "x"(x));
  return x;
}
