"""What both dialects share in turning a statement into a node."""

import re

from . import options
from .errors import require
from .gradient import gradient
from .graph import make
from .node import ELEMENTWISE, MEMORY
from .scalars import INT_MAX, INT_MIN, ZERO, f32
from .sugar import SUGAR, expand_sugar

LISTS = dict(shrink="shape", expand="shape", reshape="shape", permute="order", pad="pads")
PLAIN = "stack index call assert load store after end stage gradient".split()
# The attributes of each op, in both dialects.
KEYS = {
    **dict.fromkeys((*ELEMENTWISE, *SUGAR, *PLAIN, *LISTS), ()),
    **dict.fromkeys(("cast", "bitcast", "alloc"), ("dtype",)),
    "buffer": ("dtype", "slot", "url", "sha256"),
    "reduce": ("op", "pop"),
    "range": ("axis",),
    "mma": ("ldc", "lda", "ldb"),
}
FLOAT = r"-?(inf|([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?)|nan"


def is_digits(text):
    return text.isascii() and text.isdigit()


def digits(text):
    require(is_digits(text), f"expected digits, not '{text}'")
    return int(text)


def integer(value):
    require(INT_MIN <= value <= INT_MAX, f"{value} does not fit in i32")
    return value


def literal(word):
    """Its value, or None if the word is no literal."""
    if word in ("true", "false"):
        return word == "true"
    if is_digits(word.removeprefix("-")):
        return integer(int(word))
    return f32(float(word)) if re.fullmatch(FLOAT, word) else None


def dtype_in(attributes):
    dtype = attributes.get("dtype")
    require(dtype in ZERO, "dtype= is missing or unknown")
    require(dtype != "i8" or options.has_gpu(), "there is no i8 yet")
    require(dtype != "f32" or not options.is_small(), "there is no f32 yet")
    return dtype


def storage(op, size, data, attributes):
    dtype = dtype_in(attributes)
    if op == "alloc":
        return make(op, arg=(size, dtype))
    if "url" in attributes or "sha256" in attributes:
        from .data_files import read_data

        require(data is None, "a buffer has data or a url, not both")
        data = read_data(attributes.get("url", ""), attributes.get("sha256"), size, dtype)
    elif data is not None:
        require(len(data) == size, "the data has the wrong length")
        require(all(type(x) is type(ZERO[dtype]) for x in data), "the data has the wrong dtype")
        require(dtype != "i8" or all(-128 <= x <= 127 for x in data), "the data is not bytes")
    return make(op, arg=(size, dtype, digits(attributes.get("slot", "")), data))


def movement(op, src, numbers):
    require(src, f"{op} needs an operand")
    require(LISTS[op] != "shape" or all(numbers), "a shape has no zeros")
    if op == "shrink":
        op = "view" if src[0].op in MEMORY else "window"
    return make(op, *src, arg=tuple(numbers))


def operation(op, src, attributes):
    """Any op that both dialects spell alike."""
    if op in SUGAR:
        return expand_sugar(op, src)
    if op == "gradient":
        return gradient(src)
    arg = None
    if op in ("cast", "bitcast"):
        arg = dtype_in(attributes)
    elif op == "reduce":
        arg = (attributes.get("op"), digits(attributes.get("pop", "1")))
    elif op == "range":
        arg = attributes.get("axis", "loop")
    elif op == "mma":
        require(options.has_gpu(), "there is no mma yet")
        arg = tuple(digits(attributes.get(key, "")) for key in KEYS[op])
    return make(op, *src, arg=arg)
