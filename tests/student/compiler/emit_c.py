"""Renders C. Every node gets a variable: a tensor is an array, and a view is an offset.

All loops are plain ones, whatever their axis. Copies go by memcpy, so that `for` appears only
in programs that may have it.
"""

from .c_scalars import TYPES, arithmetic, expression, literal, with_helpers
from .node import ELEMENTWISE, STORAGES, VERSIONS
from .options import planted
from .tensors import source_strides, strides


def render(program):
    writer = CWriter(program)
    writer.entry()
    return with_helpers("\n".join(writer.lines), "static")


def coordinates(shape):
    """Those of element k."""
    return [f"k / {step} % {size}" for size, step in zip(shape, strides(shape), strict=True)]


def weighted(texts, steps):
    parts = [f"({text}) * {step}" for text, step in zip(texts, steps, strict=False) if step]
    return " + ".join(parts) or "0"


class CWriter:
    array_class = "static "  # tensors can be too large for the stack

    def __init__(self, program):
        self.buffers, self.placement = program.buffers, program.placement
        self.blocks = program.output_schedule()
        self.nodes = [node for block in self.blocks.values() for node in block]
        self.number = {node: k for k, node in enumerate(dict.fromkeys(self.buffers + self.nodes))}
        self.owner = self.placement.owner
        self.lines = []
        # In 10-411, a trip count may be computed inside a loop that its own loop is not in.
        counts = dict.fromkeys(node.src[0] for node in self.nodes if node.op == "range")
        self.declared_early = [node for node in counts if self.placement.loop_of[node]]

    def line(self, text):
        self.lines.append(text)

    def name(self, node):
        return literal(node.arg) if node.op == "const" else f"v{self.number[node]}"

    def at(self, node, position):
        return f"{self.name(node)}[{position}]" if node.shape else self.name(node)

    def offset(self, memory):
        return "0" if memory.op in VERSIONS else self.name(memory)

    def cell(self, memory, further=""):
        return f"{self.name(memory.storage)}[{self.offset(memory)}{further}]"

    def pointer(self, buffer):
        return f"{TYPES[buffer.dtype]} *{self.name(buffer)}"

    def allocs_of(self, loop):
        return [x for x in self.nodes if x.op == "alloc" and self.owner.get(x) is loop]

    def entry(self):
        self.line(f"void kernel({', '.join(map(self.pointer, self.buffers)) or 'void'}) {{")
        self.declare_counts()
        self.block(None)
        self.line("}")

    def declare_counts(self):
        for node in self.declared_early:
            self.line(f"int32_t {self.name(node)} = 0;")

    def block(self, loop):
        for alloc in self.allocs_of(loop):
            self.alloc(alloc)
        for node in self.blocks[loop]:
            if node.op in ELEMENTWISE:
                self.assign(node, expression(node, *(self.at(x, "k") for x in node.src)))
            elif node.op in ("expand", "permute", "window", "reshape", "stage"):
                self.gather(node)
            elif node.op not in (*STORAGES, "after", "const", "range"):
                getattr(self, node.op)(node)

    def declare(self, node):
        self.line(f"{self.array_class}{TYPES[node.dtype]} {self.name(node)}[{node.size}];")

    def alloc(self, node):
        self.declare(node)
        if not planted("c-alloc-zeroed-once"):
            self.line(f"memset({self.name(node)}, 0, sizeof {self.name(node)});")

    def assign(self, node, text):
        """Defines a node by the text of its element k."""
        if node.shape:
            self.declare(node)
            self.line(f"for (int k = 0; k < {node.size}; ++k) {self.at(node, 'k')} = {text};")
        else:
            dtype = "" if node in self.declared_early else f"{TYPES[node.dtype]} "
            self.line(f"{dtype}{self.name(node)} = {text};")

    def copy(self, target, value):
        if value.shape:
            self.line(f"memcpy(&{target}, {self.name(value)}, sizeof {self.name(value)});")
        else:
            self.line(f"{target} = {self.name(value)};")

    def read(self, node, first):
        """Defines a node by the elements from `first` on."""
        if node.shape:
            self.declare(node)
            self.line(f"memcpy({self.name(node)}, &{first}, sizeof {self.name(node)});")
        else:
            self.assign(node, first)

    def end(self, node):
        loop = node.src[-1]
        i, test = self.name(loop), "!=" if planted("c-loop-until-equal") else "<"
        self.line(f"for (int32_t {i} = 0; {i} {test} {self.name(loop.src[0])}; ++{i}) {{")
        self.block(loop)
        self.line("}")

    def view(self, node):
        memory, offset = node.src
        start = "" if memory.op in VERSIONS else f"{self.name(memory)} + "
        self.line(f"int32_t {self.name(node)} = {start}{self.name(offset)};")

    def load(self, node):
        self.read(node, self.cell(node.src[0]))

    def store(self, node):
        self.copy(self.cell(node.src[0]), node.src[1])

    def mma(self, node):
        (c, a, b), (ldc, lda, ldb) = node.src, node.arg
        total = self.cell(c, f" + i * {ldc} + j")
        product = f"{self.cell(a, f' + i * {lda} + k')} * {self.cell(b, f' + k * {ldb} + j')}"
        self.line(" ".join(f"for (int {x} = 0; {x} < 16; ++{x})" for x in "ijk"))
        self.line(f"{total} = WRAP({total}, +, {product});")

    def stack(self, node):
        self.declare(node)
        for k, item in enumerate(node.src):
            self.copy(self.at(node, k * item.size), item)

    def index(self, node):
        source, *positions = node.src
        self.read(node, self.at(source, weighted(map(self.name, positions), strides(source.shape))))

    def gather(self, node):
        source, *offsets = node.src
        if node.op in ("reshape", "stage"):
            position = "k" if node.shape else "0"
        else:
            steps = source_strides(node)
            position = weighted([*coordinates(node.shape), *map(self.name, offsets)], steps * 2)
        self.assign(node, self.at(source, position))

    def pad(self, node):
        source = node.src[0]
        inner = [f"{x} - {n}" for x, n in zip(coordinates(node.shape), node.arg[::2], strict=True)]
        tests = [f"{x} >= 0 && {x} < {n}" for x, n in zip(inner, source.shape, strict=True)]
        mask = " && ".join(tests) or "true"
        element = self.at(source, weighted(inner, strides(source.shape)))
        if planted("c-pad-reads-first"):
            return self.assign(node, f"({element} != 0) & ({mask}) ? {element} : 0")
        return self.assign(node, f"{mask} ? {element} : 0")

    def reduce(self, node):
        source, fold, size = node.src[0], node.arg[0], node.size
        from_zero = fold == "max" and planted("c-max-from-zero")
        self.assign(node, "0" if from_zero else self.at(source, "k" if node.shape else 0))
        total = self.at(node, f"k % {size}")
        self.line(f"for (int k = {0 if from_zero else size}; k < {source.size}; ++k)")
        self.line(f"{total} = {arithmetic(fold, node.dtype, total, self.at(source, 'k'))};")
