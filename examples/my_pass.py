#!/usr/bin/env python3
"""A whole compiler pass: it turns an i32 multiply by 2, 4 or 8 into additions.

    ./mlc.sh simplify examples/index_math.uir --verify-each --pass simplify=examples/my_pass.py

A pass reads canonical text, one statement a line, and prints a program that means the same. It
copies the lines that it has nothing to say about, comments included: those carry the dialect, the
source lines and the mark that the text is complete.
"""

import re
import sys

MULTIPLY = re.compile(r"(%\w+) = mul (%\w+) ([248])\s*(#.*)?")


def doublings(name: str, value: str, factor: int, origin: str) -> list[str]:
    """x * 8 is three additions: x + x, that plus itself, and that plus itself."""
    lines = []
    for reached in (2, 4, 8)[: factor.bit_length() - 1]:
        result = name if reached == factor else f"{name}_times{reached}"
        lines.append(f"{result} = add {value} {value}  {origin}")
        value = result
    return lines


for line in sys.stdin.read().splitlines():
    if found := MULTIPLY.fullmatch(line):
        print(*doublings(found[1], found[2], int(found[3]), found[4] or ""), sep="\n")
    else:
        print(line)
