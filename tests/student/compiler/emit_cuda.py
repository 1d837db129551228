"""Renders CUDA for a program in kernel form. Values are written as they are in the C."""

from .c_scalars import TYPES, with_helpers
from .emit_c import CWriter
from .errors import require
from .node import MEMORY, VERSIONS
from .options import planted
from .parallel_rules import PHASES, accesses_in, block_sizes, shard_size


def render_cuda(program):
    writer = CudaWriter(program)
    writer.check_kernel_form()
    writer.entry()
    return with_helpers("\n".join(writer.kernels + writer.lines), "static __device__")


def is_host_work(node, axes):
    if node.op == "range":
        return node.arg in ("device", "upcast")
    is_index = node.op in ("add", "mul") and (node.dtype, node.shape) == ("i32", ())
    return node.op in (*MEMORY, "const", "end") or is_index and "device" in axes


class CudaWriter(CWriter):
    array_class = ""

    def __init__(self, program):
        super().__init__(program)
        self.owner = self.placement.private_allocs(self.nodes)
        self.kernels = []
        self.device = None  # the device loop that is being written
        self.shards = {}  # the elements that a device holds of each of its sharded buffers

    def check_kernel_form(self):
        for node in self.nodes:
            axes = {loop.arg for loop in self.placement.around(node)}
            require("global" in axes or is_host_work(node, axes), f"the host cannot do {node.op}")
        require(all(self.owner.values()), "an alloc is not the shared memory of one kernel")

    def cell(self, memory, further=""):
        if memory.storage in self.shards:
            further += f" - device * {self.shards[memory.storage]}"
        return super().cell(memory, further)

    def buffers_in(self, loop):
        accesses = accesses_in(self.placement, loop, self.nodes)
        return {storage: found for storage, found in accesses.items() if storage.op == "buffer"}

    def end(self, node):
        loop = node.src[-1]
        if loop.arg == "global":
            self.launch(loop)
        elif loop.arg == "device":
            self.device_loop(loop)
        elif loop.arg in PHASES:
            self.phase(loop)
        else:
            super().end(node)

    def host_values(self, kernel):
        """The counters, offsets and sums that a kernel gets from the host."""
        inside = {node: None for node in self.nodes if kernel in self.placement.around(node)}
        used = dict.fromkeys(x for node in inside for x in node.src if x not in inside)
        return [self.name(x) for x in used if x.op not in (*VERSIONS, "const", "end")]

    def launch(self, kernel):
        blocks, buffers = kernel.src[0].arg, self.buffers_in(kernel)
        (threads,) = block_sizes(self.placement, kernel)
        if blocks <= 0:
            return
        name, values = f"kernel_{self.number[kernel]}", self.host_values(kernel)
        integers = [f"int32_t {value}" for value in ("device", *values)]
        self.kernel(kernel, f"{name}({', '.join([*integers, *map(self.pointer, buffers)])})")
        device = self.name(self.device) if self.device else "0"
        pointers = [self.name(x) + (f"_on[{device}]" if self.device else "") for x in buffers]
        arguments = ", ".join([device, *values, *pointers])
        self.line(f"UIR_LAUNCH({name}, {blocks}, {threads}, {arguments});")

    def kernel(self, loop, signature):
        host, self.lines = self.lines, self.kernels
        self.line(f"__global__ void {signature} {{")
        self.line(f"int32_t {self.name(loop)} = blockIdx.x;")
        self.declare_counts()
        self.block(loop)
        self.line("}")
        self.lines = host

    def alloc(self, node):
        name = self.name(node)
        self.line(f"__shared__ __align__(32) {TYPES[node.dtype]} {name}[{node.size}];")
        if not planted("cuda-shared-not-zeroed"):
            self.line(f"for (int k = threadIdx.x; k < {node.size}; k += blockDim.x) {name}[k] = 0;")
        self.line("__syncthreads();")

    def phase(self, loop):
        # The first barrier lets every thread finish the loads that lie between two phases.
        if not (planted("cuda-no-barriers") or planted("cuda-barrier-only-after")):
            self.line("__syncthreads();")
        self.line(f"{{ int32_t {self.name(loop)} = threadIdx.x{' / 32' * (loop.arg == 'warp')};")
        self.block(loop)
        self.line("}" if planted("cuda-no-barriers") else "} __syncthreads();")

    def mma(self, node):
        (c, a, b), (ldc, lda, ldb) = (f"&{self.cell(x)}" for x in node.src), node.arg
        self.line("{ wmma::fragment<wmma::accumulator, 16, 16, 16, int> c;")
        for x, tile, stride in (("a", a, lda), ("b", b, ldb)):
            self.line(f"wmma::fragment<wmma::matrix_{x}, 16, 16, 16, int8_t, wmma::row_major> {x};")
            self.line(f"wmma::load_matrix_sync({x}, {tile}, {stride});")
        if planted("cuda-mma-overwrites"):
            self.line("wmma::fill_fragment(c, 0);")
        else:
            self.line(f"wmma::load_matrix_sync(c, {c}, {ldc}, wmma::mem_row_major);")
        self.line("wmma::mma_sync(c, a, b, c);")
        self.line(f"wmma::store_matrix_sync({c}, c, {ldc}, wmma::mem_row_major);")
        self.line("__syncwarp(); }")

    def device_loop(self, loop):
        buffers, d, count = self.buffers_in(loop), self.name(loop), loop.src[0].arg
        written = [x for x, accesses in buffers.items() if any(a.writes for a in accesses)]
        candidates = written if planted("cuda-replicates-inputs") else buffers
        self.shards = {x: size for x in candidates if (size := shard_size(buffers[x], loop))}
        self.device = loop
        each_device = f"for (int32_t {d} = 0; {d} < {count}; ++{d}) {{"
        self.line("{ " + " ".join(f"{self.pointer(x)}_on[{count}];" for x in buffers))
        self.line(f"UIR_SYNC(); {each_device}")
        for buffer, accesses in buffers.items():
            self.send(buffer, is_read=not all(access.writes for access in accesses))
        self.line(f"UIR_DEVICE({d});")
        self.block(loop)
        self.line(f"}} UIR_SYNC(); {each_device}")
        for buffer in buffers:
            self.take_back(buffer, is_written=buffer in written)
        self.line("} UIR_DEVICE(0); }")
        self.device, self.shards = None, {}

    def part_of(self, buffer):
        """The current device, its copy of the buffer, that part of the original, and its bytes."""
        d, name = self.name(self.device), self.name(buffer)
        size = f"{self.shards.get(buffer, buffer.size)} * sizeof *{name}"
        return d, f"{name}_on[{d}]", f"{name} + {d} * {self.shards.get(buffer, 0)}", size

    def send(self, buffer, is_read):
        d, copy, original, size = self.part_of(buffer)
        self.line(f"{copy} = ({TYPES[buffer.dtype]} *)UIR_ALLOC({d}, {size});")
        if is_read or not planted("cuda-output-not-sent"):
            self.line(f"UIR_COPY({d}, {copy}, 0, {original}, {size});")

    def take_back(self, buffer, is_written):
        d, copy, original, size = self.part_of(buffer)
        if is_written:
            self.line(f"UIR_COPY(0, {original}, {d}, {copy}, {size});")
        self.line(f"UIR_FREE({d}, {copy});")
