"""The node of a graph, and walks over graphs."""

from math import prod

STORAGES = ("buffer", "alloc")
VERSIONS = (*STORAGES, "after")
MEMORY = (*VERSIONS, "view")
WRITES = ("store", "mma")
EFFECTS = (*WRITES, "end")
MATH = ("exp2", "log2", "sqrt", "sin")
ELEMENTWISE = (*"add mul max cmplt xor div mod shl recip where cast bitcast detach".split(), *MATH)


class Node:
    """`arg` holds the attributes. `shrink` is two ops here: a view of memory, a window of a value.

    const: the value           param: (slot, dtype, shape, limits)   range: the axis
    cast, bitcast: the dtype   buffer: (size, dtype, slot, data)     alloc: (size, dtype)
    reduce: (op, pop)          mma: the row strides of C, A and B    other ops: their list
    """

    __slots__ = "op src arg dtype shape lo hi open params uses_memory storage version".split()

    def __init__(self, op, src, arg):
        self.op, self.src, self.arg = op, src, arg

    @property
    def size(self):
        return prod(self.shape)

    @property
    def is_value(self):
        return self.dtype != "void" and self.op not in MEMORY

    @property
    def inputs(self):
        """The operands, without a call's body."""
        return self.src[1:] if self.op == "call" else self.src

    @property
    def accesses(self):
        """The memory operands that it reads or writes. Of a write, the first is the target."""
        return self.src[: {"load": 1, "store": 1, "mma": 3}.get(self.op, 0)]


def postorder(roots, operands=lambda node: node.src):
    """Every node that the roots reach, depth first and from left to right."""
    order, seen, path = [], set(), [(None, iter(roots))]
    while path:
        for child in path[-1][1]:
            if child not in seen:
                seen.add(child)
                path.append((child, iter(operands(child))))
                break
        else:
            order.append(path.pop()[0])
    return order[:-1]


def stores_under(effects):
    """The writes among the effects, and those that their ends list."""
    listed = postorder(effects, lambda node: node.src[:-1] if node.op == "end" else ())
    return [node for node in listed if node.op in WRITES]


def terms(memory):
    """The offsets of the views under an access, split at their adds, as {term: how often}."""
    counts = {}
    while memory.op == "view":
        memory, offset = memory.src
        counts[offset] = counts.get(offset, 0) + 1
    for node in reversed(postorder(list(counts), lambda n: n.src if n.op == "add" else ())):
        if node.op == "add":
            times = counts.pop(node)
            for operand in node.src:
                counts[operand] = counts.get(operand, 0) + times
    return counts


def span(counts):
    """The interval of a sum of terms, without wrapping."""
    return (
        sum(term.lo * times for term, times in counts.items()),
        sum(term.hi * times for term, times in counts.items()),
    )


def tile_extent(row_stride):
    return 15 * row_stride + 16
