#!/usr/bin/env bats
# shellcheck disable=SC2016  # the judge's shell expands $1
load common
load faulty

# fuzz OPTION...: there must be no failure. If there is, it is shown.
fuzz() { mlc.sh fuzz --timeout 300 "$@" || { tail -n 100 failures/* && false; }; }

@test "random kernels build under clang with no warning, and agree with the interpreter" {
  run -0 fuzz --kind render --count 16 --seed 1000 --cc clang
  expect_stdout "16 passed, 0 failed, 0 skipped; 0 saved"
}

@test "so do 10-411's, under gcc" {
  run -0 fuzz --kind render --count 16 --seed 2000 --cc gcc --dialect=10-411
  expect_stdout "16 passed, 0 failed, 0 skipped; 0 saved"
}

@test "--fast-math stays close to the exact result on random networks, in both dialects" {
  run -0 fuzz --fast-math --count 5 --cc clang
  expect_stdout "5 passed, 0 failed, 0 skipped; 0 saved"
  run -0 fuzz --fast-math --count 3 --seed 100 --cc gcc --dialect=10-411
  expect_stdout "3 passed, 0 failed, 0 skipped; 0 saved"
}

@test "a C compiler that chooses where to fuse is caught making NaN of a network" {
  grep -qw 'fma\|asimd' /proc/cpuinfo || skip "this CPU cannot fuse"
  printf '%s\n' '#!/bin/sh' 'exec clang "$@" -march=native -ffp-contract=fast' >fuses && chmod +x fuses
  for seed in 0 19; do uir-gen --network --seed "$seed" -o "$seed.uir"; done
  run -1 uir-grade --timeout 300 --fast-math --target=avx2 --cc ./fuses ./*.uir
  contains "$output" 'got nan'
  contains "$output" '0 passed, 2 failed'
}

@test "an ordinary run of the fuzzer has its share of --fast-math" {
  printf '%s\n' '#!/bin/sh' 'for word; do case $word in *.c) cat "$word" >>all.c ;; esac; done' 'exec clang "$@"' >keeps
  chmod +x keeps
  fuzz --seed 4 --count 1 --cc ./keeps
  grep -q fma all.c
}

@test "mlc.sh keeps the grader's contract on random programs, valid or not" {
  fuzz --compiler mlc.sh --seed 0 --count 10
  fuzz --compiler 'mlc.sh --dialect=10-411 --week=1' --dialect=10-411 --week=1 --seed 0 --count 10
}

@test "mlc.sh passes every trap, in both dialects" {
  for flags in --week=10 '--week=10 --dialect=10-411' '--week=1 --dialect=10-411'; do
    read -ra words <<<"$flags"
    rm -rf traps && uir-gen "${words[@]}" --traps=traps
    run -0 uir-grade "${words[@]}" --timeout 300 --compiler "mlc.sh $flags" traps
    [[ ${lines[-1]} == [2-9]??' passed, 0 failed, 0 skipped' ]]
  done
}

@test "each trap's rule is a heading of the manual" {
  uir-gen --week=10 --traps=classic
  uir-gen --week=10 --dialect=10-411 --traps=official
  uir-gen --week=1 --dialect=10-411 --traps=first
  grep -rh '^# rule: ' . | sort -u >links
  (($(wc -l <links) > 20))
  while IFS='#' read -r page anchor; do
    grep -qix "##* ${anchor//-/[-, ]*}" "$ROOT/$page"
  done < <(cut -d ' ' -f 3 links)
}

@test "a false rewrite is caught by a trap, whose report names the mistake and the rule" {
  run -1 uir-fuzz --compiler 'sed -Ei "s/= mul %x 0\.0$/= const 0.0/" "$1"; mlc.sh' --week 1 \
    --kind simplify --max-failures 1 --timeout 300
  contains "$output" "likely mistake: forgetting that x * 0.0 is not 0.0"
  grep -qx 'rule: docs/language.md#elementwise-ops' failures/trap-week1-*.txt
  (($(grep -c '^%' failures/*.uir) == 2))
}

@test "a trap that catches a mistake of an earlier week does not blame its own" {
  run -1 uir-fuzz --compiler 'sed -i "s/= mul /= add /" "$1"; mlc.sh' --week 2 --kind run --max-failures 1 --timeout 300
  contains "$output" "trap week2-"
  contains "$output" "likely mistake: forgetting that i32 arithmetic wraps"
  grep -qx '# rule: docs/language.md#elementwise-ops' failures/*.uir
}

@test "a command that is missing is not blamed on what the trap is about" {
  run -1 uir-fuzz --compiler 'echo usage >&2; exit 2; :' --week 1 --kind simplify --max-failures 1
  contains "$output" "likely mistake: an exception got out, the command is not there yet"
}

@test "a trap that hangs the compiler is saved as it is" {
  run -1 uir-fuzz --compiler 'sleep 1000; :' --week 3 --timeout 0.2 --max-failures 1 -j1
  contains "$output" "ran out of time"
  uir-gen --week 3 --traps=traps
  cmp failures/trap-week3-1.uir traps/week3/week3-1.uir
}

@test "a floored div is found, shrunk to three statements or fewer, and reported" {
  floors_div
  run -1 mlc.sh fuzz --compiler ./floors --week 1 --count 1000 --max-failures 1 --timeout 300 --out found
  (($(grep -c '^%' found/*.uir) <= 3))
  grep -q '= div ' found/*.uir
  grep -q '^ops: .*div' found/*.txt
  grep -q '^repeat: .* --timeout=300 ' found/*.txt
  run -1 eval "$(sed -n 's/^repeat: //p' found/*.txt)"
  contains "$output" "$(head -n 1 found/*.txt)"
}

@test "one bug is saved once" {
  run -1 uir-fuzz --compiler 'exit 3; :' --week 1 --kind simplify --seed 0 --count 30 --jobs 1
  contains "$output" "0 passed, 30 failed, 0 skipped; 1 saved"
}

@test "two bugs with one symptom are both saved" {
  run -1 uir-fuzz --compiler 'sed -i "s/= max /= add /; s/= shl /= mul /" "$1"; mlc.sh' \
    --week 1 --kind simplify --seed 0 --count 150 --jobs 1
  grep -q '^ops: .*max' failures/*.txt
  grep -q '^ops: .*shl' failures/*.txt
}

@test "a program that is left as it is meets uir-gen's max_ops" {
  run -0 fuzz --compiler 'cat "$1"; :' --kind simplify --seed 0 --count 100
}

@test "uir-gen gives the same bytes for a seed, whatever built it" {
  for seed in {1..40}; do uir-gen --seed "$seed"; done | sha256sum >digest
  run -0 cut -c 1-16 digest
  expect_stdout 68fce5b4c18fbb1d
}

@test "uir-gen's opening comment is true, and an oracle may deny it" {
  uir-gen --seed 1 --kind run --oracle mlc.sh -o test.uir
  grep -q '^# expect: pass' test.uir
  uir-gen --seed 1 --invalid --oracle mlc.sh -o invalid.uir
  run -2 mlc.sh run invalid.uir
  run -1 uir-gen --seed 1 --invalid --oracle true
  contains "$output" "the oracle disagrees"
  run -64 uir-gen --week 1 --kind render
}

@test "every mutant still applies to the source" {
  for mutant in "$ROOT"/tests/mutants/*.patch; do
    patch --dry-run --force -d "$ROOT" -p1 <"$mutant"
  done
}

@test "a seed whose first draw has an ordering cycle once calls are inlined is drawn again" {
  run -0 uir-fuzz --skip=cc --seed 5044846 --count 1
  contains "$output" '1 passed'
}

@test "the programs that once showed a bug pass, by each route" {
  local classic=("$ROOT"/tests/programs/*.uir) official=("$ROOT"/tests/programs/10-411/*.uir)
  for route in --target=sse2 '--target=sse2 --threads --skip=simplify,cc' '--cc=clang --skip=simplify,rangeify,tile'; do
    read -ra flags <<<"$route"
    uir-grade --timeout 300 "${flags[@]}" "${classic[@]}"
    uir-grade --timeout 300 "${flags[@]}" --dialect=10-411 "${official[@]}"
  done
}

@test "our passes, render-cuda and --target=cuda agree with the interpreter on GPU programs" {
  run -0 fuzz --week 10 --kind render-cuda --count 4
  expect_stdout "4 passed, 0 failed, 0 skipped; 0 saved"
  run -0 fuzz --week 10 --dialect=10-411 --target=cuda --kind render --count 4 --cxx clang++
  expect_stdout "4 passed, 0 failed, 0 skipped; 0 saved"
  run -0 fuzz --week 10 --dialect=10-411 --skip=cc --count 60
  expect_stdout "60 passed, 0 failed, 0 skipped; 0 saved"
}

@test "a compiler that drops __syncthreads() is caught, and the test shrunk to two phases" {
  edits_cuda '/__syncthreads/d'
  run -1 uir-fuzz --timeout 300 --compiler ./edits --week 8 --kind render-cuda --count 10 --max-failures 1 --jobs 1 --out found
  contains "$output" "a __syncthreads() is missing"
  (($(grep -c '^%' found/*.uir) <= 18 && $(grep -c axis=local found/*.uir) <= 2))
  run -1 eval "$(sed -n 's/^repeat: //p' found/*.txt)"
  uir-grade --week 8 --timeout 300 --compiler 'mlc.sh --week=8' found
}
