"""What each op on values computes. A scalar is a Python number, and a tensor a row-major list."""

from math import prod

from .errors import require
from .node import ELEMENTWISE
from .options import planted
from .recipes import RECIPES
from .scalars import ZERO, arithmetic, conversion


def strides(shape):
    return [prod(shape[axis + 1 :]) for axis in range(len(shape))]


def source_strides(node):
    """For an expand, a permute or a window: how far a step on each axis moves in the operand."""
    shape = node.src[0].shape
    steps = strides(shape)
    if node.op == "permute":
        if planted("permute-inverted"):
            return [steps[node.arg.index(axis)] for axis in range(len(shape))]
        return [steps[axis] for axis in node.arg]
    if not shape:
        return [0] * len(node.shape)
    return [0 if size == 1 else step for size, step in zip(shape, steps, strict=True)]


def dot(xs, ys):
    return sum(x * y for x, y in zip(xs, ys, strict=False))


def positions(start, shape, steps):
    found = [start]
    for size, step in zip(shape, steps, strict=True):
        found = [at + k * step for at in found for k in range(size)]
    return found


def scalar_function(node):
    if node.op in ("cast", "bitcast"):
        return conversion(node.op, node.src[0].dtype, node.dtype)
    return RECIPES.get(node.op) or arithmetic(node.op, node.dtype)


def function_of(node):
    """The function from its operands' values to the node's."""
    if node.op == "const":
        return lambda: node.arg
    if node.op in ELEMENTWISE:
        function = scalar_function(node)
        return (lambda *lists: list(map(function, *lists))) if node.shape else function
    require(node.op != "param", "a param is outside every call")

    def compute(*values):
        elements = ON_LISTS[node.op](node, *map(as_list, values))
        return elements if node.shape else elements[0]

    return compute


def as_list(value):
    return value if isinstance(value, list) else [value]


def index(node, source, *indices):
    shape, start = node.src[0].shape, 0
    for (position,), length, step in zip(indices, shape, strides(shape), strict=False):
        lowest = -length if planted("negative-index") else 0
        require(lowest <= position < length, "an index is out of range")
        start += position % length * step
    return source[start : start + node.size]


def gather(node, source, *offsets):
    steps = source_strides(node)
    start = dot([offset for (offset,) in offsets], steps)
    return [source[at] for at in positions(start, node.shape, steps)]


def pad(node, source):
    result, steps = [ZERO[node.dtype]] * node.size, strides(node.shape)
    before = node.arg[1::2] if planted("pads-swapped") else node.arg[::2]
    for at, x in zip(positions(dot(before, steps), node.src[0].shape, steps), source, strict=True):
        result[at] = x
    return result


def reduce(node, source):
    fold, size = arithmetic(node.arg[0], node.dtype), node.size
    if node.arg[0] == "add" and planted("sum-from-zero"):
        source = [ZERO[node.dtype]] * size + source
    totals = source[:size]
    for start in range(size, len(source), size):
        totals = list(map(fold, totals, source[start : start + size]))
    return totals


def are_equal(node, left, right):
    return [all(a == b or a != a and b != b for a, b in zip(left, right, strict=True))]


ON_LISTS = {
    **dict.fromkeys(("expand", "permute", "window"), gather),
    **dict.fromkeys(("reshape", "stage"), lambda node, source: source),
    "stack": lambda node, *items: [x for item in items for x in item],
    "index": index,
    "pad": pad,
    "reduce": reduce,
    "assert": are_equal,
}
