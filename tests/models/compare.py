#!/usr/bin/env python3
"""Runs each model that export.py made as native code, and compares it with ONNX Runtime.

A model passes if every output is within 1e-4 of that output's largest element. uir-import and
uir-run must be on PATH. Flags that this does not know, such as --fast-math, go to uir-run.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime

sys.path.insert(0, str(Path(__file__).parent.parent / "onnx"))
import program  # noqa: E402

TOLERANCE = 1e-4
VARIANTS = ["--target=generic", "--target=sse2", "--target=avx2", "--threads"]


def dimension_flags(peer, inputs):
    return {
        f"--dim={symbol}={size}"
        for port in peer.get_inputs()
        for symbol, size in zip(port.shape, inputs[port.name].shape, strict=True)
        if isinstance(symbol, str)
    }


def relative_error(ours, theirs):
    assert ours.shape == theirs.shape
    return np.abs(ours - theirs).max() / np.abs(theirs).max()


def compare(model, flags, variants):
    """Gives the worst error, and the variants whose bits differ from those of the plain run."""
    inputs = dict(np.load(model.with_suffix(".npz")))
    peer = onnxruntime.InferenceSession(model)
    names = [port.name for port in peer.get_outputs()]
    with tempfile.TemporaryDirectory() as folder:
        text = program.imported(model, folder, *dimension_flags(peer, inputs))

        def run(*more):
            return list(program.run(text, inputs, names, "--native", *flags, *more).values())

        ours = run()
        bits = [array.tobytes() for array in ours]
        odd = [way for way in variants if [array.tobytes() for array in run(way)] != bits]
    return np.max(list(map(relative_error, ours, peer.run(None, inputs)))), odd


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all in the folder")
    parser.add_argument("--same-bits", action="store_true",
                        help=f"require the same bits with each of {' '.join(VARIANTS)}")
    options, flags = parser.parse_known_args()
    onnxruntime.set_default_logger_severity(3)
    variants = VARIANTS if options.same_bits else []
    verdicts = []
    for name in options.names or sorted(path.stem for path in options.folder.glob("*.npz")):
        error, odd = compare(options.folder / f"{name}.onnx", flags, variants)
        faults = [] if error <= TOLERANCE else ["DIFFERS from ONNX Runtime"]
        faults += [f"OTHER BITS with {way}" for way in odd]
        verdicts.append(not faults)
        print(f"{name:20} {error:.1e} {', '.join(faults) or 'ok'}", flush=True)
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
