#!/usr/bin/env bats
# The language's GPU features, and the CUDA of both commands. The emulator runs it, and nvcc
# compiles it where there is one.
# shellcheck disable=SC2154  # Bats sets output.
load common
load models

setup() {
  common_setup
  cp "$ROOT"/examples/gpu/*.uir .
}

# refuses FILE SED_SCRIPT MESSAGE [TOOL]
refuses() {
  sed -E "$2" "$1" >changed.uir
  run -2 "${4-uir-check}" --week=10 changed.uir
  contains "$output" "$3"
}

# emulates PROGRAM CUDA
emulates() { uir-equiv --week=10 --pass=emit-cuda "$@"; }

needs_nvcc() { command -v nvcc >/dev/null || skip 'nvcc is not installed'; }

# Makes tiles.uir: each of two warps multiplies one tile of A by B.
tiles() {
  cat >tiles.uir <<'END'
%A = buffer 512 dtype=i8 slot=0
%B = buffer 256 dtype=i8 slot=1
%C = buffer 512 dtype=i32 slot=2
%block = range 1 axis=global
%warp = range 2 axis=warp
%first = mul %block 512
%own = mul %warp 256
%at = add %first %own
%a = shrink %A %at shape=[]
%c = shrink %C %at shape=[]
%product = mma %c %a %B lda=16 ldb=16 ldc=16
%phase = end %product %warp
%kernel = end %phase %block
%done = after %C %kernel
END
}

# Makes shards.uir: each of four devices adds all of BIAS to its quarter of X.
shards() {
  cat >shards.uir <<'END'
%X = buffer 128 dtype=i32 slot=0
%BIAS = buffer 32 dtype=i32 slot=1
%gpu = range 4 axis=device
%block = range 1 axis=global
%t = range 32 axis=local
%start = mul %gpu 32
%first = mul %block 32
%own = add %first %t
%at = add %start %own
%cell = shrink %X %at shape=[]
%bias_at = shrink %BIAS %t shape=[]
%x = load %cell
%bias = load %bias_at
%sum = add %x %bias
%put = store %cell %sum
%phase = end %put %t
%kernel = end %phase %block
%all = end %kernel %gpu
%done = after %X %all
END
}

# Makes m.onnx: attention with two heads and a feed-forward layer, each with a norm.
transformer_layer() {
  onnx_model m.onnx '
random = numpy.random.default_rng(2)
for name, shape in dict(wq=(24, 24), wk=(24, 24), wv=(24, 24), up=(24, 50), down=(50, 24), gain=(24,), shift=(24,)).items():
    model.graph.initializer.append(onnx.numpy_helper.from_array(random.uniform(-0.3, 0.3, shape).astype("f"), name))' <<'END'
<ir_version: 11, opset_import: ["": 23]>
g (float[1, 19, 24] x) => (y) {
  q = MatMul(x, wq)
  k = MatMul(x, wk)
  v = MatMul(x, wv)
  attended = Attention <q_num_heads = 2, kv_num_heads = 2, is_causal = 1> (q, k, v)
  mixed = Add(x, attended)
  normed = LayerNormalization(mixed, gain, shift)
  wide = MatMul(normed, up)
  active = Gelu(wide)
  narrow = MatMul(active, down)
  sum = Add(normed, narrow)
  y = LayerNormalization(sum, gain, shift) }
END
  uir-import m.onnx -o m.uir
}

@test "classic takes the GPU features only from week 8 on" {
  run -2 uir-check smooth.uir
  contains "$output" 'it needs --week=8 or later'
  run -2 uir-check --week=7 bytes.uir
  uir-check --week=8 smooth.uir
  uir-check --week=8 bytes.uir
}

@test "a race names the two threads or blocks, and the cell" {
  refuses smooth.uir 's/mul %block 64/mul %block 48/' 'blocks 0 and 1 both touch %Y[48]'
  refuses smooth.uir 's/^%cell .*/%half = div %t 2\n%cell = shrink %tile %half shape=[]/' \
    'threads 0 and 1 both touch %tile[0]'
}

@test "an offset that the digit rule cannot read is refused, though nothing races" {
  refuses smooth.uir 's/^%cell .*/%on = add %t 1\n%low = mod %on 64\n%cell = shrink %tile %low shape=[]/' \
    'may race with other threads'
}

@test "loops that cannot nest are refused" {
  refuses smooth.uir 's/ axis=global//' 'is not inside a global loop'
  refuses smooth.uir 's/(%s +=) range 64/\1 range 32/' 'makes a block of 32 threads'
  refuses smooth.uir 's/(%t +=) range 64 axis=local/\1 range 64/' 'but not inside a local loop'
  refuses smooth.uir 's/(%t +=) range 64 axis=local/\1 range 64 axis=global/' 'is inside another'
  tiles
  refuses tiles.uir 's/axis=warp/axis=local/' 'but not inside a warp loop'
}

@test "an mma's tiles must be aligned, inside their memory, and of the right dtypes" {
  tiles
  refuses tiles.uir 's/ldb=16/ldb=24/' 'a positive multiple of 16'
  refuses tiles.uir 's/ldb=16/ldb=32/' 'cannot prove that a tile stays inside'
  refuses tiles.uir 's/mul %warp 256/mul %warp 16/' 'visibly a multiple of 32'
  refuses tiles.uir 's/i8 slot=1/i32 slot=1/' 'i8 memory twice'
}

@test "i8 has no arithmetic, and is saved as bytes" {
  refuses bytes.uir 's/^%b32 .*/%b32 = add %b %b/' 'i8'
  printf '%s\n' '%W = buffer 3 dtype=i32 slot=0 data=[127 128 -129]' '%N = buffer 3 dtype=i8 slot=1' \
    '%w = load %W' '%n = cast %w dtype=i8' '%put = store %N %n' '%done = after %N %put' >f.uir
  mlc.sh run --week=9 --native -w f.uir --save 1=n.npy
  mlc.sh run --week=9 -w f.uir --save 1=n.bin
  printf '\x7f\x80\x7f' | cmp - n.bin
  tail -c 3 n.npy | cmp - n.bin
  grep -aq "'|i1'" n.npy
  run -0 uir-run --week=9 -w --load 0=n.npy --print - <<<'%N = buffer 3 dtype=i8 slot=0'
  contains "$output" '127 -128 127'
}

@test "every pass keeps a kernel valid, and its C is right" {
  tiles && shards
  for file in smooth tiles shards bytes; do
    if [[ $file == bytes ]]; then sed -i 's/40000/400/g; s/200/20/g' bytes.uir; fi
    mlc.sh render --week=10 --verify-each "$file.uir" -o "$file.c"
  done
}

@test "render-cuda refuses work outside kernels, and an alloc in two" {
  refuses bytes.uir '' 'is outside every kernel' uir-emit-cuda
  contains "$output" 'render --target=cuda'
  refuses smooth.uir 's/^%full .*/%first = end %copied %block\n%full = after %tile %first\n%later = range 4 axis=global/
    s/alloc 64/alloc 256/; s/shrink %tile %t /shrink %tile %from /
    s/^%to .*/%from2 = mul %later 64\n%to = add %from2 %s/; s/^%kernel .*/%kernel = end %summed %later/' \
    'two kernels use this alloc' uir-emit-cuda
}

@test "a barrier stands where one thread reads another's cell, and only there" {
  mlc.sh render-cuda --week=8 smooth.uir -o smooth.cu
  emulates smooth.uir smooth.cu
  sed -i /__syncthreads/d smooth.cu
  run -1 emulates smooth.uir smooth.cu

  sed -i 's/shrink %full %next/shrink %full %s/' smooth.uir
  mlc.sh render-cuda -w --week=8 smooth.uir -o own.cu
  lacks "$(<own.cu)" __syncthreads
  lacks "$(<own.cu)" __shared__
  emulates smooth.uir own.cu
}

@test "render-cuda uses wmma for an mma, and gives each device its shard" {
  tiles && shards
  for file in tiles shards; do
    mlc.sh render-cuda --week=10 "$file.uir" -o "$file.cu"
    emulates "$file.uir" "$file.cu"
  done
  grep -q mma_sync tiles.cu
  grep -q 'UIR_COPY' shards.cu
}

@test "a kernel with too much shared memory still gives its result, and a note" {
  sed -i 's/alloc 64/alloc 12289/' smooth.uir
  run -0 mlc.sh render-cuda --week=8 smooth.uir -o smooth.cu
  contains "$output" 'runs on one thread: it has'
  emulates smooth.uir smooth.cu
}

@test "so does one whose threads' own arrays are too large" {
  sed -i 's/alloc 64/alloc 4480000/; s/shrink %full %next/shrink %full %s/' smooth.uir
  sed -i -E 's/^(%\w+) += shrink (%tile|%full) (%[st]) /\1_far = mul \3 70000\n\1 = shrink \2 \1_far /' smooth.uir
  run -0 mlc.sh render-cuda -w --week=8 smooth.uir -o smooth.cu
  grep -q ', 1, 1, ' smooth.cu
}

@test "a count of blocks may be any constant expression" {
  sed -i 's/^%block .*/%count = div 256 64\n%block = range %count axis=global/' smooth.uir
  mlc.sh render --target=cuda --week=8 smooth.uir -o smooth.cu
  grep -q 'UIR_LAUNCH(uir_fill_Y, 4, 64, ' smooth.cu
  emulates smooth.uir smooth.cu
}

@test "a tile's offset may have any number of terms" {
  tiles
  local i terms='%sum0 = mul %warp 32'
  for i in {1..20}; do
    terms+="\n%on$i = add %warp $i\n%odd$i = mod %on$i 3\n%term$i = mul %odd$i 32\n%sum$i = add %sum$((i - 1)) %term$i"
  done
  sed -i "s/512 dtype=i8/2048 dtype=i8/; s/^%a = .*/$terms\n%a = shrink %A %sum20 shape=[]/" tiles.uir
  mlc.sh render-cuda --week=9 tiles.uir -o tiles.cu
  emulates tiles.uir tiles.cu
}

@test "a product whose padded results would not fit in scratch is not padded" {
  sed -i 's/40000 dtype=i8/48000 dtype=i8/; s/40000/576000000/; /%rows =/s/200 200/24000 2/; /%cols =/s/200 200/2 24000/' bytes.uir
  mlc.sh render --target=cuda --week=9 bytes.uir -o bytes.cu
  lacks "$(<bytes.cu)" spool
}

@test "a convolutional network and a transformer layer give the CPU's bits" {
  for model in conv_net transformer_layer; do
    "$model"
    mlc.sh render m.onnx --target=cuda -o m.cu
    (($(grep -c 'UIR_LAUNCH(uir_' m.cu) > 5))
    emulates m.uir m.cu
  done
}

@test "nvcc builds a model alone, with its weights inside or apart, and a program links to it" {
  needs_nvcc
  conv_net
  mlc.sh render m.onnx --target=cuda --name=net --header=net.h -o net.cu
  printf '%s\n' '#include "net.h"' 'int main(int argc, char **) { if (argc > 9) net(0, 0, 0); }' >main.cpp
  nvcc -arch=sm_80 -Werror all-warnings main.cpp net.cu -o program
  ./program
  mlc.sh render m.onnx --target=cuda --name=net --weights=net.weights -o apart.cu
  nvcc -arch=sm_80 -Werror all-warnings -ptx apart.cu
}

@test "only nvcc is asked to unroll, since a sanitized build of that can take minutes" {
  mlc.sh render --week=9 --target=cuda bytes.uir -o bytes.cu
  lacks "$(cpp -x c++ -D__global__= <(grep -v '#include' bytes.cu))" '#pragma unroll'
  contains "$(cpp -x c++ -D__CUDACC__ <(grep -v '#include' bytes.cu))" '#pragma unroll'
}

@test "under nvcc's default flags no product can be fused" {
  needs_nvcc
  cat >f.uir <<'END'
%X = buffer 64 dtype=f32 slot=0
%x = load %X
%a = exp2 %x
%b = log2 %a
%c = sqrt %b
%d = sin %c
%e = mul %d %x
%f = add %e %x
%put = store %X %f
%done = after %X %put
END
  mlc.sh render f.uir --target=cuda -o f.cu
  nvcc -arch=sm_80 -ptx f.cu
  grep -q 'mul\.rn\.f32' f.ptx
  # ptxas may fuse a mul that names no rounding.
  run -1 grep -E '\b(fma|mad)\.[a-z.]*f(32|64)|\bmul\.f(32|64)|approx' f.ptx
}

@test "names that C++ or CUDA has taken are changed, or refused for the function" {
  for name in dim3 half float4 threadIdx cudaFree; do
    run -64 mlc.sh render --week=8 --target=cuda --name=$name smooth.uir
  done
  needs_nvcc
  sed -i 's/%X/%class/g; s/%Y/%threadIdx/g; s/%tile/%float4/g; s/%t\b/%new/g; s/%block/%blockIdx/g' smooth.uir
  mlc.sh render --week=8 --target=cuda smooth.uir -o smooth.cu
  nvcc -arch=sm_80 -Werror all-warnings -ptx smooth.cu
  emulates smooth.uir smooth.cu
}

@test "the chosen kernels spill no registers" {
  needs_nvcc
  sed 's/589824/16777216/g; s/768/4096/g' "$ROOT/examples/gemm.uir" >gemm.uir
  for arguments in gemm.uir 'gemm.uir --fast-math' 'bytes.uir --week=9' "$ROOT/examples/softmax.uir"; do
    # shellcheck disable=SC2086
    mlc.sh render --target=cuda $arguments -o f.cu
    nvcc -arch=sm_80 -cubin --resource-usage f.cu 2>&1 | grep spill >report
    run -1 grep -v ' 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads' report
  done
}
