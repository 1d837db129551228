#!/usr/bin/env python3
"""usage: publish.py RESULTS DOCS. Rewrites the tables of performance.md, and its chart."""

import json
import os
import re
import statistics
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Results = dict[str, Any]


def ratio(result: Any, base: str, name: str) -> float:
    """How many times as fast as `base`, as the median of the runs."""
    return float(statistics.median(run[base] / run[name] for run in result["runs"]))


def milliseconds(result: Any, name: str) -> str:
    return f"{statistics.median(run[name] for run in result['runs']) * 1e3:.3g}"


def table(heading: str, rows: Iterable[list[str]]) -> str:
    titles = heading.split(" | ")
    return "".join(f"| {' | '.join(row)} |\n" for row in [titles, ["---"] * len(titles), *rows])


def speeds(results: Results, peer: str, columns: dict[str, tuple[str, str]]) -> str:
    def figures(result: Any) -> list[float]:
        return [ratio(result, *pair) for pair in columns.values()]

    means = map(statistics.geometric_mean, zip(*map(figures, results.values()), strict=True))
    rows = [[name, milliseconds(result, "peer"), *(f"{x:.2f}" for x in figures(result))]
            for name, result in results.items()]
    return table(" | ".join(["", f"{peer}, ms", *columns]),
                 [*rows, ["**geometric mean**", "", *(f"**{x:.2f}**" for x in means)]])


def costs(models: Results) -> str:
    return table(
        " | latency, ms | code, KB | weights, MB | scratch, MB | first result, ms | the peer's, ms",
        ([name, milliseconds(result, "fast"), f"{result['fast']['binary'] / 1e3:.0f}",
          f"{result['fast']['weights'] / 1e6:.1f}", f"{result['fast']['scratch'] / 1e6:.1f}",
          f"{result['fast']['first'] * 1e3:.1f}", f"{result['peer']['first'] * 1e3:.1f}"]
         for name, result in models.items()))


def chart(models: Results) -> str:
    left, top, unit, row, longest = 150, 56, 220, 28, 2.5
    series = {"exact": ("exact (the default)", "#0072b2"), "fast": ("--fast-math", "#e69f00")}
    bottom = top + row * len(models)
    svg = [f"<svg xmlns='http://www.w3.org/2000/svg' width='760' height='{bottom + 26}' "
           "font-family='sans-serif' font-size='12' fill='#222222'>",
           "<rect width='100%' height='100%' fill='white'/>",
           f"<text x='{left}' y='20' font-size='14' font-weight='bold'>"
           "Speed relative to ONNX Runtime, one thread</text>"]
    for speed in (0.5, 1, 1.5, 2):
        x = left + speed * unit
        svg += [f"<path d='M{x} {top - 4}V{bottom}' stroke='{'#444' if speed == 1 else '#ddd'}'/>",
                f"<text x='{x}' y='{bottom + 16}' text-anchor='middle'>{speed}</text>"]
    for i, name in enumerate(models):
        svg += [f"<text x='{left - 8}' y='{top + row * i + 14}' text-anchor='end'>{name}</text>"]
    for n, (variant, (label, color)) in enumerate(series.items()):
        svg += [f"<rect x='{left + 160 * n}' y='32' width='18' height='9' fill='{color}'/>",
                f"<text x='{left + 160 * n + 24}' y='41'>{label}</text>"]
        for i, result in enumerate(models.values()):
            speed = ratio(result, "peer", variant)
            width, y = round(min(speed, longest) * unit), top + row * i + 10 * n
            svg += [f"<rect x='{left}' y='{y}' width='{width}' height='9' fill='{color}'/>",
                    f"<text x='{left + width + 4}' y='{y + 8}' font-size='9'>{speed:.2f}</text>"]
    return "\n".join([*svg, "</svg>\n"])


def machine(*peers: str) -> str:
    def said(command: str) -> str:
        return subprocess.getoutput(command).strip()

    cpu = dict(re.findall(r"^(Model name|CPU family|Model): *(.*)", said("lscpu"), re.MULTILINE))
    return (f"Machine: {cpu['Model name']} (family {cpu.get('CPU family')}, model {cpu['Model']}), "
            f"{os.cpu_count()} cores; clang {said('clang -dumpversion')}, "
            f"gcc {said('gcc -dumpfullversion')}.\nPeers: {'; '.join(peers)}.\n")


def main(folder: Path, docs: Path) -> None:
    models, operators, kernels = (json.loads((folder / f"{name}.json").read_text())
                                  for name in ("models", "operators", "kernels"))
    both = {"exact": ("peer", "exact"), "`--fast-math`": ("peer", "fast")}
    parts = {
        "machine": machine(models["peer"], kernels["peer"]),
        "models": speeds(models["results"], "ONNX Runtime", both | {
            "two threads": ("peer-threads", "threads"), "gcc over clang": ("fast", "gcc")}),
        "costs": costs(models["results"]),
        "operators": speeds(operators["results"], "ONNX Runtime", both),
        "kernels": speeds(kernels["results"], "faster peer", both | {
            "exact over `-O0`": ("O0", "exact"), "gcc over clang": ("exact", "exact-gcc"),
            "two threads over one": ("exact", "threads")}),
        "compiler": (folder / "compiler.md").read_text(),
    }
    page = (docs / "performance.md").read_text()
    for name, text in parts.items():
        start = page.index(f"<!-- {name} -->\n") + len(f"<!-- {name} -->\n")
        page = page[:start] + text + page[page.index(f"<!-- /{name} -->"):]
    (docs / "performance.md").write_text(page)
    (docs / "performance.svg").write_text(chart(models["results"]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
