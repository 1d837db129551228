"""Makes nodes. Equal ones are made once, and each is checked as it is made."""

from . import options
from .intervals import interval
from .node import MEMORY, STORAGES, WRITES, Node
from .options import planted
from .typing_rules import require_one_param_per_slot, type_of

NOTHING = frozenset()
known = {}


def make(op, *src, arg=None):
    if op in ("buffer", "alloc", "range"):
        return new_node(op, src, arg)
    key = (op, src, repr(arg) if op == "const" else arg)
    if op == "const" and planted("zeros-merge"):
        key = (op, type(arg), arg)
    if key not in known:
        known[key] = new_node(op, src, arg)
    return known[key]


def const(value):
    return make("const", arg=value)


def filled(value, shape):
    return make("expand", const(value), arg=shape) if shape else const(value)


def with_operands(node, src):
    return node if tuple(src) == node.src else make(node.op, *src, arg=node.arg)


def new_node(op, src, arg):
    node = Node(op, src, arg)
    node.dtype, node.shape = type_of(node)
    node.lo, node.hi = interval(node)
    node.open = open_ranges(node)
    node.params = free_params(node)
    node.uses_memory = op in (*STORAGES, "range") or any(x.uses_memory for x in src)
    if op in (*MEMORY, *WRITES, "load"):
        node.storage = node if op in STORAGES else src[0].storage
        node.version = node if op in (*STORAGES, "after") else src[0].version
    return node


def open_ranges(node):
    if node.op == "range":
        return frozenset([node])
    ranges = NOTHING.union(*[x.open for x in node.src])
    return ranges - {node.src[-1]} if node.op == "end" else ranges


def free_params(node):
    if node.op == "param":
        return frozenset([node])
    params = NOTHING.union(*[x.params for x in node.inputs])
    if options.classic:
        require_one_param_per_slot(params)
    return params
