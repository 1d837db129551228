"""The ops that mean their expansions."""

import math

from .errors import require
from .graph import filled, make
from .options import planted
from .scalars import f32

LN2 = f32(math.log(2))
NUMBERS, FLOATS = ("i32", "f32"), ("f32",)


def with_number(op, x, number):
    return make(op, x, filled(f32(number) if x.dtype == "f32" else number, x.shape))


def neg(x):
    return with_number("mul", x, -1)


def floor(x):
    is_small = with_number("cmplt", make("max", x, neg(x)), 2.0**23)
    safe = make("where", is_small, x, filled(0.0, x.shape))
    whole = make("cast", make("cast", safe, arg="i32"), arg="f32")
    went_up = make("cmplt", safe, whole)
    lowered = make("where", went_up, with_number("add", whole, -1), whole)
    return make("where", is_small, lowered, whole if planted("floor-of-large") else x)


def cmpeq(x, y):
    yes = filled(True, x.shape)
    if x.dtype == "bool":
        return make("xor", make("xor", x, y), yes)
    no = filled(False, x.shape)
    return make("where", make("cmplt", x, y), no, make("where", make("cmplt", y, x), no, yes))


def matmul(a, b):
    require(len(a.shape) == len(b.shape) == 2, "matmul takes matrices")
    (m, k), (rows, n) = a.shape, b.shape
    require(k == rows, "matmul takes [M K] and [K N]")
    left = make("permute", make("reshape", a, arg=(m, k, 1)), arg=(1, 0, 2))
    right = make("reshape", b, arg=(k, 1, n))
    products = make("mul", *(make("expand", side, arg=(k, m, n)) for side in (left, right)))
    return make("reduce", products, arg=("add", 1))


# op: (number of operands, dtypes, expansion)
SUGAR = {
    "neg": (1, NUMBERS, neg),
    "sub": (2, NUMBERS, lambda x, y: make("add", x, neg(y))),
    "relu": (1, NUMBERS, lambda x: with_number("max", x, 0)),
    "fdiv": (2, FLOATS, lambda x, y: make("mul", x, make("recip", y))),
    "exp": (1, FLOATS, lambda x: make("exp2", with_number("mul", x, 1 / math.log(2)))),
    "log": (1, FLOATS, lambda x: with_number("mul", make("log2", x), LN2)),
    "floor": (1, FLOATS, floor),
    "cmpeq": (2, ("i32", "bool"), cmpeq),
    "matmul": (2, NUMBERS, matmul),
}


def expand_sugar(op, src):
    count, dtypes, expansion = SUGAR[op]
    require(len(src) == count, f"{op} has the wrong number of operands")
    require(all(x.is_value and x.dtype in dtypes for x in src), f"{op} cannot take this operand")
    return expansion(*src)
