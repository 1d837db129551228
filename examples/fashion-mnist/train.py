#!/usr/bin/python3
"""Trains step.uir on Fashion-MNIST, and scores it with score.uir after each epoch.

This script only turns the data set into .npy files and starts uir-run. The network, its gradients
and the updates are all in the .uir files. Options that it does not know go to uir-run.
"""

import argparse
import gzip
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
STEPS_PER_EPOCH = 600
WEIGHTS = {0: "w1", 1: "b1", 2: "w2", 3: "b2"}
PROGRESS = {6: "steps", 7: "loss"}


def convert(source: Path, part: str, work: Path) -> None:
    """An IDX file is a header, of 16 bytes for images and 8 for labels, then a byte a value."""
    images = gzip.decompress((source / f"{part}-images-idx3-ubyte.gz").read_bytes())
    labels = gzip.decompress((source / f"{part}-labels-idx1-ubyte.gz").read_bytes())
    pixels = np.frombuffer(images, np.uint8, offset=16)
    classes = np.frombuffer(labels, np.uint8, offset=8)
    np.save(work / f"{part}-images.npy", pixels / np.float32(255))
    np.save(work / f"{part}-labels.npy", np.eye(10, dtype=np.float32)[classes])


def start_afresh(work: Path) -> None:
    random = np.random.RandomState(0)
    for layer, (inputs, outputs) in enumerate([(784, 128), (128, 10)], start=1):
        weights = random.standard_normal((inputs, outputs)) * (2 / inputs) ** 0.5
        np.save(work / f"w{layer}.npy", weights.astype(np.float32))
        np.save(work / f"b{layer}.npy", np.zeros(outputs, np.float32))
    np.save(work / "steps.npy", np.zeros(1, np.int32))
    np.save(work / "loss.npy", np.zeros(1, np.float32))


def run(command: list[str], work: Path, loads: dict[int, str], saves: dict[int, str]) -> None:
    files = [f"--load={slot}={work / name}.npy" for slot, name in loads.items()]
    files += [f"--save={slot}={work / name}.npy" for slot, name in saves.items()]
    if status := subprocess.run(command + files).returncode:
        sys.exit(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument("--data", type=Path, default="/usr/share/datasets/fashion-mnist")
    parser.add_argument("--work", type=Path, default="build/fashion-mnist", help="gets the weights")
    parser.add_argument("--uir-run", default="build/bin/uir-run")
    options, extra = parser.parse_known_args()
    work, native = options.work, [options.uir_run, "--native", *extra]

    start = time.monotonic()
    work.mkdir(parents=True, exist_ok=True)
    try:
        convert(options.data, "train", work)
        convert(options.data, "t10k", work)
    except OSError as error:
        sys.exit(f"cannot prepare the data set: {error}")
    start_afresh(work)

    train = [*native, f"--steps={STEPS_PER_EPOCH}", str(HERE / "step.uir")]
    score = [*native, str(HERE / "score.uir")]
    state = WEIGHTS | PROGRESS
    for epoch in range(1, options.epochs + 1):
        run(train, work, loads=state | {4: "train-images", 5: "train-labels"}, saves=state)
        run(score, work, loads=WEIGHTS | {4: "t10k-images", 5: "t10k-labels"}, saves={6: "correct"})
        loss, correct = np.load(work / "loss.npy")[0], np.load(work / "correct.npy")[0]
        progress = f"epoch {epoch}: loss {loss:.3f}, test accuracy {correct / 100:.2f}%"
        print(f"{progress}, {time.monotonic() - start:.1f} s", flush=True)


if __name__ == "__main__":
    main()
