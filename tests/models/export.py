#!/usr/bin/env python3
"""Makes the models that compare.py checks: FOLDER/NAME.onnx, with inputs in FOLDER/NAME.npz.

MiniLM is fetched as it is published. Four more are fetched as weights and exported by PyTorch with
its defaults. ONNX's nine light networks have no weights, and get random ones.
"""

import argparse
import functools
import shutil
from pathlib import Path

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnx import helper, numpy_helper

LIGHT = Path(onnx.__file__).parent / "backend/test/data/light"


def noise(*shape):
    return np.random.default_rng(0).standard_normal(shape, dtype=np.float32)


def tokens(count):
    return np.random.default_rng(0).integers(1000, 30000, (1, count))


def export(module, inputs, path, field=None, **options):
    """`field` picks one member of a transformers model's output."""
    import torch

    class Wrapper(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = module

        def forward(self, x):
            y = self.model(x, **options)
            return y[field] if field else y

    arguments = tuple(torch.from_numpy(array) for array in inputs.values())
    torch.onnx.export(Wrapper().eval(), arguments, path, verbose=False,
                      input_names=list(inputs), output_names=[field or "logits"])
    return inputs


def minilm(path):
    shutil.copyfile(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), path)
    mask = (np.arange(128) < 100).astype(np.int64)[None]
    return {"input_ids": tokens(128), "attention_mask": mask, "token_type_ids": mask * 0}


def resnet18(path):
    import safetensors.torch
    import torchvision

    model = torchvision.models.resnet18()
    weights = hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")
    model.load_state_dict(safetensors.torch.load_file(weights))
    return export(model, {"image": noise(1, 3, 224, 224)}, path)


def vit(path):
    from transformers import ViTForImageClassification

    model = ViTForImageClassification.from_pretrained("google/vit-base-patch16-224")
    return export(model, {"image": noise(1, 3, 224, 224)}, path, "logits")


def distilgpt2(path):
    from transformers import GPT2LMHeadModel

    model = GPT2LMHeadModel.from_pretrained("distilbert/distilgpt2")
    return export(model, {"input_ids": tokens(32)}, path, "logits", use_cache=False)


def whisper_encoder(path):
    from transformers import WhisperModel

    model = WhisperModel.from_pretrained("openai/whisper-tiny").encoder
    return export(model, {"features": noise(1, 80, 3000) * 0.5}, path, "last_hidden_state")


def light(source, path):
    """Each weight of a light network is a ConstantOfShape. Filters are scaled to keep variance."""
    model = onnx.load(source)
    graph, random = model.graph, np.random.default_rng(0)
    known = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for node in [node for node in graph.node if node.op_type == "ConstantOfShape"]:
        shape = known[node.input[0]]
        if len(shape) > 1:
            fan_in = np.prod(shape) / shape[np.argmax(shape > 1)]
            weight = random.standard_normal(shape, dtype=np.float32) / np.sqrt(fan_in)
        else:
            weight = random.uniform(0.5, 1, shape)  # it may be a variance
        tensor = numpy_helper.from_array(weight.astype(np.float32), node.output[0])
        graph.initializer.append(tensor)
        graph.node.remove(node)
    # A softmax that has saturated would hide any error, so the scores are an output too.
    if graph.node[-1].op_type == "Softmax":
        scores = graph.node[-1].input[0]
        graph.output.append(helper.make_tensor_value_info(scores, onnx.TensorProto.FLOAT, None))
    model.ir_version = 4  # the first in which a weight need not be an input
    onnx.save(model, path)
    (image,) = [end for end in graph.input if end.name not in known]
    return {image.name: noise(*[dim.dim_value for dim in image.type.tensor_type.shape.dim])}


MAKERS = {make.__name__: make for make in (minilm, resnet18, vit, distilgpt2, whisper_encoder)}
MAKERS |= {path.stem: functools.partial(light, path) for path in sorted(LIGHT.glob("*.onnx"))}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(MAKERS))
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.names or MAKERS:
        inputs = options.folder / f"{name}.npz"
        if not inputs.exists():
            print(f"making {name}", flush=True)
            np.savez(inputs, **MAKERS[name](options.folder / f"{name}.onnx"))


if __name__ == "__main__":
    main()
