#!/usr/bin/env python3
"""Checks families of operators against ONNX Runtime, or ONNX's reference evaluator.

Each case runs twice in the interpreter: as it is, and with all its inputs made constants, which the
importer folds. Some also run as native code, which must give the interpreter's very bits.
"""

import argparse
import copy
import itertools
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import program
from case import Known, model_of, reseed
from families import FAMILIES
from onnx.reference import ReferenceEvaluator


def expected(case):
    model, feeds = model_of([case])
    if not case.by_definition:
        return onnxruntime.InferenceSession(model.SerializeToString()).run(None, feeds)
    with np.errstate(all="ignore"):
        return ReferenceEvaluator(model).run(None, feeds)


def outputs_of(cases, *flags):
    """By case. The cases of one opset share a model, which saves most of the time."""
    outputs = {}
    for opset in {case.opset for case in cases}:
        group = [case for case in cases if case.opset == opset]
        arrays = program.run_model(*model_of(group), *flags)
        for number, case in enumerate(group):
            outputs[case] = [arrays[f"{number}.{i}"] for i in range(case.outputs)]
    return outputs


def with_constants(case):
    twin = copy.copy(case)
    twin.inputs = [x if x is None or isinstance(x, Known) else Known(x) for x in case.inputs]
    return twin


def difference(got, wanted, tolerance):
    for ours, theirs in zip(got, map(np.asarray, wanted), strict=True):
        kinds = ours.dtype.kind + theirs.dtype.kind.replace("u", "i")
        if ours.shape != theirs.shape or kinds[0] != kinds[1]:
            return f"{ours.dtype}{ours.shape}, not {theirs.dtype}{theirs.shape}"
        slack = tolerance if kinds == "ff" else 0
        differs = ~np.isclose(ours, theirs.astype(float), slack, slack, equal_nan=True)
        if differs.any():
            return f"{ours[differs][0]}, not {theirs[differs][0]}, at {np.argwhere(differs)[0]}"
    return None


def faults(cases, native_every):
    twins = [with_constants(case) for case in cases]
    interpreted = outputs_of(cases + twins)
    for case, twin in zip(cases, twins, strict=True):
        wanted = expected(case)
        yield case, "interpreted", difference(interpreted[case], wanted, 2e-5)
        yield case, "on constants", difference(interpreted[twin], wanted, 2e-5)
    for case, got in outputs_of(cases[::native_every], "--native").items():
        yield case, "native", difference(got, interpreted[case], 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=", ".join(FAMILIES))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--native-every", type=int, default=5, metavar="N")
    parser.add_argument("--list", action="store_true", help="only name each case's operator")
    parser.add_argument("--save", type=Path, metavar="DIR", help="only write each case as a model")
    options = parser.parse_args()
    onnxruntime.set_default_logger_severity(3)
    status, numbers = 0, itertools.count()
    for family in options.families or FAMILIES:
        reseed(options.seed)
        cases = list(FAMILIES[family]())
        if options.list:
            print(*(case.op for case in cases), sep="\n")
        elif options.save:
            for case in cases:
                onnx.save(model_of([case])[0], options.save / f"{case.op}-{next(numbers)}.onnx")
        else:
            for case, how, fault in faults(cases, options.native_every):
                if fault:
                    status = 1
                    print(f"{case}, {how}: {fault}")
    return status


if __name__ == "__main__":
    sys.exit(main())
