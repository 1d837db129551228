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


def worst_error(model, flags):
    inputs = dict(np.load(model.with_suffix(".npz")))
    onnxruntime.set_default_logger_severity(3)
    peer = onnxruntime.InferenceSession(model)
    dims = {
        f"--dim={symbol}={size}"
        for port in peer.get_inputs()
        for symbol, size in zip(port.shape, inputs[port.name].shape, strict=True)
        if isinstance(symbol, str)
    }
    with tempfile.TemporaryDirectory() as folder:
        ours = program.run(model, inputs, folder, sorted(dims), ["--native", *flags])
    errors = []
    for port, theirs in zip(peer.get_outputs(), peer.run(None, inputs), strict=True):
        assert ours[port.name].shape == theirs.shape
        errors.append(np.abs(ours[port.name] - theirs).max() / np.abs(theirs).max())
    return np.max(errors)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all in the folder")
    options, flags = parser.parse_known_args()
    verdicts = []
    for name in options.names or sorted(path.stem for path in options.folder.glob("*.npz")):
        error = worst_error(options.folder / f"{name}.onnx", flags)
        verdicts.append(error <= TOLERANCE)
        print(f"{name:20} {error:.1e} {'ok' if verdicts[-1] else 'DIFFERS'}", flush=True)
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
