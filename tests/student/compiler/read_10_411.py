"""Turns 10-411's parsed nodes into typed ones, taking in their list operands."""

from . import options, statements
from .errors import require
from .graph import const, make
from .statements import LISTS, digits, dtype_in


def typed_nodes(parser):
    """The typed node of each parsed one."""
    typed = {}
    for node in parser.nodes.values():
        if node.op == "const":
            typed[node] = const(node.arg)
        else:
            typed[node] = statement(node.op, [typed[x] for x in node.src], dict(node.arg))
    return typed


def statement(op, src, attributes):
    if op == "param":
        return param(src, attributes)
    if op in ("buffer", "alloc"):
        require(1 <= len(src) <= (2 if op == "buffer" else 1), f"{op} has a wrong count")
        require(src[0].op == "const" and src[0].dtype == "i32", "a size is an integer literal")
        return statements.storage(op, src[0].arg, literals(src[1]) if src[1:] else None, attributes)
    if op in LISTS:
        require(src, f"{op} needs a list")
        return statements.movement(op, src[:-1], naturals(src[-1]))
    return statements.operation(op, src, attributes)


def param(src, attributes):
    require(len(src) in (1, 2) and attributes.get("addrspace") == "ALU", "a bad param")
    shape, dtype, limits = naturals(src[0]), dtype_in(attributes), None
    require(not (shape and options.is_small()), "week 1 needs scalars")
    if src[1:]:
        limits = literals(src[1])
        require(src[1].dtype == dtype != "f32", "the limits have the wrong dtype")
        require(len(limits) == 2 and limits[0] <= limits[1], "limits are a low and a high end")
    return make("param", arg=(digits(attributes.get("slot", "")), dtype, shape, limits))


def literals(node):
    require(node.op == "stack" and all(x.op == "const" for x in node.src), "expected a list")
    return tuple(x.arg for x in node.src)


def naturals(node):
    numbers = literals(node)
    require(all(type(n) is int and n >= 0 for n in numbers), "expected natural numbers")
    return numbers
