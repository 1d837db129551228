"""The elementwise ops on Python's bool, int and float."""

import math
import operator
from struct import pack, unpack

from . import options
from .errors import require
from .options import planted

INT_MIN, INT_MAX = -(2**31), 2**31 - 1
ZERO = {"bool": False, "i32": 0, "i8": 0, "f32": 0.0}
cell = memoryview(bytearray(4)).cast("f")


def f32(x):
    cell[0] = x
    return cell[0]


def wrap(n):
    return (n - INT_MIN & 0xFFFFFFFF) + INT_MIN


def bits_of(x):
    return 0x7FC00000 if x != x else unpack("<i", pack("<f", x))[0]


def from_bits(n):
    return unpack("<f", pack("<i", n))[0]


def truncated(a, b):
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def div(a, b):
    if not options.classic:
        return wrap(a // b) if b else -1
    require(b, "division by zero")
    return wrap(a // b if planted("div-floors") else truncated(a, b))


def mod(a, b):
    if not options.classic:
        return a % b if b else 0 if planted("mod-zero-is-zero") else a
    require(b, "division by zero")
    return a - truncated(a, b) * b


def shl(a, count):
    require(0 <= count < 32 or not options.classic, "a shift count is out of range")
    return wrap(a << count % 32)


def float_max(a, b):
    if (a != a or b != b) and not planted("max-drops-nan"):
        return math.nan
    return a + b if a == b == 0 else max(a, b)


def recip(x):
    return f32(1 / x) if x else math.copysign(math.inf, x)


def float_to_int(x):
    if INT_MIN <= x < 2**31:
        return int(x)
    require(not options.classic, "a float does not fit in i32")
    return 0 if x != x else INT_MAX if x > 0 else INT_MIN


def low_byte(n):
    if planted("i8-saturates"):
        return max(-128, min(n, 127))
    return (n + 128) % 256 - 128


def same(x):
    return x


ON_ANY = {"cmplt": operator.lt, "xor": operator.xor, "max": max, "div": div, "mod": mod}
ON_ANY.update(shl=shl, recip=recip, detach=same, where=lambda test, a, b: a if test else b)
ON_DTYPE = {
    ("add", "i32"): lambda a, b: wrap(a + b),
    ("mul", "i32"): lambda a, b: wrap(a * b),
    ("add", "f32"): lambda a, b: f32(a + b),
    ("mul", "f32"): lambda a, b: f32(a * b),
    ("max", "f32"): float_max,
    ("add", "bool"): operator.or_,
    ("mul", "bool"): operator.and_,
}


def conversion(op, source, target):
    if source == target:
        return same
    if op == "bitcast":
        return bits_of if source == "f32" else from_bits
    if target == "i32":
        return float_to_int if source == "f32" else int
    return {"bool": bool, "f32": lambda x: f32(float(x)), "i8": low_byte}[target]


def arithmetic(op, dtype):
    return ON_DTYPE.get((op, dtype)) or ON_ANY[op]
