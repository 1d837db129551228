"""A whole program: reading it, and the rules that concern more than one node."""

from functools import cached_property

from . import options
from .calls import inline_calls
from .errors import Invalid, require
from .node import WRITES, postorder, stores_under
from .options import planted
from .placement import Placement


def read_bytes(path):
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise Invalid(f"cannot read {path}") from error


def decode(raw, allow_mark=True):
    is_wide = allow_mark and raw[:2] in (b"\xff\xfe", b"\xfe\xff")
    try:
        text = raw.decode("utf-16" if is_wide else "utf-8")
    except UnicodeError as error:
        raise Invalid("the file is not text") from error
    return text.removeprefix("\ufeff") if allow_mark and not is_wide else text


def read_program(text):
    if options.classic:
        from .read_classic import read

        return Program(read(text))
    from .parse_10_411 import Parser
    from .read_10_411 import typed_nodes

    parser = Parser(text)
    typed = typed_nodes(parser)
    return Program({name: typed[node] for name, node in parser.names.items()})


class Program:
    """A valid program. `nodes` are those of its statements, in the order of the file."""

    def __init__(self, names):
        self.names = names
        self.nodes = list(dict.fromkeys(names.values()))
        self.outside = [node for node in self.nodes if not node.open]
        self.buffers = [node for node in self.nodes if node.op == "buffer"]
        if not planted("slots-in-file-order"):
            self.buffers.sort(key=lambda buffer: buffer.arg[2])
        if any(node.uses_memory for node in self.nodes):
            self.check_versions()
            self.check_loops()

    def all_of(self, *ops):
        return [node for node in self.nodes if node.op in ops]

    def check_versions(self):
        stores, afters = self.all_of(*WRITES), self.all_of("after")
        require_distinct([buffer.arg[2] for buffer in self.buffers], "two buffers share a slot")
        if not planted("two-stores-one-version"):
            require_distinct([store.version for store in stores], "a version takes two stores")
        published = stores_under([after.src[1] for after in afters])
        require(set(stores) <= set(published), "a store has no after")
        if not options.classic:
            require_distinct([x.src[0] for x in afters if not x.open], "a version has two afters")

    def check_loops(self):
        closed = [end.src[-1] for end in self.all_of("end")]
        require_distinct(closed, "a range has two ends")
        for node in self.all_of(*WRITES, "after"):
            require(node.open.issubset(closed), "a range has no end")
        placement = Placement(self.outside)
        placement.schedule(self.outside)
        if any(loop.arg != "loop" for loop in closed):
            from .parallel_rules import check_parallel_loops

            check_parallel_loops(placement)

    @cached_property
    def inlined(self):
        """Each node's counterpart in the program without calls."""
        return inline_calls([node for node in self.outside if node.uses_memory])

    @cached_property
    def placement(self):
        """Where the nodes of that program run."""
        return Placement([self.inlined[node] for node in self.outside if node.uses_memory])

    def output_schedule(self):
        """The schedule that leaves the last version in each buffer."""
        successor = {node.src[0]: node for node in self.outside if node.op == "after"}
        roots = []
        for version in self.buffers:
            while version in successor:
                version = successor[version]
            roots.append(self.inlined[version])
        require(not any(x.op == "param" for x in postorder(roots)), "a buffer needs a free param")
        return self.placement.schedule(roots, loads_first=not planted("load-after-overwrite"))


def require_distinct(things, message):
    require(len(set(things)) == len(things), message)
