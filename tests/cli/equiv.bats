#!/usr/bin/env bats
# uir-equiv: rules, programs, and the checks behind mlc.sh --verify-each.
# shellcheck disable=SC2154  # Bats sets stderr.
load common

# program FILE LINE...
program() { printf '%s\n' "${@:2}" >"$1"; }

@test "every built-in rule is proved, but for those that their file lists" {
  run -0 uir-equiv --rules
  [[ $(grep -c '^checked' <<<"$output") == $(cat "$ROOT"/rules/*.rules | grep -c '^[a-z].*unproved') ]]
  [[ $(grep -c '^proved\|^checked' <<<"$output") == $(cat "$ROOT"/rules/*.rules | grep -c '^[a-z]') ]]
}

@test "rules that other compilers have shipped are refuted" {
  program wrong.rules 'times-zero: (mul x 0.0) => 0.0' 'plus-zero: (add x 0.0) => x' 'halve: (div (mul x 2) 2) => x'
  run -1 uir-equiv --rules wrong.rules
  contains "$output" 'x = -0.0: the pattern gives 0.0, and the replacement gives -0.0'
  [[ $(grep -c 'x = .*: the pattern gives' <<<"$output") == 3 ]]
  contains "$output" '0 proved; 3 wrong'
}

@test "a rule that the solver does not finish is not passed" {
  program hard.rules 'hard: (mod (mod x #c) #d) => (mod x d) if c != 0, c % d == 0'
  run -3 uir-equiv --rules --effort 0.001 hard.rules
  contains "$output" 'you may mark it [unproved]'
}

@test "a difference in %out comes with its input" {
  program a.uir '%x = param 0 dtype=f32' '%out = add %x 0.0'
  program b.uir '%out = param 0 dtype=f32'
  run -1 uir-equiv a.uir b.uir
  expect_stdout $'different: %out is 0.0 in a.uir, and -0.0 in b.uir\non this input:\n  %x = -0.0'
}

@test "an error may be dropped, but not added" {
  program a.uir '%x = param 0 dtype=i32' '%out = div %x %x'
  program b.uir '%out = const 1'
  run -0 uir-equiv --prove a.uir b.uir
  run -1 uir-equiv b.uir a.uir
  contains "$output" 'only a.uir has a runtime error'
  program never.uir '%out = div 1 0'
  run -3 uir-equiv never.uir b.uir
}

@test "params stay within their limits" {
  program a.uir '%x = param [] [0 7] slot=0 dtype=i32 addrspace=ALU' '%out = mod %x 8'
  program b.uir '%out = param [] [0 7] slot=0 dtype=i32 addrspace=ALU'
  run -0 uir-equiv --dialect=10-411 --prove a.uir b.uir
  sed -i 's/0 7/0 8/' a.uir b.uir
  run -1 uir-equiv --dialect=10-411 a.uir b.uir
}

@test "buffers are compared over their contents, within a tolerance if asked" {
  scaled() { program "$1" '%m = buffer 3 dtype=f32 slot=5' '%v = load %m' '%k = expand 0.1 shape=[3]' "$2" "$3" \
    '%put = store %m %w' '%done = after %m %put'; }
  scaled a.uir '%u = mul %v %k' '%w = mul %u %k'
  scaled b.uir '%u = mul %k %k' '%w = mul %v %u'
  run -1 uir-equiv --save-inputs in a.uir b.uir
  contains "$output" 'different: %m['
  [[ $(uir-run --load 5=in5.npy --print a.uir) != "$(uir-run --load 5=in5.npy --print b.uir)" ]]
  run -0 uir-equiv --tolerance 1e-6 a.uir b.uir
  sed -i 's/0\.1/0.2/' b.uir
  run -1 uir-equiv --tolerance 1e-6 a.uir b.uir
}

@test "programs of different types differ, and nothing to compare is an error" {
  program a.uir '%out = const 1'
  program b.uir '%out = const 1.0'
  run -1 uir-equiv a.uir b.uir
  expect_stdout 'different: %out is i32 in a.uir, and f32 in b.uir'
  program c.uir '%ok = assert 1 1'
  run -2 uir-equiv c.uir a.uir
}

@test "--prove says that it cannot decide a loop" {
  run -3 uir-equiv --prove --trials 5 "$ROOT/examples/prefix_sum.uir" "$ROOT/examples/prefix_sum.uir"
  expect_stdout 'cannot decide, since they have loops; the same on 5 inputs'
}

@test "--verify-each passes our own pipeline" {
  for example in dot prefix_sum blur; do
    [[ $(mlc.sh render --verify-each "$ROOT/examples/$example.uir") == "$(mlc.sh render "$ROOT/examples/$example.uir")" ]]
  done
}

@test "--verify-each says what it is doing while a large program is interpreted" {
  printf '%s\n' '%M = buffer 262144 dtype=f32 slot=0' '%m = load %M' '%a = reshape %m shape=[512 512]' \
    '%square = matmul %a %a' '%out = index %square 0 0' >f.uir
  run -0 --separate-stderr mlc.sh simplify f.uir --verify-each -o simple.uir
  contains "$stderr" 'note: verifying desugar on input 1 of 2;'
  contains "$stderr" 'note: verifying simplify on input 2 of 2;'
}

@test "--verify-each runs C that has another name, or threads of its own" {
  run -0 mlc.sh render --verify-each --name=scale --openmp --threads --min-work=0 "$ROOT/examples/softmax.uir"
  contains "$output" '#pragma omp'
}

@test "--verify-each names a planted pass, and what it did" {
  planted() { run -1 mlc.sh render --verify-each --pass "$1" "$ROOT/examples/dot.uir"; }
  planted "simplify=uir-simplify | sed 's/= mul/= add/'"
  contains "$output" 'the simplify pass is at fault: %'
  planted 'rangeify=cat'
  contains "$output" 'the rangeify pass is at fault: it left a tensor op'
  planted "tile=uir-tile | sed '/= assert/d'"
  contains "$output" 'the tile pass is at fault: the asserts are'
  planted "linearize=sed 's/= load/= lode/'"
  contains "$output" 'the linearize pass is at fault: its output is not a valid program'
  planted "emit-c=uir-emit-c | sed 's/ \* / + /'"
  contains "$output" 'the emit-c pass is at fault: %'
  planted "emit-c=echo '#include <stdlib.h>' && echo 'void kernel(float *a, float *b, float *c) { abort(); }'"
  contains "$output" 'the emit-c pass is at fault: the kernel was killed by signal 6'
  planted 'emit-c=echo nonsense'
  contains "$output" 'the emit-c pass is at fault: the C does not build'
}

@test "--verify-each lets a simplify pass leave a call" {
  printf '%s\n' '%p = param 0 dtype=i32' '%b = mul %p 2' '%out = call %b 3' >call.uir
  run -0 mlc.sh simplify call.uir --verify-each --pass "simplify=$ROOT/examples/my_pass.py"
  contains "$output" '= call'
}

@test "--verify-each stops C that hangs, and sees a stray read and stale scratch" {
  printf '%s\n' '%x = buffer 1 dtype=i32 slot=0 data=[5]' '%y = buffer 1 dtype=i32 slot=1' \
    '%v = load %x' '%put = store %y %v' '%done = after %y %put' >copy.uir
  emits() {
    echo "void kernel(int *x, int *y) { $1 }" >kernel.c
    run -1 mlc.sh render --verify-each --pass 'emit-c=cat kernel.c' copy.uir
  }
  emits 'int unused = x[1]; y[0] = x[0];'
  contains "$output" 'it touches %x[1]'
  emits 'static int sum; y[0] = sum += x[0];'
  contains "$output" 'wrong on a second call'
  emits 'for (;;) {}'
  contains "$output" 'the emit-c pass is at fault: the kernel ran out of time'
}
