"""Imports an ONNX model and runs the program, with arrays going in and out by the model's names."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np


def imported(model, folder, *flags):
    program = Path(folder) / "model.uir"
    subprocess.run(["uir-import", model, "-w", "-o", program, *flags], check=True)
    return program


def run(program, inputs, outputs, *flags):
    """Gives the arrays that `outputs` names, by name."""
    loads = {name: program.with_name(f"in{i}.npy") for i, name in enumerate(inputs)}
    saves = {name: program.with_name(f"out{i}.npy") for i, name in enumerate(outputs)}
    for name, path in loads.items():
        np.save(path, inputs[name])
    files = [f"--load={name}={path}" for name, path in loads.items()]
    files += [f"--save={name}={path}" for name, path in saves.items()]
    command = ["uir-run", "-w", program, *files, *flags]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return {name: np.load(path) for name, path in saves.items()}


def run_model(model, inputs, *flags, import_flags=()):
    """The same for a ModelProto, and all its outputs."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.onnx"
        path.write_bytes(model.SerializeToString())
        outputs = [output.name for output in model.graph.output]
        return run(imported(path, folder, *import_flags), inputs, outputs, *flags)
