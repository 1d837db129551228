"""The static rules of one node that is memory, or uses it. Each gives its dtype and shape."""

from .errors import require
from .node import EFFECTS, MEMORY, VERSIONS, postorder, span, stores_under, terms, tile_extent
from .options import planted

VOID = ("void", ())


def require_scalar_i32(node):
    require(node.is_value and (node.dtype, node.shape) == ("i32", ()), "expected an i32 scalar")


def require_within(offset, size, length):
    require(offset.lo >= 0 and offset.hi + size <= length, "an offset may be out of bounds")


def operands(node, count):
    require(len(node.src) == count, f"{node.op} has the wrong number of operands")
    require(node.src[0].op in MEMORY, f"{node.op} takes memory")
    return node.src


def storage(node):
    size, dtype = node.arg[:2]
    require(size >= 1, "storage needs an element")
    return dtype, (size,)


def view(node):
    memory, offset = operands(node, 2)
    require_scalar_i32(offset)
    require(len(node.arg) <= 1, "a view has at most one axis")
    size = node.arg[0] if node.arg else 1
    require_within(offset, size - 1 if planted("bounds-off-by-one") else size, memory.size)
    return memory.dtype, node.arg


def load(node):
    (memory,) = operands(node, 1)
    return memory.dtype, memory.shape


def store(node):
    memory, value = operands(node, 2)
    require(value.is_value, "store takes a value")
    require((value.dtype, value.shape) == (memory.dtype, memory.shape), "store needs one type")
    return VOID


def after(node):
    version, effect = operands(node, 2)
    require(version.op in VERSIONS and effect.op in EFFECTS, "after takes a version and an effect")
    stores = [write for write in stores_under([effect]) if write.storage is version.storage]
    require(stores, "the effect does not write this memory")
    for write in stores:
        start = write.version
        while effect.op == "end" and start.op == "after" and effect.src[-1] in start.open:
            start = start.src[0]
        require(start is version, "the effect writes another version")
    return version.dtype, version.shape


def end(node):
    require(len(node.src) >= 2 and node.src[-1].op == "range", "end takes effects and a range")
    *effects, loop = node.src
    require(all(effect.op in EFFECTS for effect in effects), "end takes effects")
    require(any(loop in effect.open for effect in effects), "no effect uses the counter")
    return VOID


def mma(node):
    for tile, stride, dtype in zip(operands(node, 3), node.arg, ("i32", "i8", "i8"), strict=True):
        is_tile = tile.op in VERSIONS or tile.op == "view" and not tile.shape
        require(is_tile and tile.dtype == dtype, f"mma needs a version or an element of {dtype}")
        require(stride >= 16 and stride % 16 == 0, "a row stride is a multiple of 16")
        low, high = span(terms(tile))
        require(low >= 0 and high + tile_extent(stride) <= tile.storage.size, "a tile sticks out")
        unit = 8 if dtype == "i32" or planted("tile-alignment") else 32
        require(all(is_multiple(term, unit) for term in terms(tile)), "a tile is not aligned")
    return VOID


def is_multiple(term, unit):
    multiples = set()
    for node in postorder([term], lambda x: x.src if x.op in ("add", "mul") else ()):
        parts = [operand in multiples for operand in node.src]
        is_literal = node.op == "const" and node.arg % unit == 0
        if is_literal or node.op == "add" and all(parts) or node.op == "mul" and any(parts):
            multiples.add(node)
    return term in multiples


RULES = {rule.__name__: rule for rule in (view, load, store, after, end, mma)}
RULES.update(buffer=storage, alloc=storage)
