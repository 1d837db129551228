"""The least and the most that a node can be, from its operands' intervals."""

from . import options
from .options import planted
from .scalars import INT_MAX, INT_MIN, truncated

ALL = (INT_MIN, INT_MAX)
FULL = {"bool": (0, 1), "i8": (-128, 127)}


def interval(node):
    full = FULL.get(node.dtype, ALL)
    if node.dtype in ("f32", "void") or options.classic and node.dtype != "i32":
        return full
    ends = common(node) or (classic(node) if options.classic else total(node))
    if not ends:
        return full
    lo, hi = int(min(ends)), int(max(ends))
    if node.dtype == "bool":
        return (0, 0) if lo == hi == 0 else (0, 1) if lo <= 0 <= hi else (1, 1)
    return (lo, hi) if full[0] <= lo and hi <= full[1] else full


def ends_of(*nodes):
    return [end for node in nodes for end in (node.lo, node.hi)]


def common(node):
    """Like `classic` and `total`, gives numbers that span the interval, or None for any value."""
    if node.op == "const":
        return [node.arg]
    if node.op == "range":
        return [0, max(node.src[0].hi - 1, 0)]
    if node.op not in ("add", "mul", "max"):
        return None
    a, b = node.src
    if node.op == "add":
        return [a.lo + b.lo, a.hi + b.hi]
    if node.op == "max":
        return [max(a.lo, b.lo), max(a.hi, b.hi)]
    if planted("product-interval"):
        return [a.lo * b.lo, a.hi * b.hi]
    return [x * y for x in ends_of(a) for y in ends_of(b)]


def classic(node):
    op, src = node.op, node.src
    if op == "div" and not src[1].lo <= 0 <= src[1].hi:
        return [truncated(x, y) for x in ends_of(src[0]) for y in ends_of(src[1])]
    if op == "mod" and src[1].op == "const" and src[1].arg > 0:
        top = src[1].arg - 1
        return [0, min(top, src[0].hi)] if src[0].lo >= 0 else [-top, top]
    if op == "cast" and src[0].dtype == "bool":
        return [0, 1]
    if op == "where":
        return ends_of(*src[1:])
    if op == "index" and src[0].op == "stack":
        return ends_of(*src[0].src)
    return None


def total(node):
    op, src = node.op, node.src
    if op == "param":
        return node.arg[3]
    if op in ("call", "index") or op == "cast" and src[0].dtype != "f32":
        return ends_of(src[0])
    if op == "stack":
        return ends_of(*src)
    if op == "where":
        test, yes, no = src
        return ends_of(yes, no) if test.lo != test.hi else ends_of(yes if test.lo else no)
    if op in ("div", "mod", "xor", "shl", "cmplt"):
        return total_binary(op, *src)
    return None


def total_binary(op, a, b):
    if op == "cmplt":
        return [1] if a.hi < b.lo else [0] if a.lo >= b.hi else None
    if op == "shl":
        return [x << count % 32 for count in range(b.lo, b.hi + 1)[:32] for x in ends_of(a)]
    if b.lo != b.hi:
        return None
    k = b.lo
    if op == "xor":
        return [a.lo ^ k] if a.lo == a.hi else None
    if op == "div":
        return [a.lo // k, a.hi // k] if k else [-1]
    if k == 0:
        return ends_of(a)
    if a.lo // k == a.hi // k:
        return [a.lo % k, a.hi % k]
    return [0, k - 1 if k > 0 else k + 1]
