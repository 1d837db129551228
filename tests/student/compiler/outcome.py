"""The outcome of a 10-411 test, with the rules for test files and week 1's budgets."""

from . import options
from .errors import Invalid, OverBudget, require
from .interpreter import holds
from .node import postorder
from .options import planted
from .parse_10_411 import Parser
from .program import Program, decode, read_bytes
from .read_10_411 import typed_nodes


def outcome(path):
    try:
        return "MATCH" if passes(read_bytes(path)) else "MISMATCH"
    except Invalid:
        return "REJECTED"
    except OverBudget:
        return "OVERBUDGET"


def within_budget(amount, most):
    if options.is_small() and amount > most:
        raise OverBudget


def passes(raw):
    within_budget(len(raw), 4096)
    parser = Parser(decode(raw, allow_mark=False))
    within_budget(len(parser.nodes), 100 if planted("node-budget") else 99)
    within_budget(sum(len(node.src) for node in parser.nodes.values()), 299)
    typed = typed_nodes(parser)
    program = Program({name: typed[node] for name, node in parser.names.items()})
    root = the_assert(parser)
    require(not typed[root].params, "the assert needs a free param")
    if options.is_small():
        within_budget(static_cost(root, typed, {}), 999_999)
    return holds(program, typed[root])


def the_assert(parser):
    root = list(parser.names.values())[-1]
    require(root.op == "assert" and parser.written.count("assert") == 1, "a test has one assert")
    if not planted("dead-binding-accepted"):
        require(len(postorder([root])) == len(parser.nodes), "a binding does not feed the assert")
    return root


def static_cost(root, typed, costs):
    if root not in costs:
        total = 0
        for node in postorder([root], lambda node: node.inputs):
            if node.op == "call":
                total += 1 + static_cost(node.src[0], typed, costs)
            elif node.op not in ("const", "param", "assert"):
                total += 1 if node.op == "index" else typed[node].size
        costs[root] = total
    return costs[root]
