"""Inlines calls and rewrites scalars bottom-up. Each rule gives a simpler node, or None."""

from . import options
from .calls import inline_calls
from .errors import Invalid
from .graph import const, make, with_operands
from .intervals import ALL
from .node import ELEMENTWISE
from .options import planted
from .tensors import scalar_function


def simplify(out):
    return inline_calls([out], lambda node, src: rewritten(with_operands(node, src)))[out]


def rewritten(node):
    """The operands are already as simple as they get."""
    if node.op == "index":
        return pick_from_stack(node) or node
    if node.op in ELEMENTWISE and not node.shape:
        for rule in RULES:
            if result := rule(node, *node.src):
                return result
    return node


def build(op, *src):
    return rewritten(make(op, *src))


def is_const(node, value):
    return node.op == "const" and repr(node.arg) == repr(value)


def pick_from_stack(node):
    source, position, *rest = node.src
    if source.op == "stack" and position.op == "const" and 0 <= position.arg < len(source.src):
        item = source.src[position.arg]
        return build("index", item, *rest) if rest else item
    return None


def fold(node, *src):
    if any(x.op != "const" for x in src) or node.dtype == "i8":
        return None
    try:
        return const(scalar_function(node)(*[x.arg for x in src]))
    except Invalid:
        if planted("fold-raises"):
            raise
        return None


def constant_to_the_right(node, x, *rest):
    if node.op in ("add", "mul", "max", "xor") and x.op == "const":
        return build(node.op, *rest, x)
    return None


def select(node, x, *arms):
    if node.op == "where" and (x.op == "const" or arms[0] is arms[1]):
        return arms[0] if x.arg is True else arms[1]
    return x if node.op == "cast" and x.dtype == node.dtype else None


def same_operands(node, x, y=None, *_):
    if x is y and node.op == "max":
        return x
    if x is y and node.op in ("cmplt", "xor"):
        return const(False if node.dtype == "bool" else 0)
    return None


NEUTRAL = {
    "add": (0, -0.0, False),
    "mul": (1, 1.0, True),
    "xor": (0, False),
    "shl": (0,),
    "div": (1,),
}


def neutral_element(node, x, y=None, *_):
    if any(is_const(y, value) for value in NEUTRAL.get(node.op, ())):
        return x
    return x if planted("float-plus-zero") and node.op == "add" and is_const(y, 0.0) else None


def zero_result(node, x, y=None, *_):
    if node.op == "mul" and (is_const(y, 0) or planted("float-times-zero") and is_const(y, 0.0)):
        return y
    return const(0) if node.op == "mod" and is_const(y, 1) else None


def zero_divisor(node, x, y=None, *_):
    if options.classic or node.op not in ("div", "mod") or not is_const(y, 0):
        return None
    return x if node.op == "mod" else const(-1)


def merge_constants(node, x, y=None, *_):
    if node.op not in ("add", "mul") or x.op != node.op or not y.op == x.src[1].op == "const":
        return None
    if node.dtype == "f32" and not planted("floats-reassociate"):
        return None
    merged = build(node.op, x.src[0], build(node.op, x.src[1], y))
    # If the merged constant wraps, the interval that an index of 10-411 relies on can be lost.
    return merged if options.classic or node.lo <= merged.lo <= merged.hi <= node.hi else None


def by_intervals(node, x, y=None, *_):
    if node.op not in ("cmplt", "max", "div", "mod") or x.dtype != "i32":
        return None
    if node.op == "cmplt":
        is_below = x.hi <= y.lo if planted("cmplt-touching-limits") else x.hi < y.lo
        return const(True) if is_below else const(False) if x.lo >= y.hi else None
    if node.op == "max":
        return x if x.lo >= y.hi else y if y.lo >= x.hi else None
    if 0 <= x.lo and x.hi < y.lo:
        return x if node.op == "mod" else const(0)
    return None


def cancel_factor(node, x, y=None, *_):
    if node.op == "div" and x.op == "mul" and x.src[1] is y and y.op == "const" and y.arg:
        if (x.lo, x.hi) != ALL or planted("double-then-halve"):
            return x.src[0]
    return None


RULES = (
    fold,
    constant_to_the_right,
    select,
    same_operands,
    neutral_element,
    zero_result,
    zero_divisor,
    merge_constants,
    by_intervals,
    cancel_factor,
)
