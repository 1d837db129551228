"""Prints a value without memory as a program whose %out it is."""

from . import options
from .node import postorder
from .statements import LISTS


def print_out(out):
    if out.op == "const":
        return f"%out = {'const ' if options.classic else ''}{literal(out.arg)}"
    names, lines = {}, []
    for node in postorder([out]):
        if node.op == "const":
            names[node] = literal(node.arg)
        else:
            names[node] = "%out" if node is out else f"%t{len(lines)}"
            op = "shrink" if node.op == "window" else node.op
            words = [op, *(names[x] for x in node.src), *attributes(op, node.arg)]
            lines.append(f"{names[node]} = {' '.join(words)}")
    return "\n".join(lines)


def literal(value):
    return repr(value).lower()


def bracketed(values):
    return f"[{' '.join(map(literal, values))}]"


def attributes(op, arg):
    if op == "param":
        return param(*arg)
    if op in ("cast", "bitcast"):
        return [f"dtype={arg}"]
    if op == "reduce":
        return [f"op={arg[0]}", f"pop={arg[1]}"]
    if op in LISTS:
        return [f"{LISTS[op]}={bracketed(arg)}" if options.classic else bracketed(arg)]
    return []


def param(slot, dtype, shape, limits):
    if options.classic:
        return [str(slot), f"dtype={dtype}", *([f"shape={bracketed(shape)}"] if shape else [])]
    lists = [shape, limits] if limits else [shape]
    return [*map(bracketed, lists), f"slot={slot}", f"dtype={dtype}", "addrspace=ALU"]
