#!/usr/bin/env bash
# usage: run.sh BUILD [WORD...]
# With no words, measures everything and updates docs/performance.md. Words go to bench-kernels,
# and then only that runs.
set -euo pipefail
build=$(realpath "$1") && shift
here=$(dirname "$0")
out=$build/bench
PATH=$build/bin:$PATH
python() { "$build/torch-python/bin/python" -B "$@"; }

"$out/bench-kernels" --mlc="$build/bin/mlc.sh" --out="$out" "$@"
(($# == 0)) || exit 0

python "$here/../tests/models/export.py" "$build/models"
python "$here/models.py" "$build/models" --json="$out/models.json"
python "$here/operators.py" "$out/operators"
python "$here/models.py" "$out/operators" --variant=exact --variant=fast --json="$out/operators.json"
"$here/compile_time.sh" "$build" | tee "$out/compiler.md"
python "$here/publish.py" "$out" "$here/../docs"
