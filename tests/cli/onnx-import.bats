#!/usr/bin/env bats
# uir-import's options, and a model's way through mlc.sh. onnx-refusals.bats has the bad models.
# shellcheck disable=SC2154,SC2016  # Bats sets stderr, and some quoted $ are for other shells.
load common

# A dense layer whose weights are too many to be written in the text.
setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  onnx_model net.onnx '
model.graph.initializer.append(onnx.numpy_helper.from_array(numpy.eye(3, 8, dtype="f") * -2, "w"))
model.graph.node[0].name, model.graph.node[1].name = "dense", "act"
numpy.save("x.npy", numpy.float32([[1, -2, -3]]))' <<'E'
g (float[batch, 3] x) => (float[batch, 8] y) { out = MatMul(x, w)  y = Relu(out) }
E
}

setup() { common_setup && cp "$BATS_FILE_TMPDIR"/{net.onnx,x.npy} .; }

Y='[0.0 4.0 6.0 0.0 0.0 0.0 0.0 0.0]'

@test "mlc.sh runs a model by its names, and a saved array has its shape" {
  for how in -w --native; do
    run -0 mlc.sh run net.onnx "$how" --load x=x.npy --save y=y.npy --print
    contains "$output" "$Y"
    [[ $(onnx_python -c 'import numpy; print(numpy.load("y.npy").shape)') == '(1, 8)' ]]
  done
}

@test "mlc.sh checks, renders and explores a model, and names its nodes" {
  run -0 mlc.sh check -w net.onnx
  [[ -z $output ]]
  run -0 mlc.sh render net.onnx --explain -o net.c
  contains "$output" 'net.onnx: node 1 (MatMul "dense")'
  cc -std=c11 -Wall -Werror -c net.c
  mlc.sh explore net.onnx -o net.html
  grep -qF 'MatMul \"dense\"' net.html
}

@test "a later tool's error names the node" {
  onnx_model wide.onnx 'model.graph.node[0].name = "wide"' <<'E'
g (float[40000, 1] a, float[1, 40000] b) => (y) { s = Mul(a, b)  c = CumSum(s, zero)  y = ReduceMax(c)
  zero = Constant <value_int = 0> () }
E
  run -2 mlc.sh render wide.onnx
  contains "$output" 'wide.onnx: node 1 (Mul "wide"): the C would need'
}

@test "with -o the weights are beside the program, which is ordinary 10-411 without its comments" {
  mkdir out
  uir-import net.onnx -o out/net.uir
  mv out moved
  rm net.onnx
  ls moved/net_weights/"$(grep -oP 'sha256=\K\w+' moved/net.uir)"
  sed 's/#.*//' moved/net.uir >moved/bare.uir
  run -0 mlc.sh run --dialect=10-411 moved/bare.uir --load 0=x.npy --print
  contains "$output" "$Y"
  run -1 grep '^%out ' moved/bare.uir
}

@test "without -o the weights go to the cache, or to --data" {
  uir-import net.onnx --data=kept | uir-run --load x=x.npy --print | grep -F "$Y"
  digest=$(ls kept)
  uir-import <net.onnx | uir-run --load x=x.npy --print | grep -F "$Y"
  cmp "kept/$digest" "$XDG_CACHE_HOME/uir/weights/$digest"
}

@test "a batch dimension is 1, with a note, unless --dim sets it" {
  run -0 --separate-stderr uir-import net.onnx
  expect_stderr 'note: the batch dimension "batch" is taken as 1; --dim batch=N sets it'
  run -0 --separate-stderr uir-import net.onnx --dim batch=5
  expect_stderr ''
  contains "$output" '# buffer: output "y" [5 8]'
}

@test "other open dimensions are all listed, as flags that can be pasted" {
  onnx_model open.onnx 'model.graph.input[0].type.tensor_type.shape.dim[2].dim_param = "h = $(w)"' <<'E'
g (float[1, length, h, ?] x) => (y) { y = Relu(x) }
E
  run -2 --separate-stderr uir-import open.onnx
  expect_stderr <<'E'
invalid: open.onnx: some dimensions are open; give their sizes with --dim 'h = $(w)'=N --dim length=N --dim x:3=N
E
  flags=${stderr#* with }
  eval "uir-import open.onnx ${flags//=N/=2}" | grep -F '"y" [1 2 2 2]'
}

@test "--const makes a shape known" {
  onnx_model m.onnx 'numpy.save("shape.npy", [3, -1])' <<'E'
g (float[6] x, int64[2] shape) => (y) { y = Reshape(x, shape) }
E
  run -2 uir-import m.onnx
  contains "$output" 'node 1 (Reshape): input 2 decides a shape, but depends on data; --const'
  run -0 uir-import m.onnx --const shape=shape.npy
  contains "$output" '"y" [3 2]'
  lacks "$output" '"shape"'
  run -2 uir-import m.onnx --const shape=x.npy
  contains "$output" 'invalid: m.onnx: --const "x.npy"'
}

@test "an option that names nothing, or is misspelled, is bad usage" {
  for flag in --dim={length=1,batch,batch=-1,batch=x} --const={z=x.npy,x} --in-place={x=y,y=w,y}; do
    run -64 uir-import net.onnx "$flag"
    contains "$output" "uir-import: ${flag%%=*}"
  done
}

@test "arithmetic on shapes, a function and an If on a constant all fold away, in any order" {
  onnx_model m.onnx <<'E'
<ir_version: 10, opset_import: ["": 21, "my": 1]>
g (float[2, 3] x) => (y) {
  y = If <then_branch = t () => (a) { a = my.Flat <last = 1> (x) },
          else_branch = e () => (b) { b = Neg(x) }> (is_six)
  is_six = Equal(size, six)
  size = Size(x)
  six = Constant <value_int = 6> () }
<domain: "my", opset_import: ["": 21]>
Flat <last> (x) => (y) {
  shape = Shape <end: int = @last> (x)
  rest = Constant <value_ints = [-1, 1]> ()
  both = Concat <axis = 0> (shape, rest)
  y = Reshape(x, both) }
E
  run -0 uir-import m.onnx
  contains "$output" '"y" [2 3 1]'
  [[ $(grep -oP '^%\w+ = \K\w+' <<<"$output" | xargs) == 'buffer buffer load store after' ]]
}

@test "names stay text in .uir, C and HTML" {
  onnx_model m.onnx '
odd = "*/ \\\n#error oops\n%y = 1 \"</script><img src=x> ??/ \u202e \0"
graph = model.graph
graph.node[0].name = odd
graph.input[0].name = graph.node[0].input[0] = odd
graph.input[1].name = graph.node[0].input[1] = "int"
graph.output[0].name = graph.node[0].output[0] = odd + "\\"' <<'E'
g (float[2] a, float[2] b) => (float[2] y) { y = Add(a, b) }
E
  uir-import m.onnx -o m.uir
  run -1 env LC_ALL=C grep '[^ -~]\|^#error' m.uir
  mlc.sh render m.onnx --name=net --header=net.h -o net.c
  cc -std=c11 -Wall -Wextra -Werror -fsyntax-only -include net.h net.c
  mlc.sh explore m.onnx -o m.html
  run -1 grep -F '<img src=x' m.html
}

@test "--in-place keeps readers of the old and the new value right" {
  onnx_python "$ROOT/tests/onnx/check_in_place.py"
}

@test "--in-place makes a scatter of one row one small store" {
  local turn='Transpose <perm = [1, 0, 2]>' nodes
  for nodes in 'new = TensorScatter(old, row, at)' \
    'spread = Expand(at, size)  new = ScatterElements <axis = 1> (old, spread, row)' \
    "a = $turn (old)  i = Unsqueeze(at, zero)  b = ScatterND(a, i, row)  c = $turn (b)  new = Identity(c)"; do
    onnx_model m.onnx <<E
<ir_version: 10, opset_import: ["": 24]>
g (float[1, 999, 8] old, float[1, 1, 8] row, int64[1] at) => (new, y)
  <int64[3] size = {1, 1, 8}, int64[1] zero = {0}> { $nodes  y = ReduceMax(new) }
E
    uir-import m.onnx --in-place new=old -o m.uir
    [[ $(grep -c '= buffer 7992 ' m.uir) == 1 && $(grep -c '= store ' m.uir) == 2 ]]
    run -1 grep '= alloc\|= store %old ' m.uir
    mlc.sh render m.uir --name=net -o net.c
    cc -include net.c -x c - <<<'int main(void) { return net_scratch_bytes() >= 7992 * 4; }'
    ./a.out
  done
}

@test "--in-place needs two of one shape, and an input takes one output" {
  run -2 uir-import net.onnx --in-place y=x
  contains "$output" 'output "y": it is f32[1 8], so it cannot share a buffer with f32[1 3]'
  onnx_model m.onnx <<<'g (float[2] x) => (a, b) { a = Neg(x)  b = Abs(x) }'
  run -64 uir-import m.onnx --in-place a=x --in-place b=x
}

@test "a quotient or a mean is whole where it should be, however it reaches a Floor or a comparison" {
  onnx_model m.onnx <<'E'
g (float[4] a, float[4] b, float[41] ones) => (floors, reached, mean) <float one = {1}> {
  q = Div(a, b)  less = Sub(q, one)  moved = Transpose(less)  floors = Floor(moved)
  reached = GreaterOrEqual(q, one)
  m = ReduceMean(ones)  mean = Floor(m) }
E
  onnx_python -c '
import numpy
for name, values in dict(a=[41, 82, 47, 55], b=[41, 41, 47, 55], ones=[1] * 41).items():
    numpy.save(name, numpy.float32(values))'
  run -0 mlc.sh run -w m.onnx --load a=a.npy --load b=b.npy --load ones=ones.npy --print
  contains "$output" '[0.0 1.0 0.0 0.0]'
  contains "$output" '[true true true true]'
  contains "$output" 'f32[1] = [1.0]'
}
