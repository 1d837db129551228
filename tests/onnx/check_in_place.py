#!/usr/bin/env python3
"""With --in-place new=old, each of these graphs must give what ONNX Runtime gives without it."""

import itertools

import numpy as np
import onnxruntime
import program
from case import floats
from onnx import parser

GRAPHS = {
    "the old and the new value are both read": """
        new = ScatterND(old, at, row)
        y = Sub(new, old)""",
    "the old value is read at places that the new one gives": """
        new = ScatterND(old, at, row)
        places = ArgMax <axis = 0, keepdims = 0> (new)
        y = Gather(old, places)""",
    "the update is the old value itself": """
        flat_shape = Constant <value_ints = [16]> ()
        shape = Shape(old)
        flat = Reshape(old, flat_shape)
        turn = Constant <value_ints = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0]> ()
        y = ScatterElements(flat, turn, flat)
        new = Reshape(y, shape)""",
    "a chain of scatters, with a reader between them": """
        middle = ScatterND <reduction = "add"> (old, at, row)
        y = MatMul(middle, middle)
        second = MatMul(row, y)
        new = ScatterND <reduction = "mul"> (middle, at, second)""",
    "two scatters start from the old value": """
        other = Neg(row)
        y = ScatterND(old, at, other)
        new = ScatterND(old, at, row)""",
    "a scatter between transposes": """
        turned = Transpose(old)
        y = ScatterND(turned, at, row)
        new = Transpose(y)""",
    "the output is a transpose of the scatter": """
        y = ScatterND(old, at, row)
        new = Transpose(y)""",
    "the output is the old value, though a scatter took its buffer": """
        y = ScatterND(old, at, row)
        new = Identity(old)""",
    "there is no scatter": """
        new = MatMul(old, old)
        y = Transpose(old)""",
}


def main():
    inputs = {"old": floats(4, 4), "at": np.array([[-2]]), "row": floats(1, 4)}
    for (title, nodes), flags in itertools.product(GRAPHS.items(), ([], ["--native"])):
        model = parser.parse_model(f"""<ir_version: 10, opset_import: ["": 21]>
            g (float[4, 4] old, int64[1, 1] at, float[1, 4] row) => (new, y) {{ {nodes} }}""")
        wanted = onnxruntime.InferenceSession(model.SerializeToString()).run(None, inputs)
        ours = program.run_model(model, inputs, *flags, import_flags=["--in-place=new=old"])
        for got, want in zip(ours.values(), wanted, strict=True):
            np.testing.assert_allclose(got, want, 1e-5, 1e-5, err_msg=f"{title} {flags}")


if __name__ == "__main__":
    main()
