"""Which loop each node runs in, and in what order. A loop is its range; the top level is None."""

from . import options
from .errors import require
from .node import WRITES, postorder
from .options import planted


class Placement:
    """`loop_of` puts a range inside its own loop, and an end just outside it."""

    def __init__(self, roots):
        self.nodes = postorder(roots)
        self.end_of = {node.src[-1]: node for node in self.nodes if node.op == "end"}
        self.store_into = {node.version: node for node in self.nodes if node.op in WRITES}
        self.nest = {None: ()}  # a loop's enclosing loops, outermost first, and then itself
        self.loop_of = {}
        self.place_nodes(self.nest_loops())
        self.sink_loads()
        self.owner = self.private_allocs(self.nodes)

    def deepest(self, loops):
        chains = [self.nest[loop] for loop in loops]
        longest = max(chains, key=len, default=())
        require(all(longest[: len(chain)] == chain for chain in chains), "loops do not nest")
        return longest[-1] if longest else None

    def nest_loops(self):
        """Returns the loops that each effect is held in by being listed."""
        listers = {}
        for loop, end in reversed(self.end_of.items()):
            self.loop_of[end] = self.deepest([*end.open, *listers.get(end, ())])
            self.loop_of[loop] = loop
            self.nest[loop] = (*self.nest[self.loop_of[end]], loop)
            if not options.classic and not planted("listed-store-hoisted"):
                for effect in end.src[:-1]:
                    listers.setdefault(effect, []).append(loop)
        return listers

    def place_nodes(self, listers):
        for node in self.nodes:
            if node not in self.loop_of:
                inherited = () if options.classic else [self.loop_of[x] for x in node.src]
                self.loop_of[node] = self.deepest([*node.open, *listers.get(node, ()), *inherited])

    def around(self, node):
        return self.nest[self.loop_of[node]]

    def sink_loads(self):
        """The accumulator rule."""
        users = {}
        for node in self.nodes:
            for load in node.src:
                if load.op == "load":
                    users.setdefault(load, []).append(self.around(node))
        for load, chains in users.items():
            target = max(chains, key=len) if planted("pinned-load-sinks") else shared_start(chains)
            depth, store = len(self.around(load)), self.store_into.get(load.version)
            is_deeper = len(target) > depth and target[-1].src[0] is not load
            if store and is_deeper and target[depth] in self.around(store):
                self.loop_of[load] = target[depth if planted("load-sinks-one-level") else -1]

    def private_allocs(self, nodes):
        """For each alloc, the thread loop or kernel that holds all its accesses, or None."""
        owners = {}
        for node in nodes:
            for memory in node.accesses:
                if memory.storage.op == "alloc":
                    loops = [x for x in self.around(node) if x.arg in ("thread", "global")]
                    owners.setdefault(memory.storage, set()).add(loops[-1] if loops else None)
        return {alloc: loops.pop() if len(loops) == 1 else None for alloc, loops in owners.items()}

    def needed(self, roots):
        """The roots' cones, and the whole of each loop that one of their nodes is in."""
        nodes = postorder(roots)
        while ends := set(self.ends_around(nodes)).difference(nodes):
            roots = [*roots, *dict.fromkeys(x for x in self.ends_around(nodes) if x in ends)]
            nodes = postorder(roots)
        return nodes

    def ends_around(self, nodes):
        return [self.end_of[self.loop_of[node]] for node in nodes if self.loop_of[node]]

    def schedule(self, roots, loads_first=True):
        """Each loop's items in order. An end stands for the loop that it closes."""
        nodes = self.needed(roots)
        before = {node: set() for node in nodes}
        for node in nodes:
            for operand in node.src:
                if operand.op != "range":
                    self.constrain(before, operand, node)
            reads = node.accesses[node.op in WRITES :] if loads_first else ()
            for memory in reads:
                if self.store_into.get(memory.version) in before:
                    self.constrain(before, node, self.store_into[memory.version])
        blocks = {None: []}
        for node in sorted_by_needs(nodes, before):
            blocks.setdefault(self.loop_of[node], []).append(node)
        return blocks

    def constrain(self, before, earlier, later):
        """Orders the two items that hold these nodes, in the deepest block that has both."""
        depth = len(shared_start([self.around(earlier), self.around(later)]))
        first, second = self.item_at(depth, earlier), self.item_at(depth, later)
        if first is not second or first is earlier:
            before[second].add(first)

    def item_at(self, depth, node):
        loops = self.around(node)
        return self.end_of[loops[depth]] if len(loops) > depth else node


def shared_start(chains):
    start = min(chains, key=len)
    while any(chain[: len(start)] != start for chain in chains):
        start = start[:-1]
    return start


def sorted_by_needs(nodes, before):
    rank = {node: k for k, node in enumerate(nodes)}
    order = postorder(nodes, lambda node: sorted(before[node], key=rank.get))
    done = set()
    for node in order:
        require(before[node] <= done or planted("cycle-accepted"), "there is no order to run in")
        done.add(node)
    return order
