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

@test "calls that share the static scratch take turns" {
  render_product
  build_under_tsan kernel.c
  run_under_tsan -0 static
  [[ $output =~ ^right,\ with\ [1-9] ]]
}

@test "they take turns in a program that may have no loop, too" {
  cat >f.uir <<'END'
%io = buffer 2 dtype=i32 slot=0
%table = alloc 100000 dtype=i32
%key_cell = shrink %io 0 shape=[]
%key = load %key_cell
%positive = max %key 0
%at = mod %positive 100000
%cell = shrink %table %at shape=[]
%put = store %cell %key
%filled = after %table %put
%last_cell = shrink %filled 99999 shape=[]
%last = load %last_cell
%result = shrink %io 1 shape=[]
%give = store %result %last
%done = after %io %give
END
  mlc.sh render -O0 f.uir -o kernel.c
  run -1 grep -wE 'for|while|do|goto|memset' kernel.c
  cat >main.c <<'END'
#include <pthread.h>
#include <stdlib.h>
void kernel(int *);
static void *call(void *key) {
  for (int i = 0; i < 20; i++) {
    int io[2] = {*(int *)key, -1};
    kernel(io);
    if (io[1] != (io[0] == 99999 ? 99999 : 0)) abort();
  }
  return key;
}
int main(void) {
  pthread_t other;
  pthread_create(&other, NULL, call, &(int){99999});
  call(&(int){7});
  return pthread_join(other, NULL);
}
END
  clang -std=c11 -O1 -Wall -Wextra -Werror -fsanitize=thread kernel.c main.c -o program
  run_under_tsan -0
  gcc -std=c11 -O2 -Wall -Wextra -Werror -c kernel.c
}

@test "a kernel with no static scratch has no lock" {
  run -0 mlc.sh render "$ROOT/examples/dot.uir"
  lacks "$output" uir_busy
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

@test "large private scratch is in the arena, is bounded, and is zeros for each trip" {
  cat >f.uir <<'END'
%n = buffer 1 dtype=i32 slot=0
%y = buffer 1000000 dtype=i32 slot=1
%own = alloc 2000 dtype=i32
%n_cell = shrink %n 0 shape=[]
%wanted = load %n_cell
%positive = max %wanted 0
%trips = mod %positive 1000001
%t = range %trips axis=thread
%at = mod %t 3
%cell = shrink %own %at shape=[]
%old = load %cell
%new = add %old %t
%put = store %cell %new
%marked = after %own %put
%first_cell = shrink %marked 0 shape=[]
%first = load %first_cell
%out_cell = shrink %y %t shape=[]
%give = store %out_cell %first
%all = end %give %t
%done = after %y %all
END
  uir-emit-c f.uir -o kernel.c
  contains "$(cat kernel.c)" "int32_t i32s[128000];"
  gcc -std=c11 -O2 -Wall -Wextra -Werror -c kernel.c
  lacks "$(objdump --section-headers kernel.o)" .tbss
  for trips in 0 5 1001; do
    sed "1s/$/ data=[$trips]/" f.uir >given.uir
    uir-run -w given.uir --save 1=expected.bin
    uir-run -w given.uir --native -O0 --save 1=found.bin
    cmp expected.bin found.bin
  done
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
    run -1 grep -wE 'memset|memmove' kernel.c
    # Even a freestanding compiler may call these few, and its own run-time library.
    run -1 grep -Ev 'mem(set|cpy|move)|__aeabi_' <(nm --undefined-only kernel.o)
  done
  # A Cortex-M0 has no atomic instructions, even if it has a C library.
  render_product --target=generic
  clang --target=thumbv6m-none-eabi -nostdlibinc -Os -Wall -Wextra -Werror -c kernel.c
  lacks "$(nm --undefined-only kernel.o)" atomic
}
