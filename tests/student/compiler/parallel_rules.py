"""The static rules of thread loops and of the GPU axes: how they nest, and what they may touch."""

from .errors import require
from .node import WRITES, span, terms, tile_extent
from .options import planted

PHASES = ("local", "warp")
NEVER_INSIDE = {
    "thread": {"thread", "global", "device"},
    "global": {"thread", "global"},
    "local": set(PHASES),
    "warp": set(PHASES),
}


class Access:
    """One memory operand of a load, a store or an mma. Only a tile has a `row_stride`."""

    def __init__(self, node, k):
        memory = node.src[k]
        self.storage, self.terms = memory.storage, terms(memory)
        self.writes = k == 0 and node.op in WRITES
        self.row_stride = node.arg[k] if node.op == "mma" else None
        self.width = tile_extent(self.row_stride) if self.row_stride else memory.size


def accesses_in(placement, loop, nodes):
    """The accesses that these nodes make inside the loop, by storage."""
    found = {}
    for node in nodes:
        if node.accesses and loop in placement.around(node):
            for k, memory in enumerate(node.accesses):
                found.setdefault(memory.storage, []).append(Access(node, k))
    return found


def check_parallel_loops(placement):
    for loop, end in placement.end_of.items():
        check_nesting(loop.arg, {outer.arg for outer in placement.around(end)})
    for loop in placement.end_of:
        if loop.arg == "global":
            check_kernel(placement, loop)
        if loop.arg not in ("loop", "upcast"):
            check_races(placement, loop)


def check_nesting(axis, outer):
    require(outer.isdisjoint(NEVER_INSIDE.get(axis, ())), f"axis={axis} cannot be nested here")
    require(axis not in PHASES or "global" in outer, "a phase is outside every kernel")
    require(axis != "device" or not outer, "a device loop is inside a loop")


def block_sizes(placement, kernel):
    phases = [x for x in placement.end_of if x.arg in PHASES and kernel in placement.nest[x]]
    return {phase.src[0].arg * (32 if phase.arg == "warp" else 1) for phase in phases}


def check_kernel(placement, kernel):
    require(len(block_sizes(placement, kernel)) <= 1, "phases differ in their block size")
    for node in placement.nodes:
        if node.op in WRITES and kernel in placement.around(node):
            axis = "warp" if node.op == "mma" else "local"
            require(any(x.arg == axis for x in placement.around(node)), f"{node.op} needs a phase")


def check_races(placement, loop):
    for storage, accesses in accesses_in(placement, loop, placement.nodes).items():
        is_private = placement.owner.get(storage) and loop.arg not in PHASES
        if is_private or not any(access.writes for access in accesses):
            continue
        if loop.arg == "thread":
            require(slice_stride(accesses, loop), "threads do not keep to their slices")
        elif loop.arg == "device":
            require(shard_size(accesses, loop), "devices do not keep to their shards")
        else:
            inner = {x for x in placement.end_of if loop in placement.nest[x]}
            check_digits(accesses, loop, inner)


def scaled(term):
    """Splits a product with a literal into the other factor and that literal."""
    if term.op == "mul":
        for factor, literal in (term.src, term.src[::-1]):
            if literal.op == "const":
                return factor, literal.arg
    return term, 1


def slice_stride(accesses, loop):
    """The stride by which all the accesses meet the slice rule, or None."""
    strides = {stride_of(access, loop) for access in accesses}
    return strides.pop() if len(strides) == 1 else None


def stride_of(access, loop):
    moving = [term for term in access.terms if loop in term.open]
    if len(moving) != 1 or access.terms[moving[0]] != 1:
        return None
    factor, stride = scaled(moving[0])
    low, high = span({term: n for term, n in access.terms.items() if term is not moving[0]})
    width = 1 if planted("slice-ignores-width") else access.width
    return stride if factor is loop and low >= 0 and high + width <= stride else None


def shard_size(accesses, loop):
    """How many elements each device holds, or None if the storage cannot be sharded."""
    stride = slice_stride(accesses, loop)
    fits = stride and stride * loop.src[0].arg <= accesses[0].storage.size
    return stride if fits or planted("shards-need-not-fit") else None


def check_digits(accesses, loop, inner):
    """The digit rule, for one storage. `inner` has the loop and those inside it."""
    first = accesses[0]
    for access in accesses:
        is_alike = (access.width, access.row_stride) == (first.width, first.row_stride)
        require(is_alike and access.terms == first.terms, "two accesses differ in form")
    digits = [(first.row_stride, 15), (1, 15)] if first.row_stride else [(1, first.width - 1)]
    parts = set()
    for term, times in first.terms.items():
        if not inner.isdisjoint(term.open):
            digits += [digit(term, loop, inner, parts)] * min(times, 2)
    require(loop.hi == 0 or identifies(parts, loop), "an offset does not tell the threads apart")
    reach = 0
    for coefficient, most in sorted(pair for pair in digits if pair[1]):
        overlaps = coefficient < reach if planted("digits-may-touch") else coefficient <= reach
        require(not overlaps, "two digits of an offset overlap")
        reach += coefficient * most


def digit(term, loop, inner, parts):
    """Its coefficient and maximum. A digit of the loop's own counter is noted in `parts`."""
    base, coefficient = scaled(term)
    op, counter, k = "div", base, 1
    if base.op in ("div", "mod") and base.src[1].op == "const" and base.src[1].arg > 0:
        op, counter, k = base.op, base.src[0], base.src[1].arg
    if counter not in inner:
        require(loop not in term.open, "a term of an offset is not a digit")
        return 1, term.hi - term.lo
    require(coefficient > 0, "a digit needs a positive coefficient")
    if counter is loop:
        parts.add((op, k))
    return coefficient, counter.hi // k if op == "div" else min(k - 1, counter.hi)


def identifies(parts, loop):
    moduli = [k for op, k in parts if op == "mod"]
    return ("div", 1) in parts or any(k > loop.hi or ("div", k) in parts for k in moduli)
