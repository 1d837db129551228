#!/usr/bin/env bats
# uir-tune. No test depends on a real speed: slow_cc.sh decides which candidates are fast.
# shellcheck disable=SC2030,SC2031,SC2154  # Each test has its own variables. Bats sets stderr.
load common
load models

setup() {
  common_setup
  cp "$ROOT/examples/matmul.uir" .
  export CC=$BATS_TEST_DIRNAME/slow_cc.sh
}

plain() { printf '%s\n' '# uir schedule 1' '# Mine.' '' '# The product.' 'kernel %sum' >my.schedule; }

# Makes two.uir: a product, and the sums of B's columns.
two_kernels() {
  cat matmul.uir - >two.uir <<'END'
%S = buffer 128 dtype=f32 slot=3
%matrix = reshape %b shape=[256 128]
%totals = reduce %matrix op=add
%give = store %S %totals
%given = after %S %give
END
}

@test "a poor schedule gives way to a faster one, with the same bits" {
  plain
  SLOW_BUILDS=1 run -0 --separate-stderr mlc.sh tune matmul.uir --seconds=2 -o my.schedule
  contains "$stderr" '%sum is '
  [[ $stderr =~ before\ +after\ +speed-up\ +kernel.*%sum.*the\ whole\ program ]]
  [[ $(head -n 2 my.schedule) == $'# uir schedule 1\n# Mine.' ]]
  grep -q '^# Found by measuring: ' my.schedule
  grep -q upcast my.schedule
  CC=cc mlc.sh render matmul.uir --schedule=my.schedule --verify-each -o tuned.c
}

@test "if no candidate is faster, the file stays as it was" {
  plain && cp my.schedule before
  # The plain loops can take 40 ms themselves, so the usual wait would not always lose to them.
  WAIT_US=400000 SLOW_BUILDS='2 3 4 5 6 7 8 9' run -0 mlc.sh tune matmul.uir --seconds=1 -o my.schedule
  (($(<builds) > 1))
  cmp before my.schedule
}

@test "with no time, it writes the compiler's own schedules" {
  mlc.sh tune matmul.uir --seconds=0 --target=generic --threads -o my.schedule
  mlc.sh render matmul.uir --target=generic --threads --max-bytes=0 --save-schedule=own.schedule -o f.c
  sed '1a # Tuned for --target=generic --threads' own.schedule | diff - my.schedule
}

@test "a candidate that crashes, hangs, is wrong or does not build costs only itself" {
  local -A reasons=([crash]='was killed by signal' [hang]='ran out of time' [wrong]='gave other results' [refuse]='did not build')
  for fault in "${!reasons[@]}"; do
    plain && cp my.schedule before && rm -f builds
    FAULT=$fault run -0 mlc.sh tune matmul.uir --seconds=1 -o my.schedule
    [[ $output == *"dropped a candidate for %sum: "*"${reasons[$fault]}"* ]]
    cmp before my.schedule
  done
}

@test "a winner that fails the last race gives way to the start" {
  plain && cp my.schedule before
  FAULT=late SLOW_BUILDS=1 mlc.sh tune matmul.uir --seconds=2 -o my.schedule 2>log
  grep -q 'times as fast' log
  grep -q 'the best so far failed in the end' log
  cmp before my.schedule
}

@test "a trial that fails is split, so that the other kernels' candidates still run" {
  two_kernels
  printf '%s\n' '# uir schedule 1' 'kernel %sum' 'kernel %totals' >my.schedule
  FAULT=crash FAULTY_BUILDS='2 3' SLOW_BUILDS=1 run -0 mlc.sh tune two.uir --seconds=3 -o my.schedule
  [[ $(grep -c 'dropped a candidate' <<<"$output") == 1 ]]
  contains "$output" 'times as fast'
}

@test "an interrupt writes the best so far" {
  plain
  SLOW_BUILDS=1 INTERRUPT_AT_BUILD=3 run -130 mlc.sh tune matmul.uir --seconds=600 -o my.schedule
  contains "$output" 'this is the best so far'
  grep -q '^# Found by measuring.$' my.schedule
  mlc.sh render matmul.uir --schedule=my.schedule -o f.c
}

@test "a model is tuned, and its schedule applies to a render and a native run" {
  conv_net
  CC=cc mlc.sh tune m.onnx --seconds=2 --fast-math -o m.schedule
  (($(grep -c 'kernel %' m.schedule) > 2))
  mlc.sh render m.onnx --fast-math --schedule=m.schedule -o m.c
  CC=cc mlc.sh run m.onnx --native --fast-math --schedule=m.schedule
}

@test "a file that is no schedule for this program is refused, and kept" {
  echo 'my notes' >notes
  run -2 mlc.sh tune matmul.uir -o notes
  [[ $(<notes) == 'my notes' ]]
  printf '%s\n' '# uir schedule 1' 'kernel %other' >my.schedule
  run -2 mlc.sh tune matmul.uir -o my.schedule
  contains "$output" 'my.schedule:2: this program has no kernel %other'
  run -64 mlc.sh tune matmul.uir -o matmul.uir
}

@test "it says so if there is nothing to tune, or no way to time it" {
  run -0 mlc.sh tune "$ROOT/examples/dot.uir"
  contains "$output" 'no kernels to tune'
  run -64 mlc.sh tune matmul.uir --target=cuda
  CC=false run -2 mlc.sh tune matmul.uir -o my.schedule
  contains "$output" 'false did not build the kernel'
  [[ ! -e my.schedule ]]
}
