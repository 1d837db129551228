#!/usr/bin/env bats
# shellcheck disable=SC2016  # backquotes in messages are text
load common
load faulty

# Copies %x into %y, one place to the right.
render_test() {
  cat >shift.uir <<'END'
# render
# a shift by one
%x = buffer 3 dtype=f32 slot=0 data=[1.0 2.0 3.0]
%y = buffer 4 dtype=f32 slot=1
%v = load %x
%p = pad %v pads=[1 0]
%put = store %y %p
%done = after %y %put
END
}

# grade_c BODY: grades a compiler that always prints a kernel with that body.
grade_c() {
  render_test
  printf 'void kernel(float *x, float *y) {\n%s\n}\n' "$1" >kernel.c
  prints kernel.c
  run --separate-stderr mlc.sh grade --compiler ./prints shift.uir
}

@test "our compiler passes the examples, and -k picks some" {
  run -0 mlc.sh grade --compiler mlc.sh --timeout 300 -v -k /d "$ROOT/examples/"{dot,descent,blur}.uir
  expect_stdout "ok $ROOT/examples/dot.uir
ok $ROOT/examples/descent.uir
2 passed, 0 failed, 0 skipped"
}

@test "a wrong verdict is shown with the test's opening comment" {
  floors_div
  printf '%s\n' '# expect: pass' '# div truncates' '%q = div -7 2' '%ok = assert %q -3' >div.uir
  run -1 mlc.sh grade --compiler ./floors .
  contains "$output" "FAIL ./div.uir
  # expect: pass
  # div truncates
  run: expected pass, got assert_fail"
  contains "$output" "0 passed, 1 failed, 0 skipped"
  local from_lf=$output
  tr '\n' '\r' <div.uir >cr && mv cr div.uir
  run -1 mlc.sh grade --compiler "tr '\r' '\n' <\"\$1\" >lf && mv lf \"\$1\"; ./floors" .
  [[ $output == "$from_lf" ]]
}

@test "the failing assert must be the right one, and a refusal must say invalid:" {
  printf '%s\n' '%a = assert 1 2' '%b = assert 1 3' >two.uir
  run -1 uir-grade --compiler 'echo "assert failed: %b" >&2; exit 1; :' two.uir
  contains "$output" "expected %a, got %b"
  echo '%a = add 1 1.0' >bad.uir
  run -1 uir-grade --compiler 'exit 2; :' bad.uir
  contains "$output" 'expected invalid, but it exited 2 with no `invalid:` line'
}

@test "simplify is held to the meaning, with the breaking arguments, and to the limit" {
  printf '%s\n' '# simplify: max_ops=1' '%x = param 0 dtype=f32' '%out = add %x 0.0' >zero.uir
  echo '%out = param 0 dtype=f32' >answer && prints answer
  run -1 uir-grade --compiler ./prints zero.uir
  contains "$output" "%x = -0.0"
  printf '%s\n' '%x = param 0 dtype=f32' '%y = add %x 0.0' '%out = mul %y 1.0' >answer
  run -1 uir-grade --compiler ./prints zero.uir
  contains "$output" "2 ops, and the limit is 1"
}

@test "right C passes, and wrong C is shown its first wrong element" {
  grade_c 'for (int i = 0; i < 4; i++) y[i] = i ? x[i - 1] : 0; /* while */'
  expect_stdout "1 passed, 0 failed, 0 skipped"
  grade_c 'for (int i = 0; i < 4; i++) y[i] = i ? x[i - 1] : -0.0f;'
  contains "$output" "%y[0]: expected 0.0 (0x00000000), got -0.0 (0x80000000)"
}

@test "a read outside a buffer fails, though its value is masked" {
  grade_c 'for (int i = 0; i < 4; i++) { float t = x[i - 1]; y[i] = i ? t : 0; }'
  contains "$output" "the kernel goes outside its memory"
  contains "$output" "it touches %x[-1], and %x has 3 elements"
  grade_c 'y[4] = 0;'
  contains "$output" "it touches %y[4], and %y has 4 elements"
}

@test "scratch that is not zeroed fails, on the stack or static" {
  grade_c 'float t[4]; for (int i = 0; i < 3; i++) t[i + 1] = x[i]; for (int i = 0; i < 4; i++) y[i] = t[i];'
  contains "$output" "%y[0]: expected 0.0"
  grade_c 'static float t[4]; for (int i = 0; i < 3; i++) y[i + 1] = t[i] += x[i];'
  contains "$output" "wrong on a second call"
}

@test "banned words, undefined behaviour and C that does not build all fail" {
  grade_c 'while (0) {}'
  contains "$output" 'may not contain `while`'
  grade_c 'y[0] = (int)x[0] + 2147483647;'
  contains "$output" "undefined behaviour"
  grade_c 'oops'
  contains "$output" "the C does not build"
}

@test "a compiler that hangs is stopped, with all that it started" {
  echo '%ok = assert 1 1' >t.uir
  run -1 uir-grade --timeout 2 --compiler 'sleep 1000 & echo $! >pid; wait; :' t.uir
  contains "$output" "ran out of time"
  [[ $(ps -o stat= -p "$(cat pid)") != [RS]* ]]
}

@test "a compiler that floods its output is stopped" {
  echo '%ok = assert 1 1' >t.uir
  run -1 uir-grade --timeout 300 --compiler yes t.uir
  contains "$output" "printed more than"
}

@test "an oracle takes the interpreter's place" {
  floors_div
  printf '%s\n' '%q = div -7 2' '%ok = assert %q -3' >div.uir
  run -0 uir-grade --compiler ./floors --oracle ./floors div.uir
  run -1 uir-grade --oracle ./floors div.uir
  contains "$output" "expected assert_fail, got pass"
  render_test
  echo 'void kernel(float *x, float *y) { y[0] = x[0]; }' >kernel.c && prints kernel.c
  run -1 uir-grade --oracle ./prints shift.uir
  contains "$output" "%y[0]: expected 1.0"
}

@test "a 10-411 compiler is asked for outcomes" {
  echo '%q = div -7 2  %ok = assert %q -4' >floor.uir
  run -0 uir-grade --dialect=10-411 --compiler 'mlc.sh --dialect=10-411' floor.uir
  run -1 uir-grade --dialect=10-411 --compiler 'echo MISMATCH' floor.uir
  contains "$output" "expected MATCH, got MISMATCH"
}

@test "a test's data file goes with it" {
  mkdir -p tests/data && printf '\7\0\0\0' >tests/data/x.bin
  digest=$(sha256sum <tests/data/x.bin)
  printf '%s\n' '# expect: pass' "%x = buffer 1 dtype=i32 slot=0 url=data/x.bin sha256=${digest%% *}" \
    '%v = load %x' '%k = stack 7' '%ok = assert %v %k' >"tests/it's.uir"
  run -0 uir-grade --compiler mlc.sh tests
}

@test "a missing file, or nothing to grade, is an error" {
  run -2 uir-grade nowhere
  run -64 uir-grade .
}

@test "the end of a long traceback is shown without -v" {
  echo '%ok = assert 1 1' >t.uir
  run -1 uir-grade --compiler '{ seq 5000; echo "KeyError: 77"; } >&2; exit 1; :' t.uir
  contains "$output" $'(-v shows the rest)\n    4997\n    4998\n    4999\n    5000\n    KeyError: 77'
}

@test "a command that is empty or cannot start stops every tool, and nothing is saved" {
  render_test
  touch not-executable
  for tool in 'uir-grade shift.uir' 'uir-reduce shift.uir' 'uir-fuzz --kind render --count 9'; do
    read -ra words <<<"$tool"
    for option in --compiler --oracle --cc; do
      for command in ./nosuch ./not-executable; do
        run -64 "${words[@]}" "$option" "$command"
        contains "$output" "cannot start \`$command\`"
      done
      run -64 "${words[@]}" "$option" ''
      contains "$output" "$option takes a command"
    done
  done
  [[ ! -e failures ]]
  run -64 uir-gen --oracle ./nosuch
}

@test "an oracle that answers no test is an error" {
  render_test
  for tool in 'uir-grade shift.uir' 'uir-reduce shift.uir' 'uir-fuzz --count 2'; do
    read -ra words <<<"$tool"
    run -64 "${words[@]}" --oracle 'echo broken >&2; exit 3; :'
    contains "$output" "the oracle exited 3: broken"
  done
}

@test "undefined behaviour is shown with its line of C" {
  CC=gcc grade_c 'y[0] = (int)x[0] + 2147483647;'
  contains "$output" "kernel.c:2:18: runtime error: signed integer overflow"
  contains "$output" "    y[0] = (int)x[0] + 2147483647;"
}

@test "a kernel may print, but may not exit" {
  grade_c 'int puts(const char *); puts("here"); for (int i = 0; i < 3; i++) y[i + 1] = x[i];'
  expect_stdout "1 passed, 0 failed, 0 skipped"
  grade_c 'void exit(int); exit(0);'
  contains "$output" "the kernel exited 0"
}

@test "a function that is not defined is named" {
  render_test
  echo 'void kern(float *x, float *y) {}' >kernel.c && prints kernel.c
  run -1 uir-grade --cc 'cc -Wno-implicit-function-declaration' --compiler ./prints shift.uir
  contains "$output" 'the C does not define `kernel`'
}

# grade_cuda COMMENT SCRIPT: grades our render-cuda, with its output edited by sed.
grade_cuda() {
  cuda_test "$1"
  edits_cuda "$2"
  run --separate-stderr mlc.sh grade --week=10 --timeout 300 --compiler ./edits shift.uir
}

@test "render-cuda is run in the emulator, and held to the test's limit on copies" {
  grade_cuda 'cuda copy: 36' ''
  expect_stdout "1 passed, 0 failed, 0 skipped"
  grade_cuda 'cuda copy: 35' ''
  contains "$output" "UIR_COPY moves too much"
  contains "$output" "36 bytes, and the limit is 35"
}

@test "a failure in the emulator names the likely mistake" {
  grade_cuda cuda '/__syncthreads/d'
  contains "$output" "differs between thread orders: a __syncthreads() is missing"
  grade_cuda cuda '/\] = 0;/d'
  contains "$output" "the CUDA counts on zeros"
  contains "$output" "%o[1]: expected 0"
  grade_cuda cuda '/^void kernel/s/int8_t/const int8_t/'
  contains "$output" 'does `kernel` take one plain pointer for each buffer?'
  grade_cuda cuda 's/threadIdx.x/threadIdx.y/'
  contains "$output" "the CUDA does not build in the emulator"
  CXX=g++ grade_cuda cuda '/__shared__/s/\[3\]/[2]/'
  contains "$output" "runtime error: index 2 out of bounds"
}

@test "a test of CUDA's speed only has to build, and the report says so" {
  grade_cuda 'cuda speed: 0.5' '/__syncthreads/d'
  expect_stdout "ok shift.uir
  only built: a test of speed needs a GPU
1 passed, 0 failed, 0 skipped"
}

@test "a program that is not in kernel form must be refused only if the test says so" {
  render_test
  printf '%s\n' '__global__ void move(float *x, float *y) { y[threadIdx.x + 1] = x[threadIdx.x]; }' \
    'void kernel(float *x, float *y) { UIR_LAUNCH(move, 1, 3, x, y); }' >kernel.cu
  prints kernel.cu
  sed -i '1s/.*/# cuda/' shift.uir
  uir-grade --timeout 300 --compiler ./prints shift.uir
  uir-grade --compiler mlc.sh shift.uir
  sed -i '1s/.*/# cuda: invalid/' shift.uir
  uir-grade --compiler mlc.sh shift.uir
  run -1 uir-grade --compiler ./prints shift.uir
  contains "$output" "render-cuda: expected invalid, got pass"
}

@test "C may run a kernel through uir_parallel_for, and take i8 buffers" {
  cuda_test render
  cat >kernel.c <<'END'
#include <stdint.h>
void uir_parallel_for(int32_t, void (*)(int32_t, void *), void *);
static void block(int32_t d, void *both) {
  int8_t *x = ((void **)both)[0];
  int32_t *o = ((void **)both)[1];
  o[2 * d] = x[2 * d + 1], o[2 * d + 1] = 0;
}
void kernel(int8_t *x, int32_t *o) { uir_parallel_for(2, block, (void *[]){x, o}); }
END
  prints kernel.c
  run -0 uir-grade --week=10 --timeout 300 --compiler ./prints shift.uir
  expect_stdout "1 passed, 0 failed, 0 skipped"
}

@test "uir-equiv checks CUDA in the emulator, from either command" {
  cuda_test cuda
  mlc.sh --week=10 render-cuda shift.uir | sed /__syncthreads/d >racy.cu
  run -1 uir-equiv --week=10 --pass=emit-cuda shift.uir racy.cu
  contains "$output" "the emit-cuda pass is at fault: the result differs between thread orders"
  mlc.sh render --target=cuda --name=dot "$ROOT/examples/dot.uir" -o dot.cu
  uir-equiv --pass=emit-c --name=dot "$ROOT/examples/dot.uir" dot.cu
}

@test "a simplifier that changes nothing is told what it missed" {
  printf '%s\n' '# simplify: max_ops=0' '%x = param 0 dtype=i32' '%y = mul %x 1' '%out = add %y 0' >t.uir
  run -1 uir-grade --compiler 'cat "$1"; :' t.uir
  contains "$output" "it missed mul-one: (mul %x 1) => %x"
  contains "$output" "it missed add-zero"
}

@test "a failure names the rule and the likely mistake, by the symptom or by the ops" {
  floors_div
  printf '%s\n' '%q = div -7 2' '%ok = assert %q -3' >div.uir
  run -1 uir-grade --compiler ./floors div.uir
  contains "$output" $'negative quotient, or a rewrite that ignores it\n  rule: docs/language.md#elementwise-ops'
  printf '%s\n' '%m = alloc 2 dtype=i32' '%v = shrink %m 2 shape=[]' >past.uir
  run -1 uir-grade --compiler true past.uir
  contains "$output" "expected invalid, got pass (docs/language.md#bounds)"
  CC=gcc grade_c 'y[0] = (int)x[0] + 2147483647;'
  contains "$output" "likely mistake: i32 wraps"
}

@test "the ban on for says when it applies" {
  echo '%x = buffer 2 dtype=i32 slot=0' >flat.uir
  echo 'void kernel(int *x) { for (;;) break; }' >kernel.c && prints kernel.c
  run -1 uir-grade --compiler ./prints flat.uir
  contains "$output" $'may not contain `for`\n  this program has no range'
}

@test "--week skips later tests, by their folder or else their ops, and sums up by week" {
  mkdir -p tests/week{1,2,10} tests/mine
  for week in 1 2 10; do echo '%ok = assert 1 1' >"tests/week$week/t.uir"; done
  printf '%s\n' '%i = range 2' '%ok = assert 1 2' >tests/mine/loop.uir
  run -0 uir-grade --week 2 --compiler true tests
  expect_stdout "week 1: 1 passed, 0 failed, 0 skipped
week 2: 1 passed, 0 failed, 0 skipped
week 3: 0 passed, 0 failed, 1 skipped
week 10: 0 passed, 0 failed, 1 skipped
2 passed, 0 failed, 2 skipped"
  run -1 uir-grade --compiler true tests
}

@test "render check: compares one element with its threshold, and no bits" {
  render_test
  echo 'void kernel(float *x, float *y) { y[0] = 0.9f; }' >kernel.c && prints kernel.c
  sed -i '1s/.*/# render check: slot 1 >= 0.9/' shift.uir
  uir-grade --timeout 300 --compiler ./prints shift.uir
  sed -i '1s/0.9/0.91/' shift.uir
  run -1 uir-grade --timeout 300 --compiler ./prints shift.uir
  contains "$output" "%y[0] is 0.9, and must be at least 0.91"
}

@test "time: scales the limit on each command" {
  printf '%s\n' '# expect: pass' '# time: 0.1' '%ok = assert 1 1' >t.uir
  run -1 uir-grade --compiler 'sleep 1; :' t.uir
  contains "$output" "ran out of time"
  sed -i 's/0\.1/30000/' t.uir
  uir-grade --timeout 0.1 --compiler 'sleep 1; :' t.uir
}

@test "speed: races the reference's C, wants its bits, and allows any word" {
  render_test
  local body='for (int i = 0; i < 3; i++) y[i + 1] = x[i];' wait='volatile long n = 30000000; while (n--) {}'
  echo "void kernel(float *x, float *y) { $body $wait }" >kernel.c && prints kernel.c
  sed -i '1s/.*/# speed: 1e-12/' shift.uir
  uir-grade --timeout 300 --compiler ./prints shift.uir
  sed -i '1s/.*/# speed: 1e6/' shift.uir
  run -1 uir-grade --timeout 300 --compiler ./prints shift.uir
  contains "$output" "the kernel is slower than it must be"
  echo 'void kernel(float *x, float *y) {}' >kernel.c
  run -1 uir-grade --timeout 300 --compiler ./prints shift.uir
  contains "$output" "the kernel leaves a wrong element"
}

@test "a test whose data has not been downloaded is skipped, and not held against the compiler" {
  printf '%%x = buffer 1 dtype=i32 slot=0 url=https://localhost/x.bin sha256=%064d\n' 0 >t.uir
  run -0 uir-grade -v --compiler true t.uir
  contains "$output" "its data has not been downloaded"
}

@test "a test that is only past our own limits is skipped" {
  echo '%p = param 2147483648 dtype=i32' >t.uir
  run -0 uir-grade -v --compiler true t.uir
  contains "$output" "it is past one of our limits"
}

@test "a valid program that the oracle does not render is not held against a compiler that does" {
  render_test
  run -0 uir-grade -v --oracle 'echo invalid: no >&2; exit 2; :' --compiler mlc.sh shift.uir
  contains "$output" "it is valid, but the oracle does not render it"
}

@test "our own passes are still checked on a test of speed or of a threshold" {
  render_test
  for comment in 'speed: 1' 'render check: slot 1 >= 0'; do
    sed -i "1s/.*/# $comment/" shift.uir
    run -1 uir-grade --cc false shift.uir
    contains "$output" "the C does not build"
  done
}
