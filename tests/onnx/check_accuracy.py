#!/usr/bin/env python3
"""Measures the math functions against float64, in units in the last place, and long sums against
ONNX Runtime. At zeros, infinities and NaN, a function must give what C's does."""

import math
import sys

import numpy as np
import onnxruntime
import program
from case import Case, floats, known, model_of, random

MOST_ULPS = 5
COUNT = 20000
EDGES = np.array([0, -0.0, 1, -1, np.inf, -np.inf, np.nan], np.float32)


def sample(least, most):
    """Of either sign. Half are spread evenly, and half evenly over the exponents."""
    sizes = [random.uniform(0, most, COUNT), np.exp(random.uniform(*np.log([least, most]), COUNT))]
    return (np.concatenate(sizes) * random.choice([-1, 1], 2 * COUNT)).astype(np.float32)


def functions():
    for op, exact, most in (
        ("Erf", np.vectorize(math.erf), 6), ("Tanh", np.tanh, 12), ("Exp", np.exp, 87),
        ("Expm1", np.expm1, 87), ("Log", np.log, 3e38), ("Log", np.log, 2), ("Log1p", np.log1p, 9),
        ("Sqrt", np.sqrt, 3e38), ("Sigmoid", lambda x: 1 / (1 + np.exp(-x)), 80),
        ("Softplus", lambda x: np.logaddexp(x, 0), 80),
        ("Sin", np.sin, 2**20), ("Cos", np.cos, 2**20), ("Cos", np.cos, 9), ("Tan", np.tan, 2**20),
        ("Asin", np.arcsin, 1), ("Acos", np.arccos, 1), ("Atan", np.arctan, 99),
        ("Sinh", np.sinh, 89), ("Cosh", np.cosh, 89), ("Asinh", np.arcsinh, 1e5),
        ("Acosh", np.arccosh, 9), ("Atanh", np.arctanh, 1),
    ):
        yield Case(op, np.concatenate([EDGES, sample(1e-30, most)]), opset=29), exact
    yield Case("Div", sample(1e-44, 1e-30), sample(1e-44, 1e-30), opset=29), np.divide
    yield Case("Div", sample(1e30, 3e38), sample(1e30, 3e38), opset=29), np.divide
    yield Case("Div", *np.meshgrid(EDGES, np.append(EDGES, np.float32(1e-40))), opset=29), np.divide
    yield Case("Pow", np.abs(sample(1e-4, 1e4)), sample(1e-3, 9), opset=29), np.power
    yield Case("Pow", 1 + sample(1e-6, 0.05), sample(1, 1000), opset=29), np.power
    edges = np.append(EDGES, np.float32([2, -2, 3, -3, 0.5, -0.5]))
    yield Case("Pow", *np.meshgrid(edges, edges), opset=29), np.power


def ulps(ours, exact):
    rounded = exact.astype(np.float32)
    errors = np.abs(ours - exact) / np.spacing(np.abs(rounded))
    is_same = (ours == rounded) | (np.isnan(ours) & np.isnan(exact))
    is_edge = ~np.isfinite(rounded) | ~np.isfinite(ours) | (exact == 0)
    return np.where(is_edge, np.where(is_same, 0, np.inf), errors).max()


def check_functions():
    cases, exacts = zip(*functions(), strict=True)
    outputs = program.run_model(*model_of(cases)).values()
    for case, exact, ours in zip(cases, exacts, outputs, strict=True):
        worst = ulps(ours, exact(*[x.astype(float) for x in case.inputs]))
        print(f"{case.op:10} {worst:.1f} ulps")
        yield worst <= MOST_ULPS


def check_sums():
    x = floats(1, 1, 1000, 1003) + np.float32(10)
    exact = x.mean(dtype=float)
    cases = [Case("ReduceMean", x), Case("ReduceMean", x.ravel(), known([0])),
             Case("GlobalAveragePool", x)]
    model, feeds = model_of(cases)
    theirs = onnxruntime.InferenceSession(model.SerializeToString()).run(None, feeds)
    for case, *means in zip(cases, program.run_model(model, feeds).values(), theirs, strict=True):
        ours, peers = (ulps(mean, np.array(exact)) for mean in means)
        print(f"{case.op:10} {ours:.1f} ulps, and ONNX Runtime {peers:.1f}")
        yield ours <= max(peers, MOST_ULPS)


if __name__ == "__main__":
    np.seterr(all="ignore")
    sys.exit(0 if all([*check_functions(), *check_sums()]) else 1)
