"""The command line, in both dialects."""

import os
import sys

from . import options
from .errors import Invalid, require
from .options import planted
from .program import decode, read_bytes, read_program

USAGE = """usage: student.py [--dialect=classic|10-411] [--week=N] [--bug=NAME] COMMAND FILE
COMMAND is run, simplify, render or render-cuda. In 10-411, files alone get their outcomes."""
TRANSLATIONS = ("simplify", "render", "render-cuda")


def main(arguments):
    words = [word for word in arguments if not word.startswith("--")]
    if not set_options(word for word in arguments if word.startswith("--")) or not words:
        return usage()
    if not planted("recursion-limit"):
        sys.setrecursionlimit(1_000_000)
    if not options.classic and words[0] not in TRANSLATIONS:
        return print_outcomes(words)
    if len(words) != 2 or words[0] not in ("run", *TRANSLATIONS):
        return usage()
    try:
        return run_command(*words)
    except Invalid as error:
        print(f"invalid: {error}", file=sys.stderr)
        return 2


def usage():
    print(USAGE, file=sys.stderr)
    return 2


def set_options(flags):
    """Returns whether the flags make sense."""
    given = dict(flag[2:].partition("=")[::2] for flag in flags)
    dialect = given.pop("dialect", "classic")
    week = given.pop("week", "7")
    options.bug = given.pop("bug", None)
    if given or dialect not in ("classic", "10-411") or not week.isdecimal():
        return False
    options.classic, options.week = dialect == "classic", int(week)
    from .bugs import BUGS

    return options.bug is None or options.bug in BUGS


def print_outcomes(paths):
    from .outcome import outcome

    for path in paths:
        options.folder = os.path.dirname(path)
        print(outcome(path), path)
    return 0


def run_command(command, path):
    """Each command imports only what it needs, since most of a test's time is the start."""
    options.folder = os.path.dirname(path)
    text = decode(read_bytes(path))
    program = read_program(text)
    if command == "run":
        return run(program)
    if command == "simplify":
        from .printer import print_out
        from .simplify import simplify

        require("out" in program.names, "there is no %out")
        out = program.names["out"]
        # A rewrite can move a load to another loop, so a program with memory stays as it is.
        print(text if out.uses_memory else print_out(simplify(out)))
    elif command == "render":
        from .emit_c import render

        print(render(program))
    else:
        from .emit_cuda import render_cuda

        print(render_cuda(program))
    return 0


def run(program):
    from .interpreter import holds

    for name, node in program.names.items():
        if node.op == "assert" and not holds(program, node):
            print(f"assert failed: %{name}", file=sys.stderr)
            return 1
    return 0
