#!/usr/bin/env bats
# What lets one C file stand alone on any machine: its pool of threads, and its twins for AVX2.
# shellcheck disable=SC2154  # Bats sets output.
load common
load models

WITHOUT_AVX512='-D__builtin_cpu_supports(x)=__builtin_strcmp(x,"avx512f")'

# Makes f.uir: two ragged layers, with an exponential between them.
layers() {
  { constant a f32 2010 2 && constant b f32 2345 3 && cat; } >f.uir <<'END'
%x = buffer 870 dtype=f32 slot=0
%y = buffer 1015 dtype=f32 slot=1
%xs = load %x
%rows = reshape %xs shape=[29 30]
%first = reshape %a shape=[30 67]
%second = reshape %b shape=[67 35]
%hidden = matmul %rows %first
%active = exp %hidden
%result = matmul %active %second
%flat = reshape %result shape=[1015]
%put = store %y %flat
%done = after %y %put
END
  interpret f.uir
}

# build_pool COMPILER [FLAG...]: makes net.so, and ./program, which loads it.
build_pool() {
  layers
  render_net f.uir --target=sse2 --threads --min-work=0 --pthreads
  "$1" "${STRICT[@]}" "${@:2}" -DUIR_THREADS=3 -shared -fPIC -pthread net.c -o net.so
  "$1" "${STRICT[@]}" "${@:2}" -pthread "$BATS_TEST_DIRNAME/call_pool.c" -o program -ldl
}

needs_avx2() { grep -qw avx2 /proc/cpuinfo || skip 'this CPU has no AVX2'; }

@test "with --pthreads the file stands alone, and any number of threads gives the same bits" {
  layers
  render_net f.uir --target=generic --threads --min-work=0 --pthreads
  expect_bits clang -pthread
  for count in 0 1 7 1000; do
    expect_bits gcc -O0 -pthread -DUIR_THREADS=$count
  done
}

@test "a file with no thread loop has no pool" {
  run -0 mlc.sh render "$ROOT/examples/dot.uir" --pthreads
  lacks "$output" pthread
}

@test "two callers share the pool with no race" {
  build_pool clang -O1 -g -fsanitize=thread
  setarch --addr-no-randomize ./program callers
}

@test "the child of a fork starts a pool of its own" {
  build_pool gcc
  ./program fork
}

@test "dlclose stops the workers, awake or asleep" {
  build_pool gcc
  ./program dlclose
}

@test "C for avx512 gives the same bits through its twins for AVX2, alone and on threads" {
  needs_avx2
  layers
  for threads in -w --threads; do
    render_net f.uir --target=avx512 --min-work=0 --pthreads $threads
    expect_bits clang -pthread "$WITHOUT_AVX512"
    expect_bits gcc -pthread "$WITHOUT_AVX512"
    # The twins are vector code, and they are all that is left.
    run -0 objdump --disassemble program
    contains "$output" %ymm
    lacks "$output" %zmm
  done
}

@test "so does a convolutional network" {
  needs_avx2
  conv_net
  interpret m.uir
  render_net m.uir --target=avx512 --min-work=0 --threads --pthreads
  expect_bits gcc -pthread "$WITHOUT_AVX512"
}

@test "the twins give way to a limit on the size" {
  local render=(mlc.sh render "$ROOT/examples/matmul.uir" --target=avx512)
  "${render[@]}" --max-bytes=0 -o whole.c
  grep -q '_avx2(' whole.c
  "${render[@]}" --max-bytes=$(($(stat -c %s whole.c) - 1)) -o cut.c
  grep -q '_avx512(' cut.c
  run -1 grep avx2 cut.c
}

@test "--pthreads refuses a name that the pool's headers take" {
  run -64 mlc.sh render --threads --pthreads --name=memory_order "$ROOT/examples/matmul.uir"
}

@test "a value named as another's twin gets a function of its own" {
  printf '%s\n' '%A = buffer 4096 dtype=f32 slot=0' '%a = load %A' '%p = mul %a %a' '%q = add %a %a' \
    '%x = buffer 4096 dtype=f32 slot=1' '%x_avx2 = buffer 4096 dtype=f32 slot=2' '%s = store %x %p' \
    '%t = store %x_avx2 %q' '%d = after %x %s' '%e = after %x_avx2 %t' >f.uir
  for target in avx2 avx512; do mlc.sh render f.uir --target=$target | cc -fsyntax-only -x c -; done
}

@test "the AVX2 twin of a transpose has no square of scalars" {
  run -0 mlc.sh render "$ROOT/tests/golden/transpose.uir" --target=avx512 --max-bytes=0
  contains "${output#*The same for avx2}" 'uir_vtranspose(rows)'
}

@test "GCC keeps every term of two integer sums in one loop" {
  printf '%s\n' '%X = buffer 224 dtype=i32 slot=0' '%Y = buffer 1 dtype=i32 slot=1' '%x = load %X' \
    '%sum = reduce %x op=add' '%y = reshape %sum shape=[1]' '%put = store %Y %y' '%done = after %Y %put' >f.uir
  printf '%s\n' '# uir schedule 1' 'kernel %sum' 'split k 2 -> pair k' 'split pair 2 -> kb pair' \
    'bind pair upcast' 'parts k {}' >pairs.schedule
  interpret f.uir
  render_net f.uir --schedule=pairs.schedule
  expect_bits gcc
}
