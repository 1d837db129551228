#!/usr/bin/env bats
# What every tool promises: its command line, its exit statuses, and how failure crosses a pipe.
# shellcheck disable=SC2154  # Bats sets stderr.
load common

FILTERS=(uir-{parse,check,desugar,simplify,rangeify,tile,linearize,emit-c})

setup() {
  common_setup
  cp "$ROOT/examples/dot.uir" good.uir
  echo '%x = add 1 %nothing' >bad.uir
}

# A program whose output is far larger than a pipe holds.
long_program() { seq 20000 | sed 's/.*/%x& = add & 1/' >long.uir; }

@test "every tool has --help with an example, --version and --dialect" {
  for tool in "$UIR_BIN"/uir-*; do
    run -0 "$tool" --help
    contains "$output" "Usage: ${tool##*/} "
    contains "${output#*Example:}" "${tool##*/}"
    contains "$output" --dialect
    run -0 "$tool" --version
    [[ $output =~ ^${tool##*/}\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
  done
}

@test "every tool exits 64 for an unknown option" {
  for tool in "$UIR_BIN"/uir-*; do
    run -64 --separate-stderr "$tool" --no-such-option
    contains "$stderr" "${tool##*/}: unrecognised option '--no-such-option'"
  done
}

@test "bad usage says what was wrong" {
  run -64 uir-check --dialect=klingon good.uir
  contains "$output" "--dialect takes classic|10-411, not 'klingon'"
  run -64 uir-check --week=0 good.uir
  contains "$output" "--week takes 1 to 10, not '0'"
  run -64 uir-check --max-errors=-1 good.uir
  contains "$output" "--max-errors needs a whole number, 0 or more, not '-1'"
  run -64 uir-check good.uir bad.uir
  contains "$output" "'bad.uir' is one operand too many"
  run -64 uir-check good.uir -o
  contains "$output" "is missing"
}

@test "FILE, stdin, - and -o all carry the same program" {
  uir-parse good.uir >in.uir
  for tool in "${FILTERS[@]}"; do
    "$tool" in.uir >named
    "$tool" <in.uir | cmp - named
    "$tool" - <in.uir | cmp - named
    run -0 "$tool" in.uir -o written
    expect_stdout ""
    cmp written named
  done
}

@test "a file that cannot be read is named, with the cause" {
  run -2 --separate-stderr uir-check missing.uir
  expect_stderr "invalid: missing.uir: cannot read it: No such file or directory"
  run -2 --separate-stderr uir-check .
  expect_stderr "invalid: .: cannot read it: Is a directory"
}

@test "-o leaves the old file alone when the input is invalid" {
  echo precious >out
  for tool in "${FILTERS[@]}"; do
    run -2 --separate-stderr "$tool" bad.uir -o out
    expect_stdout ""
    [[ $(<out) == precious ]]
  done
}

@test "-o leaves the old file, and no other, when a write fails halfway" {
  long_program
  mkdir folder && echo precious >folder/out
  run -2 bash -c 'ulimit -f 8; uir-parse long.uir -o folder/out'
  contains "$output" "folder/out: cannot write it: File too large"
  [[ $(<folder/out) == precious && $(ls -A folder) == out ]]
}

@test "-o may name the input, keeps a symlink and a mode, and writes to a device" {
  uir-parse good.uir >want
  chmod 600 good.uir && ln -s good.uir link
  uir-parse good.uir -o link
  cmp good.uir want
  [[ -L link && $(stat -c %a good.uir) == 600 ]]
  uir-parse good.uir -o /dev/null
  uir-parse good.uir -o /dev/stdout | cmp - want
}

@test "a full disk is an error" {
  run -2 bash -c 'uir-parse good.uir >/dev/full'
  contains "$output" "cannot write it: No space left on device"
}

@test "a failure reaches the end of a pipe without pipefail, and is reported once" {
  run -2 --separate-stderr bash -c "cat bad.uir $(printf '| %s' "${FILTERS[@]}")"
  [[ $(grep -c '^invalid:' <<<"$stderr") == 1 ]]
  expect_stdout "# uir failed 2"
}

@test "bad usage in the middle of a pipe reaches the end" {
  run -64 bash -c 'uir-parse good.uir | uir-tile --min-work=lots | uir-linearize | uir-run'
  lacks "$output" invalid:
}

@test "a failing tool writes nothing to a file" {
  run -2 bash -c 'uir-check bad.uir >out'
  [[ ! -s out ]]
}

@test "a pipe that is empty or cut off is an error, but such a FILE is not" {
  uir-parse good.uir | head -n 4 >cut.uir
  : >empty.uir
  for file in cut.uir empty.uir; do
    run -2 bash -c "cat $file | uir-check"
    contains "$output" "invalid: "
    run -2 bash -c "uir-check <(cat $file)"
    uir-check "$file"
  done
}

@test "a reader that stops early gets no complaint" {
  long_program
  run -0 --separate-stderr bash -c 'uir-parse long.uir | head -n 1'
  expect_stderr ""
  run -0 --separate-stderr bash -c 'trap "" PIPE; uir-parse long.uir | head -n 1'
  expect_stderr ""
}

@test "running out of memory is said plainly" {
  [[ -z ${UIR_SANITIZED-} ]] || skip "AddressSanitizer cannot start under ulimit -v"
  run -2 --separate-stderr bash -c 'ulimit -v 100000; uir-parse </dev/zero'
  expect_stderr "invalid: <stdin>: uir-parse ran out of memory"
}

@test "a crash is exit 70 at the end of the pipe, and is not called invalid" {
  mkfifo slow.uir
  # Opening the fifo returns once the tool has opened it, and so has its handlers in place.
  run -70 bash -c '{ uir-parse slow.uir & exec 4>slow.uir; kill -ABRT $!; wait; } | uir-run'
  contains "$output" "internal error: uir-parse crashed on slow.uir"
  lacks "$output" invalid:
}

@test "there is color only on a terminal, and not under NO_COLOR" {
  on_terminal() { env TERM=xterm "$1" script -qec 'uir-check bad.uir' /dev/null </dev/null; }
  run -2 on_terminal NO_COLOR=
  contains "$output" $'\e['
  run -2 on_terminal NO_COLOR=1
  lacks "$output" $'\e['
  run -2 uir-check bad.uir
  lacks "$output" $'\e['
}
