// exp2, log2, sqrt and sin, defined once.
//
// The interpreter includes this file as C++, and the emitter copies its functions into the C, as
// scalar or as vector code. So it keeps to what all three can say: `real` and `word` are f32 and
// unsigned 32-bit lanes, and there are no branches, only pick(condition, a, b). `splat` makes a
// real of a literal. A NaN may turn the integer lanes into garbage, which wraps harmlessly.

// These two leave a NaN in x as it is.
real uir_raised(real x, real least) { return pick(x < least, least, x); }

real uir_lowered(real x, real most) { return pick(most < x, most, x); }

// A step of Horner's rule. These are all that --fast-math fuses in a recipe.
real uir_step(real p, real x, float c) { return p * x + c; }

real uir_floor(real x) {
  // Below 2^22, adding 1.5 * 2^23 rounds to a whole number and leaves it in the low bits.
  real shifted = x + 12582912.0f;
  return from_bits(bits_of(shifted) - one_if(x < shifted - 12582912.0f)) - 12582912.0f;
}

real uir_scaled(real x, real n) {
  // x * 2^n, for x near 1 and a whole n from -152 to 128, in two steps. The first is exact, so any
  // split gives the definition's bits. This one makes the second factor 0 at -152, which avoids a
  // slow subnormal product.
  word biased = bits_of(n + 12583064.0f);
  word second = biased >> 1 << 23;
  return x * from_bits(((biased + 102u) << 23) - second) * from_bits(second);
}

real uir_exp2(real x) {
  // The definition clamps at -150. Everything from there down gives 0, and so does -152.
  x = uir_lowered(uir_raised(x, splat(-152.0f)), splat(128.0f));
  real n = uir_floor(x + 0.5f);
  real f = x - n;
  real p = uir_step(uir_step(splat(1.5252734e-05f), f, 0.0001540353f), f, 0.0013333558f);
  p = uir_step(uir_step(uir_step(p, f, 0.009618129f), f, 0.05550411f), f, 0.2402265f);
  p = uir_step(uir_step(p, f, 0.6931472f), f, 1.0f);
  return uir_scaled(p, n);
}

real uir_log2(real x) {
  real normal = pick(x < 1.1754944e-38f, x * 8388608.0f, x);
  real m = from_bits((bits_of(normal) & 0x7fffffu) | 0x3f800000u);
  // The exponent field becomes a real as the low bits of 2^23.
  real e = from_bits(bits_of(normal) >> 23 | 0x4b000000u) - 8388735.0f;
  e = pick(x < 1.1754944e-38f, e - 23.0f, e);
  e = pick(m > 1.4142135f, e + 1.0f, e);
  m = pick(m > 1.4142135f, m * 0.5f, m);
  real s = (m - 1.0f) * (1.0f / (m + 1.0f));
  real z = s * s;
  real q = uir_step(uir_step(splat(0.3205989f), z, 0.41219857f), z, 0.57707804f);
  q = uir_step(uir_step(q, z, 0.9617967f), z, 2.88539f);
  real y = pick(x < INFINITY, e + s * q, x);
  return pick(x < 0.0f, splat(NAN), pick(x == 0.0f, splat(-INFINITY), y));
}

real uir_sqrt(real x) {
  real y = uir_exp2(uir_log2(x) * 0.5f);
  y = (y + x * (1.0f / y)) * 0.5f;
  return pick(x == 0.0f, x, pick(x == INFINITY, x, y));
}

real uir_sin(real x) {
  real turns = x * 0.15915494f + 0.5f;
  // Below 2^23, adding and taking away 2^23 of the same sign rounds to a whole number.
  real big = pick(turns < 0.0f, splat(-8388608.0f), splat(8388608.0f));
  real k = turns + big - big;
  k = pick(turns < k, k - 1.0f, k);
  k = pick(from_bits(bits_of(turns) & 0x7fffffffu) < 8388608.0f, k, turns);
  real r = (x + k * -6.28125f) + k * -0.0019353072f;
  r = pick(r > 1.5707964f, 3.1415927f - r, pick(r < -1.5707964f, -3.1415927f - r, r));
  r = pick(r > 1.5707964f, splat(1.5707964f), pick(r < -1.5707964f, splat(-1.5707964f), r));
  real z = r * r;
  real q = uir_step(uir_step(splat(1.6059044e-10f), z, -2.5052108e-08f), z, 2.7557319e-06f);
  q = uir_step(uir_step(q, z, -0.0001984127f), z, 0.008333334f);
  return r * uir_step(uir_step(q, z, -0.16666667f), z, 1.0f);
}
