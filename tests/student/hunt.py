#!/usr/bin/env python3
"""Plants each bug in the student's compiler, and reports how soon `mlc.sh fuzz` finds it.

A bug counts if the fuzzer reports it in time, and then saves a program that has nothing of a later
week, that the compiler with the bug fails, and that the compiler without it passes. Last, the
fuzzer must report nothing about the compiler with no bug. mlc.sh is taken from PATH.
"""

import argparse
import os
import re
import select
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from compiler.bugs import BUGS

HERE = Path(__file__).resolve().parent
NEEDED_PERCENT = 95
REPORT = re.compile(rb"^(seed \d+|trap \S+): ", re.M)
# What each week adds to the language, as patterns over a program without its comments.
ADDED_IN = {
    2: r"buffer|alloc|shrink|load|store|after",
    3: r"range|end",
    4: r"expand|reduce|stage",
    5: r"reshape|permute|pad",
    6: r"bitcast|detach|exp2?|log2?|sqrt|sin|neg|sub|fdiv|relu|floor|cmpeq|matmul|gradient|url",
    7: r"axis",
    8: r"global|local",
    9: r"mma|i8|warp",
    10: r"device",
}


def language(dialect, week):
    return [f"--dialect={dialect}", f"--week={week}"]


def judged(dialect, week, bug=None):
    """The options that have a tool judge the student's compiler."""
    # Without the site module, Python starts in half the time.
    student = [sys.executable, "-S", str(HERE / "student.py"), *language(dialect, week)]
    student += [f"--bug={bug}"] if bug else []
    return [f"--compiler={shlex.join(student)}", *language(dialect, week)]


def fuzz_command(options, folder, seconds, judge):
    shutil.rmtree(folder, ignore_errors=True)
    jobs = [f"--jobs={options.jobs}"] if options.jobs else []
    limits = ["--max-failures=1", f"--seconds={seconds}", f"--out={folder}"]
    return ["mlc.sh", "fuzz", *judge, *limits, *jobs]


def seconds_to_report(process, limit):
    """Reads the fuzzer's output up to its first report. Gives None if none comes in time."""
    start, output = time.monotonic(), b""
    while not REPORT.search(output):
        left = start + limit - time.monotonic()
        if left <= 0 or not select.select([process.stdout], [], [], left)[0]:
            return None
        if not (more := os.read(process.stdout.fileno(), 4096)):
            sys.exit(f"hunt.py: the fuzzer stopped early: {output.decode()}")
        output += more
    return time.monotonic() - start


def stop(process):
    """Interrupts the fuzzer as Ctrl-C would, so that it stops the commands that it started."""
    for how in (signal.SIGINT, signal.SIGKILL):
        if process.poll() is None:
            os.killpg(process.pid, how)
            finishes(process, 15)


def finishes(process, limit):
    try:
        process.communicate(timeout=limit)
    except subprocess.TimeoutExpired:
        return False
    return True


def fuzz(options, folder, judge):
    """Gives the seconds until the first report and the seconds of shrinking, or None for each."""
    command = fuzz_command(options, folder, options.find + options.shrink, judge)
    process = subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True)
    try:
        found = seconds_to_report(process, options.find)
        start = time.monotonic()
        if found is None or not finishes(process, options.shrink):
            return found, None
        return found, time.monotonic() - start
    finally:
        stop(process)


def code_of(program):
    return re.sub("#.*", "", program.read_text(errors="replace"))


def later_words(code, week):
    words = set(re.findall(r"(?<![%\w])[a-z]\w*", code))
    later = [pattern for added, pattern in ADDED_IN.items() if added > week]
    return sorted(word for word in words if any(re.fullmatch(p, word) for p in later))


def tally(program, judge):
    result = subprocess.run(["mlc.sh", "grade", *judge, program], capture_output=True, text=True)
    return result.stdout.rstrip().rpartition("\n")[2]


def flaw_in(program, bug, dialect, week):
    """Why the saved program does not show this bug in this week, or None if it does."""
    if words := later_words(code_of(program), week):
        return f"uses a later week's {', '.join(words)}"
    if not tally(program, judged(dialect, week, bug)).startswith("0 passed, 1 failed"):
        return "does not fail with the bug"
    if not tally(program, judged(dialect, week)).startswith("1 passed"):
        return "does not pass without the bug"
    return None


def print_row(bug, dialect, week, *cells):
    cells = [f"{x:.1f}" if isinstance(x, float) else "-" if x is None else x for x in cells]
    print("{:24} {:7} {:>4} {:>7} {:>9} {:>10}  {}".format(bug, dialect, week, *cells), flush=True)


def hunt(options, bug):
    """Prints the bug's row, and returns whether it counts."""
    week, dialect = options.week or BUGS[bug][0], BUGS[bug][1]
    folder = options.out / bug
    found, shrunk = fuzz(options, folder, judged(dialect, week, bug))
    program, statements = next(folder.glob("*.uir"), None), None
    if found is None:
        flaw = "not found"
    elif shrunk is None or not program:
        flaw = "not shrunk"
    else:
        statements = len(re.findall(r"%\w+\s*=", code_of(program)))
        flaw = flaw_in(program, bug, dialect, week)
    print_row(bug, dialect, week, found, shrunk, statements, flaw or "ok")
    return not flaw


def is_clean(options, dialect, week):
    folder = options.out / f"clean-{dialect}-{week}"
    command = fuzz_command(options, folder, options.clean, judged(dialect, week))
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    print(f"no bug, {dialect}, week {week}: {result.stdout.strip()}", flush=True)
    return result.returncode == 0 and not REPORT.search(result.stdout.encode())


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("bugs", nargs="*", metavar="BUG", help="the bugs to plant (default: all)")
    add("--week", type=int, help="fuzz at this week, and leave out the bugs of later ones")
    add("--find", type=int, default=30, metavar="SECONDS", help="to find a bug (default: 30)")
    add("--shrink", type=int, default=600, metavar="SECONDS", help="to shrink it (default: 600)")
    add("--clean", type=int, default=30, metavar="SECONDS", help="per run with no bug; 0 for none")
    add("--jobs", "-j", type=int, help="the fuzzer's tests at a time (default: one for each core)")
    add("--out", type=Path, default=Path("planted"), help="the folder for the shrunk programs")
    options = parser.parse_args()
    if unknown := [bug for bug in options.bugs if bug not in BUGS]:
        parser.error(f"no such bug: {', '.join(unknown)}")
    options.bugs = [bug for bug in options.bugs or BUGS if BUGS[bug][0] <= (options.week or 10)]
    if not options.bugs:
        parser.error("all these bugs are of later weeks")
    return options


def main():
    options = parse_options()
    print_row("bug", "dialect", "week", "find, s", "shrink, s", "statements", "result")
    counted, planted = sum(hunt(options, bug) for bug in options.bugs), len(options.bugs)
    print(f"{counted} of {planted} found within {options.find} s and shrunk", flush=True)
    weeks = [options.week] if options.week else [1, 10]
    runs = [(dialect, week) for dialect in ("classic", "10-411") for week in weeks]
    clean = [is_clean(options, *run) for run in runs if options.clean]
    return 0 if 100 * counted >= NEEDED_PERCENT * planted and all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
