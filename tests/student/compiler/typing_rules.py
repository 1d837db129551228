"""The static rules that concern one node. Each gives the node's dtype and shape."""

from math import prod

from . import memory_rules, options
from .errors import require
from .node import ELEMENTWISE, MATH
from .options import planted

VOID = ("void", ())
NUMBERS = ("i32", "f32")
ANY = ("bool", "i32", "f32", "i8")
TAKES = {
    **dict.fromkeys(("add", "mul", "max", "cmplt"), NUMBERS),
    **dict.fromkeys(("div", "mod", "shl"), ("i32",)),
    **dict.fromkeys(("recip", *MATH), ("f32",)),
    **dict.fromkeys(("where", "cast", "detach"), ANY),
    "xor": ("i32", "bool"),
    "bitcast": NUMBERS,
}
UNARY = (*MATH, *"recip cast bitcast detach expand reshape permute pad stage reduce".split())
OUTSIDE = ("expand", "reshape", "permute", "pad", "stage", "reduce", "call", "assert", "range")
COUNTS = {**dict.fromkeys((*ELEMENTWISE, "assert"), 2), **dict.fromkeys((*UNARY, "range"), 1)}
COUNTS["where"] = 3
MOST_TRIPS = {"upcast": 32, "local": 1024, "warp": 32, "device": 16}


def type_of(node):
    op, src = node.op, node.src
    if op in memory_rules.RULES:
        return memory_rules.RULES[op](node)
    require(len(src) == COUNTS.get(op, len(src)), f"{op} has the wrong number of operands")
    require(all(x.is_value for x in src), f"{op} takes values")
    if op in OUTSIDE:
        require_outside(node)
    return elementwise(node) if op in ELEMENTWISE else RULES[op](node, *src)


def require_outside(node):
    require(not any(x.open for x in node.src), f"this {node.op} cannot depend on a counter")


def require_one_param_per_slot(params):
    require(len({param.arg[0] for param in params}) == len(params), "two params share a slot")


def require_scalars_in_week_1(node):
    require(not (options.is_small() and any(x.shape for x in node.src)), "week 1 needs scalars")


def elementwise(node):
    op, shape = node.op, node.src[0].shape
    require(all(x.shape == shape for x in node.src), f"{op} takes operands of one shape")
    if shape:
        require_outside(node)
    operands = node.src[1:] if op == "where" else node.src
    dtype = operands[0].dtype
    is_logic = dtype == "bool" and not options.classic and op in ("add", "mul", "max", "cmplt")
    require(dtype in TAKES[op] or is_logic, f"{op} does not take {dtype}")
    require(all(x.dtype == dtype for x in operands), f"{op} takes operands of one dtype")
    require(op != "where" or node.src[0].dtype == "bool", "where selects by a bool")
    require(op != "bitcast" or node.arg in NUMBERS, "bitcast gives i32 or f32")
    require(node.arg != "i8" or dtype in ("i32", "i8"), "only an integer casts to i8")
    return "bool" if op == "cmplt" else node.arg or dtype, shape


def const(node):
    return {bool: "bool", int: "i32", float: "f32"}[type(node.arg)], ()


def param(node):
    _, dtype, shape, _ = node.arg
    require(dtype != "i8" and len(shape) <= 1 and all(shape), "a param cannot have this type")
    return dtype, shape


def call(node, *src):
    require(src and not src[0].uses_memory, "a call needs a body without memory")
    require_scalars_in_week_1(node)
    body, *arguments = src
    require_one_param_per_slot(body.params)
    for formal in body.params:
        require(formal.arg[0] < len(arguments), "a param has no argument")
        actual = arguments[formal.arg[0]]
        require(actual.dtype == formal.dtype, "an argument has the wrong dtype")
        require(actual.shape == formal.shape, "an argument has the wrong shape")
        if formal.arg[3] and not planted("limits-unchecked"):
            require(formal.lo <= actual.lo and actual.hi <= formal.hi, "an argument is off limits")
    return body.dtype, body.shape


def assertion(node, left, right):
    require_scalars_in_week_1(node)
    require((left.dtype, left.shape) == (right.dtype, right.shape), "assert needs one type")
    require(left.dtype != "i8", "there is no assert on i8")
    require(options.classic or is_literal(right), "assert compares with a literal")
    return VOID


def is_literal(node):
    return node.op == "const" or node.op == "stack" and all(map(is_literal, set(node.src)))


def stack(node, *items):
    if not items and not options.classic:
        return VOID
    require_scalars_in_week_1(node)
    require(len({(x.dtype, x.shape) for x in items}) == 1, "stack takes values of one type")
    return items[0].dtype, (len(items), *items[0].shape)


def index(node, *src):
    require(len(src) >= 2 and len(src) - 1 <= len(src[0].shape), "index has a wrong count")
    source, *positions = src
    for position, length in zip(positions, source.shape, strict=False):
        memory_rules.require_scalar_i32(position)
        if not options.classic:
            memory_rules.require_within(position, 1, length)
    return source.dtype, source.shape[len(positions) :]


def window(node, source, *offsets):
    require(len(offsets) == len(node.arg) == len(source.shape), "shrink has the wrong rank")
    for offset, size, length in zip(offsets, node.arg, source.shape, strict=True):
        memory_rules.require_scalar_i32(offset)
        memory_rules.require_within(offset, size, length)
    if not options.classic and source.shape and not planted("window-in-loop"):
        require_outside(node)
    return source.dtype, node.arg


def expand(node, source):
    shape = node.arg
    require(shape and len(source.shape) in (0, len(shape)), "expand has the wrong rank")
    if not planted("expand-grows-any-axis"):
        pairs = zip(source.shape, shape, strict=False)
        require(all(old in (1, new) for old, new in pairs), "only an axis of size 1 grows")
    return source.dtype, shape


def reshape(node, source):
    require(prod(node.arg) == source.size, "reshape changes the number of elements")
    return source.dtype, node.arg


def permute(node, source):
    require(sorted(node.arg) == list(range(len(source.shape))), "permute needs each axis once")
    return source.dtype, tuple(source.shape[axis] for axis in node.arg)


def pad(node, source):
    require(len(node.arg) == 2 * len(source.shape), "pad takes two numbers for each axis")
    sizes = zip(node.arg[::2], source.shape, node.arg[1::2], strict=True)
    return source.dtype, tuple(map(sum, sizes))


def reduce(node, source):
    fold, pop = node.arg
    require(source.dtype in NUMBERS and fold in ("add", "mul", "max"), "reduce cannot fold this")
    require(1 <= pop <= len(source.shape), "pop is not from 1 to the rank")
    return source.dtype, source.shape[pop:]


def counter(node, trips):
    memory_rules.require_scalar_i32(trips)
    gpu_axes = ("global", "local", "warp", "device") if options.has_gpu() else ()
    require(node.arg in ("loop", "upcast", "thread", *gpu_axes), "unknown axis")
    if node.arg in MOST_TRIPS:
        require(trips.op == "const", f"axis={node.arg} needs a constant count")
        if not (node.arg == "upcast" and planted("upcast-any-count")):
            require(1 <= trips.arg <= MOST_TRIPS[node.arg], f"a bad count for axis={node.arg}")
    return "i32", ()


RULES = {
    **{rule.__name__: rule for rule in (const, param, call, stack, index, window)},
    **{rule.__name__: rule for rule in (expand, reshape, permute, pad, reduce)},
    "stage": lambda node, source: (source.dtype, source.shape),
    "assert": assertion,
    "range": counter,
}
