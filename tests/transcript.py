#!/usr/bin/env python3
"""Runs the ```console blocks of Markdown pages and compares the output that they show.

A block holds `$ command` lines, each followed by its exact output. A command goes on past a
trailing backslash or pipe, and through a here-document. One shell runs a whole page, in a scratch
copy of the project's root. With --update, the pages are rewritten with the real output.
"""

import argparse
import difflib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^```console\n(.*?)^```$", re.M | re.S)
HERE_DOCUMENT = re.compile(r"(?<!<)<<-?\s*['\"]?(\w+)")


def commands_of(block):
    lines = iter(block.splitlines(keepends=True))
    for line in lines:
        if not line.startswith("$ "):
            continue
        command = line[2:]
        while command.endswith(("\\\n", "|\n")):
            command += next(lines)
        if word := HERE_DOCUMENT.search(command):
            while not command.endswith(f"\n{word[1]}\n"):
                command += next(lines)
        yield command


def copy_root(to, tools):
    shutil.copytree(ROOT, to, ignore=shutil.ignore_patterns(".git", "build", "build-*"))
    (to / "build").mkdir()
    (to / "build/bin").symlink_to(tools)
    (to / "build/python").symlink_to(tools.parent / "python")


def outputs_of(commands, tools):
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        copy_root(scratch / "uir", tools)
        # Output goes to files, as it would to a terminal: on a pipe, a failure leaves a comment.
        script = "".join(f"{{ {command}}} >>{scratch}/{i}.out 2>&1\n"
                         for i, command in enumerate(commands))
        (scratch / "page.sh").write_text(script)
        environment = os.environ | {"PATH": f"{tools}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8",
                                    "XDG_CACHE_HOME": str(scratch / "cache")}
        subprocess.run(["bash", scratch / "page.sh"], cwd=scratch / "uir", env=environment,
                       stdin=subprocess.DEVNULL)
        return [(scratch / f"{i}.out").read_text() for i in range(len(commands))]


def with_real_output(page, tools):
    commands = [command for block in BLOCK.findall(page) for command in commands_of(block)]
    if not commands:
        return page
    outputs = iter(outputs_of(commands, tools))

    def transcript(block):
        steps = (f"$ {command}{next(outputs)}" for command in commands_of(block[1]))
        return "```console\n" + "".join(step.removesuffix("\n") + "\n" for step in steps) + "```"

    return BLOCK.sub(transcript, page)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+", type=Path)
    parser.add_argument("--update", action="store_true")
    parser.add_argument("--bin", type=Path, default=ROOT / "build/bin", help="the tools' folder")
    options = parser.parse_args()

    stale = False
    for path in options.pages:
        shown = path.read_text()
        real = with_real_output(shown, options.bin.resolve())
        if real == shown:
            continue
        stale = True
        sys.stdout.writelines(difflib.unified_diff(
            shown.splitlines(True), real.splitlines(True), str(path), "what the commands print"))
        if options.update:
            path.write_text(real)
    return int(stale and not options.update)


if __name__ == "__main__":
    sys.exit(main())
