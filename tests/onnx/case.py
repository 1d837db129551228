"""One ONNX node with its inputs, and the arrays that such cases are made of."""

from dataclasses import dataclass

import numpy as np
import onnx
from onnx import helper, numpy_helper

random = np.random.default_rng(0)


def reseed(seed):
    random.bit_generator.state = np.random.default_rng(seed).bit_generator.state


def floats(*shape):
    return random.standard_normal(shape, dtype=np.float32)


def positives(*shape):
    return np.abs(floats(*shape)) + np.float32(0.1)


def integers(low, high, *shape, dtype=np.int64):
    return np.asarray(random.integers(low, high, shape), dtype)


def bools(*shape):
    return integers(0, 2, *shape, dtype=bool)


def numbers(low, high, count):
    return integers(low, high, count).tolist()


def one_of(*choices):
    return choices[random.integers(len(choices))]


@dataclass
class Known:
    """An input that is a weight. Any other is given when the model runs."""

    array: np.ndarray


def known(values, dtype=None):
    array = np.asarray(values, dtype)
    return Known(array.astype(np.float32) if array.dtype == float and not dtype else array)


class Case:
    """An input of None is left out, and so is an attribute of None.

    ONNX Runtime is the judge, unless `by_definition` asks for ONNX's own reference evaluator.
    """

    def __init__(self, op, *inputs, outputs=1, opset=23, by_definition=False, **attributes):
        while inputs and inputs[-1] is None:
            inputs = inputs[:-1]
        self.op, self.inputs, self.outputs, self.opset = op, inputs, outputs, opset
        self.by_definition = by_definition or opset > 28
        self.attributes = {key: value for key, value in attributes.items() if value is not None}

    def __str__(self):
        def shown(x):
            array = x.array if isinstance(x, Known) else x
            is_short = x is None or (isinstance(x, Known) and array.size < 9)
            return str(array) if is_short else f"{array.dtype}{list(array.shape)}"

        return f"{self.op}-{self.opset}({', '.join(map(shown, self.inputs))}) {self.attributes}"


def model_of(cases):
    """The cases side by side, and their inputs by name. Case N's outputs are N.0, N.1 and so on."""
    graph, feeds = onnx.GraphProto(name="cases"), {}
    for number, case in enumerate(cases):
        names = ["" if x is None else f"{number}_{i}" for i, x in enumerate(case.inputs)]
        for name, x in zip(names, case.inputs, strict=True):
            if isinstance(x, Known):
                graph.initializer.append(numpy_helper.from_array(x.array, name))
            elif x is not None:
                feeds[name] = np.asarray(x)
                element_type = helper.np_dtype_to_tensor_dtype(x.dtype)
                graph.input.append(helper.make_tensor_value_info(name, element_type, x.shape))
        outputs = [f"{number}.{i}" for i in range(case.outputs)]
        graph.node.append(helper.make_node(case.op, names, outputs, **case.attributes))
        graph.output.extend(onnx.ValueInfoProto(name=name) for name in outputs)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", cases[0].opset)]), feeds
