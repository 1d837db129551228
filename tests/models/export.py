#!/usr/bin/env python3
"""Makes the models that compare.py checks: FOLDER/NAME.onnx, with inputs in FOLDER/NAME.npz.

MiniLM is fetched as it is published. Four more are fetched as weights and exported by PyTorch with
its defaults. ONNX's nine light networks have no weights, and get random ones, as do four ordinary
networks that are made here.
"""

import argparse
import functools
import shutil
from pathlib import Path

import numpy as np
import onnx
import safetensors.torch
import torch
import torchvision
from huggingface_hub import hf_hub_download
from onnx import helper, numpy_helper
from torch import nn
from transformers import GPT2LMHeadModel, ViTForImageClassification, WhisperModel

LIGHT = Path(onnx.__file__).parent / "backend/test/data/light"


def noise(*shape):
    return np.random.default_rng(0).standard_normal(shape, dtype=np.float32)


def tokens(count):
    return np.random.default_rng(0).integers(1000, 30000, (1, count))


def export(module, inputs, path, field=None, **options):
    """`field` picks one member of a transformers model's output."""

    class Wrapper(nn.Module):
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


def minilm(path, count=128):
    shutil.copyfile(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), path)
    mask = (np.arange(count) < 0.8 * count).astype(np.int64)[None]
    return {"input_ids": tokens(count), "attention_mask": mask, "token_type_ids": mask * 0}


def minilm_16(path):
    return minilm(path, 16)


def resnet18(path):
    model = torchvision.models.resnet18()
    weights = hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")
    model.load_state_dict(safetensors.torch.load_file(weights))
    return export(model, {"image": noise(1, 3, 224, 224)}, path)


def vit(path):
    model = ViTForImageClassification.from_pretrained("google/vit-base-patch16-224")
    return export(model, {"image": noise(1, 3, 224, 224)}, path, "logits")


def distilgpt2(path):
    model = GPT2LMHeadModel.from_pretrained("distilbert/distilgpt2")
    return export(model, {"input_ids": tokens(32)}, path, "logits", use_cache=False)


def whisper_encoder(path):
    model = WhisperModel.from_pretrained("openai/whisper-tiny").encoder
    return export(model, {"features": noise(1, 80, 3000) * 0.5}, path, "last_hidden_state")


def export_random(model, name, shape, path):
    """Batch norms get the statistics of one batch, or a deep network's values would vanish."""
    for layer in model.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = 1
            nn.init.uniform_(layer.weight, 0.5, 1.5)
            nn.init.normal_(layer.bias, std=0.5)
    with torch.no_grad():
        model.train()(torch.randn(4, *shape))
    return export(model, {name: noise(1, *shape)}, path)


def mobilenet(path):
    return export_random(torchvision.models.mobilenet_v2(), "image", (3, 224, 224), path)


def convolutions(before, after):
    def layer(channels):
        return nn.Conv2d(channels, after, 3, padding=1), nn.BatchNorm2d(after), nn.ReLU()

    return nn.Sequential(*layer(before), *layer(after))


class UNet(nn.Module):
    """One level, around the levels below it."""

    def __init__(self, channels, width, levels):
        super().__init__()
        wider = 2 * width
        inner = UNet(width, wider, levels - 1) if levels > 1 else convolutions(width, wider)
        self.down = convolutions(channels, width)
        self.below = nn.Sequential(nn.MaxPool2d(2), inner, nn.ConvTranspose2d(wider, width, 2, 2))
        self.up = convolutions(wider, width)

    def forward(self, x):
        x = self.down(x)
        return self.up(torch.cat([x, self.below(x)], dim=1))


def unet(path):
    model = nn.Sequential(UNet(3, 16, levels=3), nn.Conv2d(16, 2, 1))
    return export_random(model, "image", (3, 128, 128), path)


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(128, 256, num_layers=2, batch_first=True)
        self.head = nn.Linear(256, 10)

    def forward(self, x):
        return self.head(self.lstm(x)[0])


def lstm(path):
    return export_random(Tagger(), "steps", (64, 128), path)


def mlp(path):
    model = nn.Sequential(nn.Linear(64, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(),
                          nn.Linear(64, 10))
    return export_random(model, "features", (64,), path)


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


MAKERS = {make.__name__: make for make in (minilm, minilm_16, resnet18, vit, distilgpt2,
                                           whisper_encoder, mobilenet, unet, lstm, mlp)}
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
            torch.manual_seed(0)
            np.savez(inputs, **MAKERS[name](options.folder / f"{name}.onnx"))


if __name__ == "__main__":
    main()
