# The rendered C as a part of someone else's program.
load common

render_product() { mlc.sh render "$ROOT/examples/matmul.uir" --header=kernel.h -o kernel.c "$@"; }

build_under_tsan() {
  clang -std=c11 -O1 -g -ffp-contract=off -fsanitize=thread -I. "$@" \
    "$BATS_TEST_DIRNAME/embed_threads.c" -o program -lm -lpthread
}

# ThreadSanitizer cannot start if the kernel places mappings with too much randomness.
run_under_tsan() { run "$1" setarch --addr-no-randomize ./program "${@:2}"; }

@test "the examples call two kernels from C, and one from Python" {
  run -0 make --silent -C "$ROOT/examples/embed" MLC="$UIR_BIN/mlc.sh" OUT="$PWD" \
    CFLAGS='-O2 -Wall -Wextra -Werror'
  expect_stdout <<'END'
softmax: 0.032 0.087 0.237 0.644
matmul: c[2][3] = 1536
close to a @ b: True
equal to the products added in order: True
END
}

@test "the header serves C++ too" {
  render_product
  printf '%s\n' '#include "kernel.h"' 'int main() { return kernel_scratch_bytes() > 1 << 30; }' >main.cpp
  clang -c kernel.c
  clang++ main.cpp kernel.o -o program
  ./program
}

@test "calls with their own scratch can overlap" {
  render_product
  build_under_tsan kernel.c
  run_under_tsan -0
  [[ $output =~ ^right,\ with\ [1-9] ]]
}

@test "a threaded kernel has no races" {
  render_product --threads --min-work=0
  build_under_tsan kernel.c
  run_under_tsan -0 once
  contains "$output" 'ran a thread loop'
}

@test "a thread's private scratch has no races either" {
  # Each row of the product is summed in an alloc that belongs to its trip.
  cat >f.uir <<'END'
%a = buffer 32768 dtype=f32 slot=0
%b = buffer 32768 dtype=f32 slot=1
%c = buffer 16384 dtype=f32 slot=2
%sums = alloc 128 dtype=f32
%i = range 128 axis=thread
%k = range 256
%j = range 128
%a_row = mul %i 256
%a_at = add %a_row %k
%a_cell = shrink %a %a_at shape=[]
%x = load %a_cell
%b_row = mul %k 128
%b_at = add %b_row %j
%b_cell = shrink %b %b_at shape=[]
%y = load %b_cell
%term = mul %x %y
%sum = shrink %sums %j shape=[]
%old = load %sum
%new = add %old %term
%keep = store %sum %new
%columns = end %keep %j
%terms = end %columns %k
%summed = after %sums %terms
%row = load %summed
%c_row = mul %i 128
%c_view = shrink %c %c_row shape=[128]
%write = store %c_view %row
%rows = end %write %i
%done = after %c %rows
END
  mlc.sh render f.uir --header=kernel.h -o kernel.c
  build_under_tsan kernel.c
  run_under_tsan -0 once
  contains "$output" 'ran a thread loop'
}

@test "with --openmp the file needs no uir_parallel_for" {
  render_product --threads --min-work=0 --openmp
  grep -q 'pragma omp' kernel.c
  gcc -std=c11 -O1 -ffp-contract=off -fopenmp -Wall -Werror -c kernel.c
  lacks "$(nm --undefined-only kernel.o)" uir_parallel_for
  gcc -ffp-contract=off -fopenmp -I. kernel.o "$BATS_TEST_DIRNAME/embed_threads.c" -o program -lm
  run -0 ./program once
  lacks "$output" 'ran a thread loop'
}

@test "generic C builds for a Cortex-M with no C library" {
  for example in matmul softmax blur prefix_sum fashion-mnist/step; do
    mlc.sh render "$ROOT/examples/$example.uir" --target=generic --header=kernel.h -o kernel.c
    clang --target=thumbv7em-none-eabihf -mcpu=cortex-m4 -std=c11 -pedantic -ffreestanding \
      -nostdlibinc -Os -Wall -Wextra -Werror -c kernel.c
    # Even a freestanding compiler may call these few, and its own run-time library.
    run -1 grep -Ev 'mem(set|cpy|move)|__aeabi_' <(nm --undefined-only kernel.o)
  done
}
