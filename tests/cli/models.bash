# For the tests that build a model's C into a program, and compare its bits with the interpreter's.

STRICT=(-std=c11 -O2 -Wall -Wextra -pedantic -Werror)

# random_file DTYPE COUNT FILE: the file's name is the seed.
random_file() {
  python3 -ISc '
import random, struct, sys
dtype, count, path = sys.argv[1:]
random.seed(path)
code, draw = {"f32": ("f", lambda: random.uniform(-1, 1)), "bool": ("?", lambda: random.random() < 0.5),
              "i32": ("i", lambda: random.randint(-99, 99))}[dtype]
open(path, "wb").write(struct.pack(f"<{count}{code}", *(draw() for _ in range(int(count)))))' "$@"
}

# constant NAME DTYPE COUNT SLOT: prints a buffer of random constants, and its load as %NAME.
constant() {
  random_file "$2" "$3" "$1.data"
  printf '%s\n' '# buffer: constant' \
    "%$1_buffer = buffer $3 dtype=$2 slot=$4 url=$1.data sha256=$(sha256sum <"$1.data" | cut -c-64)" \
    "%$1 = load %$1_buffer"
}

# interpret FILE.uir: gives every parameter random contents, outputs too, and lists those files in
# STARTS. The parameters' final contents go to expected.bin, one after another.
interpret() {
  local slot dtype count options=() ends=()
  STARTS=()
  while read -r slot dtype count; do
    random_file "$dtype" "$count" "start$slot.bin"
    STARTS+=("start$slot.bin") ends+=("end$slot.bin")
    options+=(--load "$slot=start$slot.bin" --save "$slot=end$slot.bin")
  done < <(sed -nE '/^# buffer: constant/{n;d}; s/.*= buffer ([0-9]+) .*dtype=(\w+) slot=([0-9]+).*/\3 \2 \1/p' "$1" | sort -n)
  uir-run -w "$1" "${options[@]}"
  cat "${ends[@]}" >expected.bin
}

# render_net FILE [OPTION...]
render_net() { mlc.sh render --name=net --header=net.h -o net.c "$@"; }

# build_net COMPILER [FLAG...]: makes ./program of net.c and call_model.c.
build_net() {
  local i arguments=() apart=()
  for i in "${!STARTS[@]}"; do arguments+=("buffers[$i]"); done
  if grep -q net_weights_match net.h; then apart=(-DWEIGHTS='"net.weights"'); fi
  "$1" "${STRICT[@]}" -I. "${apart[@]}" -DARGUMENTS="$(IFS=, && echo "${arguments[*]}")" "${@:2}" \
    net.c "$BATS_TEST_DIRNAME/call_model.c" -o program
}

# expect_bits COMPILER [FLAG...]: net.c gives what `interpret` found.
expect_bits() {
  build_net "$@"
  ./program "${STARTS[@]}" >found.bin
  cmp expected.bin found.bin || { echo "with $*" && return 1; }
}

# Makes m.uir of a small convolutional network in which no size is a multiple of a vector.
conv_net() {
  onnx_model m.onnx '
random = numpy.random.default_rng(1)
for name, shape in dict(w1=(19, 3, 3, 3), b1=(19,), w2=(19, 1, 3, 3), w3=(9, 19, 1, 1), w4=(5, 28), b4=(5,)).items():
    model.graph.initializer.append(onnx.numpy_helper.from_array(random.uniform(-1, 1, shape).astype("f"), name))
for node in model.graph.node:
    node.name = node.output[0]' <<'END'
g (float[1, 3, 13, 11] image) => (both, scores) <int64[8] pads = {0, 0, 1, 2, 0, 0, 2, 0}, float fill = {0.5}> {
  padded = Pad(image, pads, fill)
  stem = Conv(padded, w1, b1)
  active = Relu(stem)
  depthwise = Conv <group = 19, pads = [1, 1, 1, 1], strides = [2, 2]> (active, w2)
  pooled = MaxPool <kernel_shape = [3, 3], pads = [1, 1, 1, 1], strides = [2, 2]> (active)
  mixed = Conv(depthwise, w3)
  both = Concat <axis = 1> (pooled, mixed)
  mean = GlobalAveragePool(both)
  flat = Flatten(mean)
  dense = Gemm <transB = 1, alpha = 0.03> (flat, w4, b4)
  scores = Softmax(dense) }
END
  uir-import m.onnx -o m.uir
}
