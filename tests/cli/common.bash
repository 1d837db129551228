# Shared by every Bats file: start one with `load common`.
# Each test runs in an empty folder of its own, with the tools and mlc.sh on PATH.
# shellcheck disable=SC2154  # Bats sets status, output and stderr.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
export UIR_BIN=${UIR_BIN:-$ROOT/build/bin}
export PATH=$UIR_BIN:$ROOT:$PATH

# A file that needs its own setup calls this from it.
common_setup() {
  export XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache
  cd "$BATS_TEST_TMPDIR" || return
}

setup() { common_setup; }

# These look at the last `run --separate-stderr`, and show what they saw when they fail.
# The expected text is the argument, or else stdin.
expect_stdout() { diff -u <(printf '%s\n' "${1-$(cat)}") <(printf '%s\n' "$output"); }
expect_stderr() { diff -u <(printf '%s\n' "${1-$(cat)}") <(printf '%s\n' "$stderr"); }

# contains TEXT PART, and lacks TEXT PART
contains() {
  [[ $1 == *"$2"* ]] || { printf 'expected "%s" in:\n%s\n' "$2" "$1" && return 1; }
}
lacks() {
  [[ $1 != *"$2"* ]] || { printf 'did not expect "%s" in:\n%s\n' "$2" "$1" && return 1; }
}

# A Python that has onnx and onnxruntime. The build target onnx-python makes it.
onnx_python() { "$UIR_BIN/../python/bin/python" -B "$@"; }

# onnx_model FILE [PYTHON]: saves the model on stdin, which is in ONNX's text syntax. PYTHON may
# change `model` first.
onnx_model() {
  onnx_python -c '
import sys, numpy, onnx
text = sys.stdin.read()
header = "" if text.startswith("<") else "<ir_version: 10, opset_import: [\"\": 21]>"
model = onnx.parser.parse_model(header + text)
exec(sys.argv[2])
onnx.save(model, sys.argv[1])' "$1" "${2-}"
}
