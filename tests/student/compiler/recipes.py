"""exp2, log2, sqrt and sin as the course defines them, rounded after every step."""

import math

from .scalars import bits_of, f32, from_bits, recip

LN2 = math.log(2)
PI, HALF_PI = f32(math.pi), f32(math.pi / 2)
# Coefficients, from the highest power down.
EXP2 = [f32(LN2**k / math.factorial(k)) for k in range(7, -1, -1)]
LOG2 = [f32(2 / (k * LN2)) for k in (9, 7, 5, 3, 1)]
SIN = [f32((-1) ** j / math.factorial(2 * j + 1)) for j in range(6, -1, -1)]


def horner(coefficients, x):
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = f32(f32(total * x) + coefficient)
    return total


def exp2(x):
    if x != x:
        return x
    x = min(max(x, -150.0), 128.0)
    n = math.floor(f32(x + 0.5))
    half = int(n / 2)
    return f32(f32(horner(EXP2, f32(x - n)) * 2.0**half) * 2.0 ** (n - half))


def log2(x):
    if not 0 < x < math.inf:
        return -math.inf if x == 0 else math.nan if x < 0 else x
    scale = 23 if x < 2.0**-126 else 0
    bits = bits_of(x * 2.0**scale)
    exponent, mantissa = (bits >> 23) - 127 - scale, from_bits(bits & 0x7FFFFF | 0x3F800000)
    if mantissa > f32(1.4142135):
        exponent, mantissa = exponent + 1, mantissa / 2
    s = f32(f32(mantissa - 1) * recip(f32(mantissa + 1)))
    return f32(exponent + f32(s * horner(LOG2, f32(s * s))))


def sqrt(x):
    if not 0 < x < math.inf:
        return math.nan if x < 0 else x
    y = exp2(f32(log2(x) * 0.5))
    return f32(f32(y + f32(x * recip(y))) * 0.5)


def sin(x):
    if not math.isfinite(x):
        return math.nan
    k = float(math.floor(f32(f32(x * f32(0.5 / math.pi)) + 0.5)))
    r = f32(f32(x + f32(k * -6.28125)) + f32(k * f32(6.28125 - 2 * math.pi)))
    if abs(r) > HALF_PI:
        r = f32(math.copysign(PI, r) - r)
    r = min(max(r, -HALF_PI), HALF_PI)
    return f32(r * horner(SIN, f32(r * r)))


RECIPES = {"exp2": exp2, "log2": log2, "sqrt": sqrt, "sin": sin}
