"""Replaces each call by its body, with the arguments put in."""

from .graph import with_operands
from .node import postorder


def inline_calls(roots, rebuild=with_operands):
    """Maps each node that the roots reach to a new one, which `rebuild(node, operands)` makes."""
    results = {}

    def substitute(roots, arguments):
        new = {}
        for node in postorder(roots, lambda node: node.inputs):
            operands = tuple([new[x] for x in node.inputs])
            if node.op == "call":
                new[node] = expand(node.src[0], operands)
            elif node.op == "param" and arguments is not None:
                new[node] = arguments[node.arg[0]]
            else:
                new[node] = rebuild(node, operands)
        return new

    def expand(body, arguments):
        if (body, arguments) not in results:
            results[body, arguments] = substitute([body], arguments)[body]
        return results[body, arguments]

    return substitute(roots, None)
