#!/usr/bin/env bats
# Each family of ONNX operators against a reference. The cases are in tests/onnx/families.py.
load common

check() { onnx_python "$ROOT/tests/onnx/check_operators.py" "$@"; }

@test "arithmetic and math" { check arithmetic; }
@test "comparisons and logic" { check logic; }
@test "activations" { check activations; }
@test "casts and quantization" { check conversions; }
@test "reductions" { check reductions; }
@test "matrix products" { check products; }
@test "convolution and pooling" { check convolutions; }
@test "resizing" { check resizing; }
@test "norms" { check norms; }
@test "softmaxes and losses" { check softmaxes; }
@test "attention" { check attention; }
@test "recurrent layers" { check recurrent; }
@test "gathers and scatters" { check indexing; }
@test "shapes and constants" { check shapes; }
@test "control flow" { check control; }

@test "math is within a few ulps, and a long mean is as accurate as ONNX Runtime's" {
  onnx_python "$ROOT/tests/onnx/check_accuracy.py"
}

@test "every operator has a case" {
  diff <(uir-import --operators | grep -oP '^\| \K[A-Z]\w+' | sort) <(check --list | sort -u)
}

@test "docs/operators.md is what uir-import --operators prints" {
  uir-import --operators | diff "$ROOT/docs/operators.md" -
}

@test "a wrong operator is noticed" {
  mkdir bin
  printf '%s\n' '#!/bin/bash' \
    "sed -i s/Hardmax/Softmax/g \"\$1\" && exec '$UIR_BIN/uir-import' \"\$@\"" >bin/uir-import
  chmod +x bin/uir-import
  PATH=$PWD/bin:$PATH run -1 check softmaxes
  contains "$output" Hardmax
}
