"""Runs an assert: by recursion if it is about values alone, and else by its schedule."""

from .node import VERSIONS
from .options import planted
from .scalars import ZERO, wrap
from .tensors import dot, function_of


def holds(program, assertion):
    if not assertion.uses_memory:
        return evaluate(assertion, None, {}, {})
    root = program.inlined[assertion]
    return Machine(program.placement, root).run()


def evaluate(node, arguments, values, calls):
    """`values` has the nodes known under these arguments, and `calls` every finished call."""
    if node in values and not planted("no-memo"):
        return values[node]
    operands = node.inputs
    if node.op == "where" and not node.shape and planted("lazy-where"):
        arm = operands[1 if evaluate(operands[0], arguments, values, calls) else 2]
        operands = (operands[0], arm, arm)
    inputs = [evaluate(x, arguments, values, calls) for x in operands]
    if node.op == "param" and arguments is not None:
        values[node] = arguments[node.arg[0]]
    elif node.op == "call":
        key = node if planted("global-call-cache") else (node.src[0], repr(inputs))
        if key not in calls:
            calls[key] = evaluate(node.src[0], inputs, {}, calls)
        values[node] = calls[key]
    else:
        values[node] = function_of(node)(*inputs)
    return values[node]


def initial(storage):
    data = storage.arg[3] if storage.op == "buffer" else None
    return list(data) if data else [ZERO[storage.dtype]] * storage.size


class Machine:
    """One run from fresh memory. The value of a version or a view is its offset in its storage."""

    def __init__(self, placement, root):
        self.owner, self.root = placement.owner, root
        blocks = placement.schedule([root])
        nodes = [node for block in blocks.values() for node in block]
        self.memory = {x: initial(x) for x in nodes if x.op in ("buffer", "alloc")}
        # A node in a loop of no trips is never computed, and may still be read from outside.
        self.values = {node: ZERO.get(node.dtype) for node in nodes}
        self.values.update({node: 0 for node in nodes if node.op in VERSIONS})
        self.values[root] = True
        self.steps = {
            loop: [self.step(node) for node in block if node.op not in (*VERSIONS, "range")]
            for loop, block in blocks.items()
        }

    def step(self, node):
        if node.op == "end":
            return node, lambda: self.loop(node.src[-1]), ()
        if node.op in ("view", "load", "store", "mma"):
            method = getattr(self, node.op)
            return node, lambda *values: method(node, *values), node.src
        return node, function_of(node), node.src

    def run(self):
        self.block(None)
        return self.values[self.root]

    def block(self, loop):
        values = self.values
        for node, function, operands in self.steps[loop]:
            values[node] = function(*map(values.get, operands))

    def loop(self, loop):
        private = [alloc for alloc, owner in self.owner.items() if owner is loop]
        for trip in range(self.values[loop.src[0]]):
            self.values[loop] = trip
            if not (loop.arg == "thread" and planted("private-alloc-carries")):
                self.memory.update({alloc: initial(alloc) for alloc in private})
            self.block(loop)

    def view(self, node, start, offset):
        return offset if planted("view-of-view") else start + offset

    def load(self, node, at):
        cells = self.memory[node.storage]
        return cells[at : at + node.size] if node.shape else cells[at]

    def store(self, node, at, value):
        elements = value if node.src[1].shape else [value]
        self.memory[node.storage][at : at + len(elements)] = elements

    def mma(self, node, c_at, a_at, b_at):
        c, a, b = (self.memory[memory.storage] for memory in node.src)
        ldc, lda, ldb = node.arg
        if planted("mma-one-stride"):
            ldb = lda
        for j in range(16):
            column = b[b_at + j : b_at + j + 16 * ldb : ldb]
            for i in range(16):
                row, at = a[a_at + i * lda : a_at + i * lda + 16], c_at + i * ldc + j
                c[at] = wrap(c[at] + dot(row, column))
