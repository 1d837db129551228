#!/usr/bin/env bats
# Models that uir-import cannot take: each is refused with its place and cause, and nothing is written.
# shellcheck disable=SC2154,SC2016  # Bats sets stderr, and some quoted $ are for other shells.
load common

# refused MESSAGE [MODEL]: within 1 GB of memory, unless a sanitizer needs more.
refused() {
  local limit=1000000
  [[ ${UIR_SANITIZED-} != 1 ]] || limit=unlimited
  run -2 bash -c 'ulimit -v "$1" && uir-import "$2" -o m.uir' - "$limit" "${2-m.onnx}"
  contains "$output" "$1"
  [[ ! -e m.uir && ! -e m_weights ]]
}

# Each line of stdin is GRAPH|MESSAGE. One Python makes all the models, since it is slow to start.
all_refused() {
  local rows i
  mapfile -t rows
  mkdir -p model
  onnx_python -c '
import sys, onnx
for i, row in enumerate(sys.argv[1:]):
    text = "<ir_version: 10, opset_import: [\"\": 21]> g " + row.split("|")[0]
    onnx.save(onnx.parser.parse_model(text), f"model/{i}.onnx")' "${rows[@]}"
  for ((i = 0; i < ${#rows[@]}; ++i)); do (refused "${rows[i]#*|}" "model/$i.onnx"); done
}

@test "one run lists every unsupported node, and nothing that merely follows from one" {
  onnx_model m.onnx 'model.graph.node[0].name = "find"' <<'E'
g (float[4] x, string[1] s, bool c) => (y) {
  a = NonZero(x)
  b = Relu(a)
  d = Unique(b)
  e = my.Op(x)
  f = Relu <slope = 1> (x)
  y = If <then_branch = t () => (r) { r = Det(x) }, else_branch = u () => (q) { q = DFT(x) }> (c) }
E
  run -2 --separate-stderr mlc.sh render m.onnx
  expect_stderr <<'E'
invalid: m.onnx: input "s": string elements are not supported
invalid: m.onnx: node 1 (NonZero "find"): this operator is not supported
invalid: m.onnx: node 3 (Unique): this operator is not supported
invalid: m.onnx: node 4 (Op): operators of the domain "my" are not supported
invalid: m.onnx: node 5 (Relu): the attribute "slope" is not supported
invalid: m.onnx: node 6 (If): inside it, node 1 (Det): this operator is not supported
invalid: m.onnx: node 6 (If): inside it, node 1 (DFT): this operator is not supported
E
}

@test "a file that is cut off anywhere" {
  onnx_model whole.onnx <<<'g (float[2] x) => (y) <float[2] w = {1, 2}> { y = Add(x, w) }'
  for ((size = $(wc -c <whole.onnx) - 1; size >= 0; --size)); do
    head -c "$size" whole.onnx >m.onnx
    refused 'this is not an ONNX model, or it is cut off or damaged'
  done
}

@test "a cycle, a function that calls itself, and a loop with no end" {
  all_refused <<'E'
(float[2] x) => (y) { a = Add(x, y)  y = Neg(a) }|node 1 (Add): its inputs come from a cycle of nodes
(float[2] x) => (y) { y = my.F(x) } <domain: "my"> F (x) => (y) { y = my.F(x) }|does one call itself?
(float[2] x) => (y) { y = Loop <body = b (i, go, v) => (go, v) {}> ("", "", x) }|past the limit
E
}

@test "a model that contradicts itself" {
  all_refused <<'E'
(float[2] x) => (float[3] y) { y = Neg(x) }|output "y": it is f32[2], but axis 0 is declared as 3
(float[2] x) => (int64[2] y) { y = Neg(x) }|it is f32[2], but is declared int64
(float[2] x) => (y) { y = Neg(x)  y = Abs(x) }|node 2 (Abs): "y" is defined twice
(float[2] x, float[3] x) => (y) { y = Neg(x) }|"x" is defined twice
(float[2] x) => (y) { y = Neg(z) }|node 1 (Neg): nothing defines "z"
(float[2] x, float[3] z) => (y) { y = Add(x, z) }|do not broadcast
(float[2] x) => (y) <int64 i = {2}> { y = Gather(x, i) }|the index 2 is outside axis 0
(float[2] x) => (y) <float[2] w = {1}> { y = Add(x, w) }|takes 2 numbers, but the file has 1
(int64[2] x) => (y) <int64 w = {4294967296}> { y = Add(x, w) }|4294967296 does not fit
E
}

@test "a claim to a huge tensor costs nothing" {
  all_refused <<'E'
() => (w) <float[2000000000] w = {1}> {}|but the file has 1
() => (w) <float[4294967296, 4294967296] w = {1}> {}|not within the limit
(float[99999, 99999] x) => (x) {}|more elements than the limit
() => (y) <int64[2] s = {99999, 99999}> { y = ConstantOfShape(s) }|more elements than the limit
(float[2] x) => (y) <int64[1] n = {2000000000}> { s = ConstantOfShape <value = int64[1] {1}> (n)  y = Reshape(x, s) }|elements to work out
E
}

@test "a fault that is found late leaves no weights behind" {
  onnx_model m.onnx 'model.graph.initializer.append(onnx.numpy_helper.from_array(numpy.arange(99), "w"))' <<'E'
g (int64[99] x) => (y) <int64 big = {4294967296}> { a = Add(x, w)  y = Add(a, big) }
E
  refused 'does not fit'
}

# external LOCATION [OFFSET]: a graph that has four floats there.
external() { echo "() => (w) <float[4] w = [\"location\": \"$1\", \"offset\": \"${2-0}\"]> {}"; }

@test "external data is read from the model's folder, and from nowhere else" {
  mkdir -p model/sub
  printf '\0\0\200\77%.0s' 1 2 3 4 | tee secret >model/sub/data
  ln -s ../secret model/link
  ln -s .. model/up
  onnx_model model/m.onnx <<<"g $(external sub/data)"
  mlc.sh run model/m.onnx --print | grep -F '[1.0 1.0 1.0 1.0]'
  refused 'on stdin cannot have external data' - <model/m.onnx
  run -64 uir-import model/m.onnx -o model/sub/data
  all_refused <<E
$(external ../secret)|is not within the model's folder
$(external sub/../../secret)|is not within the model's folder
$(external "$PWD/secret")|is not within the model's folder
$(external link)|leads out of the model's folder
$(external up/secret)|leads out of the model's folder
$(external sub)|is not a regular file
$(external missing)|cannot be read
$(external sub/data 1)|which has 16 in all
E
}

@test "a model that is a link may have its data beside its target, as in Hugging Face's cache" {
  mkdir -p model blobs/private
  head -c 16 /dev/zero | tee blobs/2 >blobs/private/key
  onnx_model blobs/1 <<<"g $(external data)"
  ln -s ../blobs/1 model/m.onnx
  ln -s ../blobs/2 model/data
  uir-import model/m.onnx
  ln -sf ../blobs/private/key model/data
  refused "leads out of the model's folder" model/m.onnx
}
