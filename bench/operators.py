#!/usr/bin/env python3
"""Writes models of one operator each, with constant weights, for models.py to time."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import onnx  # type: ignore[import]
from onnx import helper, numpy_helper

Shape = tuple[int, ...]
RANDOM = np.random.default_rng(0)


def noise(*shape: int) -> Any:
    return RANDOM.standard_normal(shape, dtype=np.float32)


def save(path: Path, nodes: list[Any], shapes: dict[str, Shape], constants: dict[str, Any]) -> None:
    real = onnx.TensorProto.FLOAT
    graph = helper.make_graph(
        nodes, path.stem, [helper.make_tensor_value_info(x, real, shapes[x]) for x in shapes],
        [helper.make_tensor_value_info("y", real, None)],
        [numpy_helper.from_array(array, name) for name, array in constants.items()])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=8)
    onnx.save(model, path.with_suffix(".onnx"))
    np.savez(path.with_suffix(".npz"), **{name: noise(*shape) for name, shape in shapes.items()})


def write_all(folder: Path) -> None:
    def one(name: str, op: str, x: Shape, w: Any = None, **attributes: Any) -> None:
        constants = {} if w is None else {"w": w}
        node = helper.make_node(op, ["x", *constants], ["y"], **attributes)
        save(folder / name, [node], {"x": x}, constants)

    def conv(name: str, x: Shape, w: Shape, stride: int = 1) -> None:
        one(name, "Conv", (1, *x), noise(*w), pads=[w[2] // 2] * 4, strides=[stride] * 2,
            group=x[0] // w[1])

    conv("conv3x3_512x512x7x7", (512, 7, 7), (512, 512, 3, 3))
    conv("conv3x3_64x64x56x56", (64, 56, 56), (64, 64, 3, 3))
    conv("conv7x7_stride2_3x64x224x224", (3, 224, 224), (64, 3, 7, 7), 2)
    conv("depthwise3x3_stride2_144x56x56", (144, 56, 56), (144, 1, 3, 3), 2)
    conv("depthwise7x7_384x14x14", (384, 14, 14), (384, 1, 7, 7))
    one("conv_transpose3x3_64x28x28", "ConvTranspose", (1, 64, 28, 28), noise(64, 64, 3, 3),
        pads=[1] * 4)
    one("matmul_1x4096x4096", "MatMul", (1, 4096), noise(4096, 4096))
    one("matmul_4x768x3072", "MatMul", (4, 768), noise(768, 3072))
    one("maxpool3x3_stride2_64x112x112", "MaxPool", (1, 64, 112, 112), kernel_shape=[3, 3],
        strides=[2, 2], pads=[1] * 4)
    one("pad_64x56x56", "Pad", (64, 56, 56), np.array([0, 1, 1, 0, 1, 1]))
    one("softmax_4096x1024", "Softmax", (4096, 1024))
    save(folder / "concat_1024x384_1024x128",
         [helper.make_node("Concat", ["x", "z"], ["y"], axis=1)],
         {"x": (1024, 384), "z": (1024, 128)}, {})
    save(folder / "softmax_causal_12x256",
         [helper.make_node("Where", ["seen", "x", "least"], ["masked"]),
          helper.make_node("Softmax", ["masked"], ["y"])],
         {"x": (12, 256, 256)},
         {"seen": np.tri(256, dtype=bool), "least": np.array(-np.inf, np.float32)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    target = parser.parse_args().folder
    target.mkdir(parents=True, exist_ok=True)
    write_all(target)
