"""Imports an ONNX model and runs the program, with arrays going in and out by the model's names."""

import re
import subprocess
from pathlib import Path

import numpy as np

PORT = re.compile(r'# (input|output) "([^"]*)" \[([\d ]*)\]')
BUFFER = re.compile(r"((?:^# (?:in|out)put .*\n)+).*= buffer .*dtype=(\w+) slot=(\d+)", re.M)
DTYPES = {"f32": np.float32, "i32": np.int32, "bool": np.bool_}


class Refused(Exception):
    """uir-import exited with status 2. The message is its stderr."""


def call(*words):
    done = subprocess.run(words, capture_output=True, text=True, errors="replace")
    if done.returncode == 2 and words[0] == "uir-import":
        raise Refused(done.stderr)
    if done.returncode != 0:
        raise RuntimeError(f"{words[0]} exited with status {done.returncode}:\n{done.stderr}")


def unescaped(name):
    byte = re.compile(rb"\\x(..)")
    return byte.sub(lambda match: bytes.fromhex(match[1].decode()), name.encode()).decode()


def run(model, inputs, folder, import_flags=(), run_flags=()):
    """Gives the outputs by name. The program is left in FOLDER/model.uir."""
    program = Path(folder) / "model.uir"
    call("uir-import", model, "-o", program, *import_flags)
    flags, outputs = [], {}
    buffers = BUFFER.findall(program.read_text())
    for comment, dtype, slot in buffers:
        for role, name, extents in PORT.findall(comment):
            path = Path(folder) / f"{role}{slot}.raw"
            shape = [int(extent) for extent in extents.split()]
            if role == "output":
                flags.append(f"--save={slot}={path}")
                outputs[unescaped(name)] = (path, DTYPES[dtype], shape)
            elif 0 not in shape:
                np.asarray(inputs[unescaped(name)]).astype(DTYPES[dtype]).tofile(path)
                flags.append(f"--load={slot}={path}")
    call("uir-run", "-w", program, *flags, *run_flags)
    # A tensor with no elements has a buffer of one.
    return {
        name: np.fromfile(path, dtype, 0 if 0 in shape else -1).reshape(shape)
        for name, (path, dtype, shape) in outputs.items()
    }
