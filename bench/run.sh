#!/usr/bin/env bash
# usage: run.sh BUILD [WORD...]
# With no words, measures everything and updates docs/performance.md. Words go to bench-kernels,
# and then only that runs.
set -euo pipefail
build=$1 && shift
here=$(dirname "$0")
page=$here/../docs/performance.md

"$build/bench/bench-kernels" --mlc="$build/bin/mlc.sh" --out="$build/bench" "$@"
(($# == 0)) || exit 0
echo
"$here/compile_time.sh" "$build" | tee "$build/bench/compile-time.md"

cpu=$(lscpu | sed -n 's/^Model name: *//p')
echo "Machine: $cpu, $(nproc) cores; clang $(clang -dumpversion), gcc $(gcc -dumpfullversion)." |
  cat - "$build/bench/kernels.md" >"$build/bench/machine-and-kernels.md"

# splice NAME FILE: FILE replaces what the page has between <!-- NAME --> and <!-- /NAME -->.
splice() {
  grep -qx "<!-- /$1 -->" "$page" || { echo "$page has no place marked for $1" >&2 && exit 1; }
  sed -i -e "/^<!-- $1 -->$/,/^<!-- \/$1 -->$/{/^<!--/!d}" -e "/^<!-- $1 -->$/r $2" "$page"
}
splice kernels "$build/bench/machine-and-kernels.md"
splice compile-time "$build/bench/compile-time.md"
cp "$build/bench/kernels.svg" "$here/../docs/performance.svg"
echo && echo 'Updated docs/performance.md and docs/performance.svg.'
