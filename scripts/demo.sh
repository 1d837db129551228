#!/usr/bin/env bash
# usage: demo.sh BUILD
# Shows one example being interpreted, compiled and run as machine code.
set -euo pipefail
PATH=$(realpath "$1/bin"):$PATH

show() { printf '\n$ %s\n' "$*" && "$@"; }

show cat examples/dot.uir
show mlc.sh run examples/dot.uir --print
show mlc.sh render examples/dot.uir
show mlc.sh -v render examples/matmul.uir --explain -o "$1/matmul.c"
show mlc.sh run examples/matmul.uir --native --time
printf '\nThe tuned C is in %s. docs/tutorial/README.md explains each step.\n' "$1/matmul.c"
