"""The C for literals and elementwise ops, and the helper functions that it calls."""

import math

from . import options
from .node import MATH
from .options import planted
from .recipes import EXP2, LOG2, SIN
from .scalars import INT_MIN

TYPES = {"f32": "float", "i32": "int32_t", "bool": "bool", "i8": "int8_t"}
HEADER = """#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#define WRAP(a, op, b) ((int32_t)((uint32_t)(a) op (uint32_t)(b)))
"""


def literal(value):
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return "INT32_MIN" if value == INT_MIN else str(value)
    if not math.isfinite(value):
        return "NAN" if value != value else "INFINITY" if value > 0 else "-INFINITY"
    return f"{value:#.6g}f" if planted("c-short-floats") else f"{value:#.9g}f"


def expression(node, *operands):
    if node.op in ("cast", "bitcast"):
        return conversion(node.op, node.src[0].dtype, node.dtype, *operands)
    if node.op in MATH:
        return f"{node.op}{'f' if planted('c-libm') else '_f32'}({operands[0]})"
    return arithmetic(node.op, node.src[-1].dtype, *operands)


def conversion(op, source, target, x):
    if source == target:
        return x
    if op == "bitcast":
        return f"bits_of({x})" if source == "f32" else f"from_bits({x})"
    if target == "bool":
        return f"{x} != 0"
    if source == "f32" and not options.classic and not planted("c-cast-unclamped"):
        return f"clamped({x})"
    return f"({TYPES[target]}){x}"


FORMS = {
    "add": "{} + {}",
    "mul": "{} * {}",
    "cmplt": "{} < {}",
    "xor": "{} ^ {}",
    "recip": "1.0f / {}",
    "where": "{} ? {} : {}",
    "detach": "{}",
    "shl": "WRAP({}, <<, {} & 31)",
    ("add", "i32"): "WRAP({}, +, {})",
    ("mul", "i32"): "WRAP({}, *, {})",
    ("add", "bool"): "{} | {}",
    ("mul", "bool"): "{} & {}",
    "max": "{0} > {1} ? {0} : {1}",
    ("max", "f32"): "max_f32({}, {})",
}


def arithmetic(op, dtype, *operands):
    if op in ("div", "mod"):
        if op == "div" and planted("c-int-min-div"):
            return "{} / {}".format(*operands)
        is_floored = not options.classic and not planted("c-div-truncates")
        return f"{'floor' if is_floored else 'trunc'}_{op}({', '.join(operands)})"
    if op == "add" and planted("c-signed-overflow"):
        return FORMS[op].format(*operands)
    return (FORMS.get((op, dtype)) or FORMS[op]).format(*operands)


def polynomial(coefficients, x):
    text = f"{coefficients[0]:#.9g}f"
    for coefficient in coefficients[1:]:
        text = f"({text} * {x} + {coefficient:#.9g}f)"
    return text


# Each uses only those above it.
HELPERS = f"""
int32_t trunc_div(int32_t a, int32_t b) {{ return b == -1 ? WRAP(0, -, a) : b ? a / b : -1; }}

int32_t trunc_mod(int32_t a, int32_t b) {{ return b == -1 ? 0 : b ? a % b : a; }}

int32_t floor_div(int32_t a, int32_t b) {{
  return trunc_div(a, b) - (b && trunc_mod(a, b) && (a < 0) != (b < 0));
}}

int32_t floor_mod(int32_t a, int32_t b) {{ return WRAP(a, -, WRAP(floor_div(a, b), *, b)); }}

int32_t clamped(float x) {{
  return x != x ? 0 : x >= 2147483648.0f ? INT32_MAX : x < -2147483648.0f ? INT32_MIN : (int32_t)x;
}}

float max_f32(float a, float b) {{
  return a != a || b != b ? NAN : a == 0 && b == 0 ? a + b : a > b ? a : b;
}}

int32_t bits_of(float x) {{ int32_t n; memcpy(&n, &x, 4); return x != x ? 0x7fc00000 : n; }}

float from_bits(int32_t n) {{ float x; memcpy(&x, &n, 4); return x; }}

float exp2_f32(float x) {{
  if (x != x) return x;
  x = x < -150.0f ? -150.0f : x > 128.0f ? 128.0f : x;
  int32_t n = (int32_t)floorf(x + 0.5f), half = n / 2;
  float f = x - (float)n, p = {polynomial(EXP2, "f")};
  return p * from_bits((half + 127) << 23) * from_bits((n - half + 127) << 23);
}}

float log2_f32(float x) {{
  if (!(x > 0 && x < INFINITY)) return x == 0 ? -INFINITY : x < 0 ? NAN : x;
  bool is_tiny = x < 1.17549435e-38f;
  int32_t bits = bits_of(is_tiny ? x * 8388608.0f : x), e = (bits >> 23) - (is_tiny ? 150 : 127);
  float m = from_bits((bits & 0x7fffff) | 0x3f800000);
  if (m > 1.4142135f) {{ m *= 0.5f; ++e; }}
  float s = (m - 1.0f) * (1.0f / (m + 1.0f)), z = s * s;
  return (float)e + s * {polynomial(LOG2, "z")};
}}

float sqrt_f32(float x) {{
  if (!(x > 0 && x < INFINITY)) return x < 0 ? NAN : x;
  float y = exp2_f32(log2_f32(x) * 0.5f);
  return (y + x * (1.0f / y)) * 0.5f;
}}

float sin_f32(float x) {{
  if (!(x > -INFINITY && x < INFINITY)) return NAN;
  float k = floorf(x * 0.15915494f + 0.5f), top = 1.5707964f;
  float r = (x + k * -6.28125f) + k * -0.0019353072f;
  r = r > top ? 3.1415927f - r : r < -top ? -3.1415927f - r : r;
  r = r > top ? top : r < -top ? -top : r;
  float z = r * r;
  return r * {polynomial(SIN, "z")};
}}
""".strip().split("\n\n")


def with_helpers(code, qualifiers):
    """A whole file: the code, after the helpers that it needs."""
    for helper in reversed(HELPERS):
        if helper.partition("(")[0].split()[-1] + "(" in code:
            code = f"{qualifiers} {helper}\n{code}"
    return HEADER + code
