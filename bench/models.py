#!/usr/bin/env python3
"""Times each FOLDER/NAME.onnx as C, beside ONNX Runtime, on the inputs in FOLDER/NAME.npz.

A NAME.uir beside it is compiled in the model's place. The tools must be on PATH.
"""

import argparse
import ctypes
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime  # type: ignore[import]

Array = Any
Figures = dict[str, float]
TOLERANCE = 1e-4
TURNS = 3


@dataclass
class Variant:
    flags: list[str]
    compiler: list[str]
    threads: int = 1


NO_AVX512 = '-D__builtin_cpu_supports(x)=__builtin_strcmp(x,"avx512f")'
VARIANTS = {
    "exact": Variant([], ["clang"]),
    "fast": Variant(["--fast-math"], ["clang"]),
    "gcc": Variant(["--fast-math"], ["gcc"]),
    "threads": Variant(["--fast-math", "--threads", "--pthreads"], ["clang", "-DUIR_THREADS=2"], 2),
    "avx2": Variant(["--fast-math", "--target=avx2"], ["clang"]),
    "fallback": Variant(["--fast-math", "--target=avx512"], ["clang", NO_AVX512]),
}
USUAL = ["exact", "fast", "gcc", "threads"]


def aligned(array: Array) -> Array:
    dtype = np.dtype(np.int32) if array.dtype == np.int64 else array.dtype
    room = np.empty(array.size * dtype.itemsize + 64, np.uint8)
    start = -room.ctypes.data % 64
    copy = room[start:start + array.size * dtype.itemsize].view(dtype).reshape(array.shape)
    copy[...] = array
    return copy


class Peer:
    """Its buffers are bound once, so that a call costs Python as little as ours does."""

    def __init__(self, model: Path, inputs: dict[str, Array], threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        start = time.perf_counter()
        self.session = onnxruntime.InferenceSession(model, options)
        self.outputs = self.session.run(None, inputs)
        self.first_result = time.perf_counter() - start
        self.binding = self.session.io_binding()
        for name, array in inputs.items():
            self.binding.bind_cpu_input(name, array)
        for port, array in zip(self.session.get_outputs(), self.outputs, strict=True):
            value = onnxruntime.OrtValue.ortvalue_from_numpy(aligned(array))
            self.binding.bind_ortvalue_output(port.name, value)

    def __call__(self) -> None:
        self.session.run_with_iobinding(self.binding)


def build(program: Path, stem: Path, variant: Variant) -> None:
    subprocess.run(["mlc.sh", "render", program, "-w", "--name=net", f"--weights={stem}.weights",
                    "-o", f"{stem}.c", *variant.flags], check=True)
    subprocess.run([*variant.compiler, "-O2", "-shared", "-fPIC", "-pthread", f"{stem}.c",
                    "-o", f"{stem}.so"], check=True)


class Compiled:
    def __init__(self, stem: Path, buffers: list[Array]) -> None:
        weights, library = stem.with_suffix(".weights"), stem.with_suffix(".so")
        start = time.perf_counter()
        self.library = ctypes.CDLL(str(library))
        self.weights = np.memmap(weights, np.uint8, mode="r")
        self.arguments = [ctypes.c_void_p(x.ctypes.data) for x in [self.weights, *buffers]]
        self()
        self.first_result = time.perf_counter() - start
        # The peer's weights are in its own memory too, and not in the file's small pages.
        self.weights = aligned(self.weights)
        self.arguments[0] = ctypes.c_void_p(self.weights.ctypes.data)
        self.library.net_scratch_bytes.restype = ctypes.c_size_t
        self.sizes = {"binary": library.stat().st_size, "weights": weights.stat().st_size,
                      "scratch": self.library.net_scratch_bytes()}
        weights.unlink()

    def __call__(self) -> None:
        self.library.net(*self.arguments)


def program_for(model: Path, peer: Peer, inputs: dict[str, Array], work: Path) -> Path:
    if model.with_suffix(".uir").exists():
        return model.with_suffix(".uir")
    sizes = {f"--dim={symbol}={size}" for port in peer.session.get_inputs()
             for symbol, size in zip(port.shape, inputs[port.name].shape, strict=True)
             if isinstance(symbol, str)}
    subprocess.run(["uir-import", "-w", model, "-o", work / "model.uir", *sizes], check=True)
    return work / "model.uir"


def race(contenders: dict[str, Callable[[], None]], seconds: float) -> Figures:
    """The median call of each. They take turns, so that a slow spell falls on all of them."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(TURNS):
        for name, call in contenders.items():
            end = time.perf_counter() + seconds / TURNS
            while (start := time.perf_counter()) < end:
                call()
                times[name].append(time.perf_counter() - start)
            if "threads" in name:
                time.sleep(0.05)  # until its workers have stopped spinning
    return {name: statistics.median(all_calls) for name, all_calls in times.items()}


def measure(model: Path, names: list[str], runs: int, seconds: float, work: Path) -> dict[str, Any]:
    inputs = dict(np.load(model.with_suffix(".npz")))
    peer = Peer(model, inputs, 1)
    contenders: dict[str, Callable[[], None]] = {"peer": peer}
    if "threads" in names:
        contenders["peer-threads"] = Peer(model, inputs, 2)
    program = program_for(model, peer, inputs, work)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda name: build(program, work / name, VARIANTS[name]), names))
    outputs = [aligned(array) for array in peer.outputs]
    buffers = [aligned(inputs[port.name]) for port in peer.session.get_inputs()] + outputs
    result: dict[str, Any] = {"peer": {"first": peer.first_result}}
    for name in names:
        for output in outputs:
            output[...] = np.nan
        ours = contenders[name] = Compiled(work / name, buffers)
        for got, wanted in zip(outputs, peer.outputs, strict=True):
            if not np.abs(got - wanted).max() <= TOLERANCE * np.abs(wanted).max():
                sys.exit(f"{model}: {name} differs from ONNX Runtime")
        result[name] = {"first": ours.first_result, **ours.sizes}
    result["runs"] = [race(contenders, seconds) for _ in range(runs)]
    return result


def speed(result: dict[str, Any], name: str) -> float:
    """Relative to the peer on as many threads, as the median of the runs."""
    peer = "peer" if VARIANTS[name].threads == 1 else "peer-threads"
    return float(statistics.median(run[peer] / run[name] for run in result["runs"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all in the folder")
    parser.add_argument("--variant", action="append", choices=VARIANTS,
                        help=f"may be repeated (default: {' '.join(USUAL)})")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.25, help="for each variant, in a run")
    parser.add_argument("--json", type=Path, help="write all the figures to this file")
    options = parser.parse_intermixed_args()
    onnxruntime.set_default_logger_severity(3)
    variants = options.variant or USUAL
    results = {}
    for name in options.names or sorted(path.stem for path in options.folder.glob("*.npz")):
        with tempfile.TemporaryDirectory() as work:
            result = results[name] = measure(options.folder / f"{name}.onnx", variants,
                                             options.runs, options.seconds, Path(work))
        speeds = "  ".join(f"{variant} {speed(result, variant):.2f}" for variant in variants)
        print(f"{name:40} peer {result['runs'][0]['peer'] * 1e3:8.3f} ms  {speeds}", flush=True)
    if options.json:
        options.json.write_text(json.dumps({"peer": f"ONNX Runtime {onnxruntime.__version__}",
                                            "results": results}))


if __name__ == "__main__":
    main()
