#!/usr/bin/env bats
# The student's compiler of tests/student, and the driver of `make planted`.
load common

STUDENT=$ROOT/tests/student
export PYTHONPYCACHEPREFIX=$BATS_FILE_TMPDIR/bytecode
# The interpreter itself, since a version manager's shim is slow to start.
PYTHON=$(python3 -c 'import sys; print(sys.executable)')

student() { "$PYTHON" -S "$STUDENT/student.py" "$@"; }
hunt() { "$PYTHON" "$STUDENT/hunt.py" --jobs=1 "$@"; }

@test "each bug in the table has a switch, and each switch is in the table" {
  listed=$(cd "$STUDENT" && "$PYTHON" -c 'from compiler.bugs import BUGS; print(*BUGS, sep="\n")')
  switches=$(grep -ohE "planted\([\"'][a-z0-9-]+" "$STUDENT"/compiler/*.py | cut -c10- | sort -u)
  diff <(sort <<<"$listed") - <<<"$switches"
  (($(wc -l <<<"$listed") >= 40))
}

@test "a bug is there only when it is named" {
  printf '%s\n' '%q = div -7 2' '%ok = assert %q -3' >div.uir
  run -0 student run div.uir
  run -0 student --bug=no-memo run div.uir
  run -1 student --bug=div-floors run div.uir
  expect_stdout 'assert failed: %ok'
  run -2 student --bug=no-such-bug run div.uir
  contains "$output" usage:
}

@test "with no bug, it passes a random test of each command in both dialects" {
  for dialect in classic 10-411; do
    language=(--dialect="$dialect" --week=10)
    for kind in run simplify render; do uir-gen "${language[@]}" --kind "$kind" -o "$kind.uir"; done
    uir-gen "${language[@]}" --kind run --invalid -o invalid.uir
    uir-gen "${language[@]}" --kind render-cuda -o cuda.uir
    run -0 uir-grade "${language[@]}" --timeout 300 \
      --compiler "'$PYTHON' -S '$STUDENT/student.py' ${language[*]}" ./*.uir
    contains "$output" '5 passed, 0 failed, 0 skipped'
  done
}

@test "the hunt counts a bug that is found and shrunk" {
  run -0 hunt --find=120 --clean=0 pads-swapped
  [[ ${lines[1]} == pads-swapped*' ok' ]]
  contains "$output" '1 of 1 found'
  grep -q '= pad ' planted/pads-swapped/*.uir
}

@test "the hunt fails if a bug is not found in time" {
  run -1 hunt --find=0 --clean=0 div-floors
  contains "$output" 'not found'
  contains "$output" '0 of 1 found'
}

@test "the hunt does not count a program that has lost the bug, or has a later week's op" {
  mkdir bin
  # A fuzzer that saves found.uir, whatever it is asked.
  cat >bin/mlc.sh <<'END'
#!/bin/sh
[ "$1" = fuzz ] || { shift && exec uir-grade "$@"; }
mkdir -p planted/div-floors && cp found.uir planted/div-floors && echo 'seed 0: wrong'
END
  chmod +x bin/mlc.sh
  printf '%s\n' '%q = div 7 2' '%ok = assert %q 3' >found.uir
  PATH=$PWD/bin:$PATH run -1 hunt --clean=0 div-floors
  contains "$output" 'does not fail with the bug'
  printf '%s\n' '%n = neg 7' '%q = div %n 2' '%ok = assert %q -3' >found.uir
  PATH=$PWD/bin:$PATH run -1 hunt --clean=0 div-floors
  contains "$output" "uses a later week's neg"
}
