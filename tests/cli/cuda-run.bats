#!/usr/bin/env bats
# uir-run --native --target=cuda. The driver and nvcc are the stand-ins of mock_cuda/, unless a test
# says otherwise, so no test needs a GPU.
# shellcheck disable=SC2030,SC2031,SC2154  # Each test has its own variables. Bats sets stderr.
load common

setup_file() {
  cc -shared -fPIC "$BATS_TEST_DIRNAME/mock_cuda/driver.c" -o "$BATS_FILE_TMPDIR/libcuda.so.1"
}

setup() {
  common_setup
  mkdir mock && ln -s "$BATS_TEST_DIRNAME/mock_cuda/nvcc.sh" mock/nvcc
  real_nvcc=$(command -v nvcc) || true
  export PATH=$PWD/mock:$PATH LD_LIBRARY_PATH=$BATS_FILE_TMPDIR MOCK_GPU=First
  export XDG_CACHE_HOME=$PWD/cache
  cp "$ROOT"/examples/{descent,dot}.uir .
}

on_gpu() { mlc.sh run --native --target=cuda -w "$@"; }

# same_as_interpreted FILE [OPTION...]
same_as_interpreted() {
  local expected expected_status=0
  expected=$(uir-run -w --print --max-elements=0 "$@" 2>&1) || expected_status=$?
  run "-$expected_status" on_gpu --print --max-elements=0 "$@"
  expect_stdout "$expected"
  contains "$(<compiles)" -arch=native
}

# Scales x by the sum of its products with a constant, which goes through scratch.
scaling() {
  cat >scale.uir <<END
# buffer: constant
%W = buffer 64 dtype=f32 slot=0 data=[$(seq -f %.1f -s ' ' 64)]
%X = buffer 64 dtype=f32 slot=1
%Y = buffer 64 dtype=f32 slot=2
%w = load %W
%x = load %X
%products = mul %w %x
%total = reduce %products op=add
%factor = expand %total shape=[64]
%y = mul %x %factor
%put = store %Y %y
%done = after %Y %put
END
}

@test "without a GPU it says so, compiles nothing, and exits 69" {
  unset MOCK_GPU
  run -69 --separate-stderr on_gpu dot.uir
  expect_stderr 'uir-run: cannot run CUDA: there is no GPU (the driver says: no device)'
  [[ ! -e compiles ]]

  unset LD_LIBRARY_PATH
  CUDA_VISIBLE_DEVICES='' run -69 on_gpu dot.uir
  contains "$output" 'there is no GPU ('
}

@test "without nvcc it says so, and exits 69" {
  run -69 --separate-stderr env PATH="$UIR_BIN" uir-run --native --target=cuda dot.uir
  expect_stderr 'uir-run: cannot run CUDA: nvcc is not on PATH'
  run -69 env -u MOCK_GPU PATH="$UIR_BIN" uir-run --native --target=cuda dot.uir
  contains "$output" 'no device), and nvcc is not on PATH'
}

@test "a program that was tiled for CUDA needs a GPU to run natively, but not to be interpreted" {
  unset MOCK_GPU
  uir-tile --target=cuda dot.uir -o tiled.uir
  run -69 uir-run --native tiled.uir
  run -0 uir-run tiled.uir
}

@test "a profile is refused" {
  run -64 on_gpu --profile dot.uir
  contains "$output" '--profile is for C'
}

@test "the buffers and the asserts are the interpreter's" {
  same_as_interpreted descent.uir --steps=3 --min-work=0
  sed 's/70.0/70.00002/' dot.uir >wrong.uir
  same_as_interpreted wrong.uir
  contains "$output" 'assert failed: %ok'
}

@test "kernels run with their shared memory, on one device or two" {
  cp "$BATS_TEST_DIRNAME/mock_cuda/reverse.uir" .
  same_as_interpreted reverse.uir --week=8 --steps=2
  same_as_interpreted reverse.uir --week=8 -O0
}

@test "a runtime error on a later step is the interpreter's" {
  printf '%s\n' '%m = buffer 2 dtype=i32 slot=0 data=[3 2]' '%v = load %m' \
    '%six = expand 6 shape=[2]' '%q = div %six %v' '%half = div %v %q' '%write = store %m %half' \
    '%done = after %m %write' >f.uir
  same_as_interpreted f.uir
  same_as_interpreted f.uir --steps=3
  contains "$output" 'division by zero'
}

@test "weights and loaded buffers go to the GPU, and saved ones come back" {
  scaling
  printf 'ABC@%.0s' {1..64} >x.f32
  mlc.sh run scale.uir --load 1=x.f32 --save 2=expected.npy
  on_gpu scale.uir --load 1=x.f32 --save 2=y.npy
  cmp expected.npy y.npy
}

@test "more steps allocate and copy no more" {
  scaling
  on_gpu scale.uir --print >/dev/null
  mv calls one-step
  run -0 on_gpu scale.uir --print --time --steps=5
  contains "$output" '5 steps'
  diff one-step calls
}

@test "a kernel is built once for each kind of GPU" {
  scaling
  on_gpu scale.uir --time
  on_gpu scale.uir --time
  [[ $(wc -l <compiles) == 1 ]]
  MOCK_GPU=Second on_gpu scale.uir --time
  [[ $(wc -l <compiles) == 2 ]]
}

@test "an error of CUDA's is reported" {
  scaling
  MOCK_FULL=1 run -2 on_gpu scale.uir --print
  contains "$output" 'CUDA reports an error: out of memory'
  MOCK_FAULT=1 run -2 on_gpu scale.uir --print
  contains "$output" 'CUDA reports an error: an illegal memory access'
}

@test "the real nvcc builds a library that loads, and its runtime finds no GPU" {
  [[ $real_nvcc ]] || skip 'nvcc is not installed'
  scaling
  rm mock/nvcc
  # shellcheck disable=SC2016
  printf '#!/usr/bin/env bash\nexec %q "${@/-arch=native/-arch=sm_80}"\n' "$real_nvcc" >mock/nvcc
  chmod +x mock/nvcc
  run -2 on_gpu scale.uir --print
  contains "$output" 'CUDA reports an error: CUDA driver'
}

bench_gpu() { "$UIR_BIN/../bench/bench-gpu" --out=programs --flag=--week=8 "$@"; }

@test "the benchmark checks and times each workload beside its peer" {
  run -0 bench_gpu gemm_3x4x5 gemm_i8_3x4x5 softmax_2x8
  expect_stdout <<'END'
On First. A speed is the peer's median time over ours.
gemm_3x4x5                exact 1.000 ms, speed 1.00 (target 0.4)  fast 1.000 ms, speed 1.00 (target 0.7)  cuBLAS 1.000 ms
gemm_i8_3x4x5             exact 1.000 ms, speed 1.00  cuBLAS 1.000 ms
softmax_2x8               exact 1.000 ms, speed 1.00 (target 0.8)  fast 1.000 ms, speed 1.00 (target 0.8)  copy 1.000 ms
END
}

@test "the benchmark races render-cuda against a peer, and fails one that is wrong" {
  cp "$BATS_TEST_DIRNAME/mock_cuda/reverse.uir" 'my kernel.uir'
  run -0 bench_gpu --only-files 'my kernel.uir' --peer='mlc.sh render-cuda --week=8'
  contains "$output" 'render-cuda 1.000 ms, speed 1.00  peer 1.000 ms'
  run -1 bench_gpu --only-files 'my kernel.uir' --peer='echo "void kernel(int *, int *) {}" #'
  contains "$output" 'FAILED my kernel, peer: buffer 1 is not what the C gives'
  lacks "$output" ' ms'
}

@test "without a GPU the benchmark reports each kernel's resources" {
  [[ $real_nvcc ]] || skip 'nvcc is not installed'
  rm mock/nvcc && unset MOCK_GPU
  run -0 bench_gpu --only-files "$BATS_TEST_DIRNAME/mock_cuda/reverse.uir"
  contains "$output" 'Nothing is timed: there is no GPU'
  [[ $output =~ sm_80.*sm_90\ .*\ [1-9][0-9]*\ registers\;\ bytes:\ 0\ spilled,\ 0\ stack,\ 12\ shared ]]
}
