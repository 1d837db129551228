#!/usr/bin/env bash
# usage: fuzz-readers.sh BUILD SECONDS [READER...]
# Runs the libFuzzer targets one after the other. Each corpus stays in BUILD, so that a later run
# carries on from this one. An input that breaks a reader is saved there too.
# uir-gen must be on PATH, from a build that has the target onnx-python.
set -euo pipefail

build=$1 seconds=$2 && shift 2
(($#)) || set -- uir rules npy onnx

seed_uir() {
  cp examples/*.uir "$1"
  for seed in {1..40}; do
    for dialect in classic 10-411; do
      uir-gen --dialect=$dialect --week=$((seed % 10 + 1)) --seed="$seed" -o "$1/$dialect-$seed.uir"
    done
  done
}

# One rule a file: short inputs make for quick runs.
seed_rules() { grep -h '^[a-z]' rules/*.rules | split --lines=1 - "$1/rule-"; }

seed_npy() {
  /usr/bin/python3 - "$1" <<'END'
import sys, numpy
for name, dtype in {"f": "<f4", "i": ">i4", "b": "?"}.items():
    array = numpy.arange(6).reshape(2, 3).astype(dtype)
    for kind, value in {"rows": array, "columns": array.T, "one": array[0, 1]}.items():
        numpy.save(f"{sys.argv[1]}/{name}-{kind}.npy", value)
END
}

seed_onnx() {
  "$(dirname "$(command -v uir-gen)")/../python/bin/python" -B tests/onnx/check_operators.py --save "$1"
}

for reader in "$@"; do
  corpus=$build/corpus/$reader
  mkdir -p "$corpus"
  "seed_$reader" "$corpus"
  echo "fuzzing the .$reader reader for $seconds s"
  "$build/bin/fuzz-$reader" -max_total_time="$seconds" -max_len=2048 -timeout=60 -verbosity=0 \
    -print_final_stats=1 -artifact_prefix="$build/$reader-" "$corpus"
done
