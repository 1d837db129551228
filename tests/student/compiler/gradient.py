"""Expands `gradient` in reverse mode. Below, u is a node, g its gradient and x its operand."""

import math

from .errors import require
from .graph import const, filled, make
from .node import postorder
from .options import planted
from .sugar import LN2, with_number

OPAQUE = ("call", "load", "store", "mma", "after", "view", "range", "end")


def gradient(src):
    require(len(src) == 2, "gradient has the wrong number of operands")
    require(all(x.is_value and x.dtype == "f32" and not x.open for x in src), "a bad gradient")
    loss, variable = src
    require(not loss.shape and variable.op != "const", "gradient takes a scalar and a variable")
    cone = postorder([loss])
    dependent = dependents(cone, variable)
    totals = {}
    if loss in dependent:
        require(not any(u.op in OPAQUE for u in dependent - {variable}), "no derivative")
        totals[loss] = const(1.0)
    for u in reversed(cone):
        if u in totals and u is not variable:
            pass_back(u, totals, dependent)
    return totals.get(variable) or filled(0.0, variable.shape)


def dependents(cone, variable):
    found = {variable}
    for node in cone:
        if node.op != "detach" and not found.isdisjoint(node.inputs):
            found.add(node)
    return found


def pass_back(u, totals, dependent):
    require(u.op != "reduce" or u.arg[0] != "mul", "a product has no derivative")
    if u.op in ("index", "window"):
        for position, length in zip(u.src[1:], u.src[0].shape, strict=False):
            require(position.op == "const" and 0 <= position.arg < length, "no derivative")
    for k, x in enumerate(u.src):
        if x in dependent and x.dtype == "f32":
            part = share(u, k, totals[u])
            is_first = x not in totals or planted("gradient-overwrites")
            totals[x] = part if is_first else make("add", totals[x], part)


def share(u, k, g):
    """What operand k receives."""
    op, x = u.op, u.src[k]
    if op in ("add", "cast", "bitcast"):
        return g
    if op in SLOPES:
        return make("mul", g, SLOPES[op](u, x))
    if op == "mul":
        return make("mul", g, u.src[1 - k])
    if op == "max":
        return of_max(x, u.src[1 - k], g)
    if op == "where":
        zero = filled(0.0, x.shape)
        return make("where", u.src[0], *((g, zero) if k == 1 else (zero, g)))
    if op == "stack":
        return make("index", g, const(k))
    return MOVEMENTS[op](u, x, g)


def of_max(x, other, g):
    tie = g if planted("gradient-tie") else with_number("mul", g, 0.5)
    unless_larger = make("where", make("cmplt", x, other), filled(0.0, x.shape), tie)
    return make("where", make("cmplt", other, x), g, unless_larger)


def of_permute(u, x, g):
    return make("permute", g, arg=tuple(u.arg.index(axis) for axis in range(len(u.arg))))


def at_rank_of(x, shape):
    return (1,) * (len(x.shape) - len(shape)) + shape


def of_part(u, x, g):
    part = at_rank_of(x, u.shape)
    starts = [position.arg for position in u.src[1:]] + [0] * len(part)
    pads = []
    for start, size, length in zip(starts, part, x.shape, strict=False):
        pads += [start, length - start - size]
    return make("pad", make("reshape", g, arg=part) if u.op == "index" else g, arg=tuple(pads))


def of_expand(u, x, g):
    if not x.shape:
        return make("reduce", g, arg=("add", len(u.shape)))
    axes = range(len(x.shape))
    grown = [axis for axis in axes if x.shape[axis] != u.shape[axis]]
    if not grown:
        return g
    fronted = make("permute", g, arg=(*grown, *(axis for axis in axes if axis not in grown)))
    return make("reshape", make("reduce", fronted, arg=("add", len(grown))), arg=x.shape)


def of_reduce(u, x, g):
    def spread(value):
        ranked = make("reshape", value, arg=at_rank_of(x, u.shape)) if u.shape else value
        return make("expand", ranked, arg=x.shape)

    if u.arg[0] == "add":
        return spread(g)
    mask = make("where", make("cmplt", x, spread(u)), filled(0.0, x.shape), filled(1.0, x.shape))
    ties = make("reduce", mask, arg=("add", u.arg[1]))
    return make("mul", spread(make("mul", g, make("recip", ties))), mask)


SLOPES = {
    "recip": lambda u, x: with_number("mul", make("mul", u, u), -1),
    "exp2": lambda u, x: with_number("mul", u, LN2),
    "log2": lambda u, x: make("recip", with_number("mul", x, LN2)),
    "sqrt": lambda u, x: make("recip", with_number("mul", u, 2)),
    "sin": lambda u, x: make("sin", with_number("add", x, math.pi / 2)),
}
MOVEMENTS = {
    "stage": lambda u, x, g: make("stage", g),
    "reshape": lambda u, x, g: make("reshape", g, arg=x.shape),
    "pad": lambda u, x, g: make("window", g, *map(const, u.arg[::2]), arg=x.shape),
    "permute": of_permute,
    "window": of_part,
    "index": of_part,
    "expand": of_expand,
    "reduce": of_reduce,
}
