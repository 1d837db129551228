#!/usr/bin/env bats
# Buffers that are marked constant: the work on them, and the weights in the C or in a file.
# shellcheck disable=SC2154  # Bats sets output.
load common
load models

# Makes f.uir: two layers that share %w, transposed and scaled in one of them. There are constants
# of every dtype, in slots before, between and after the parameters'.
layers() {
  { constant w f32 703 0 && constant mask bool 37 2 && constant shift i32 37 9 && cat; } >f.uir <<'END'
# buffer: input "x" [7 19]
%x = buffer 133 dtype=f32 slot=1
# buffer: output "y" [7 19]
%y = buffer 133 dtype=f32 slot=5
%xs = load %x
%rows = reshape %xs shape=[7 19]
%matrix = reshape %w shape=[37 19]
%turned = permute %matrix order=[1 0]
%factor = expand 0.375 shape=[19 37]
%scaled = mul %turned %factor
%hidden = matmul %rows %scaled
%bias = cast %shift dtype=f32
%bias_row = reshape %bias shape=[1 37]
%biases = expand %bias_row shape=[7 37]
%mask_row = reshape %mask shape=[1 37]
%masks = expand %mask_row shape=[7 37]
%masked = where %masks %hidden %biases
%back = matmul %masked %matrix
%flat = reshape %back shape=[133]
%put = store %y %flat
%done = after %y %put
END
}

# expect_bits_both_ways [OPTION...]: of f.uir, with the weights embedded and apart.
expect_bits_both_ways() {
  interpret f.uir
  render_net f.uir "$@"
  expect_bits gcc
  render_net f.uir "$@" --weights=net.weights
  expect_bits clang
}

@test "embedded and apart, the weights give the interpreter's bits on every target" {
  layers
  interpret f.uir
  for target in generic sse2 avx2 avx512; do
    for where in -w --weights=net.weights; do
      render_net f.uir --target=$target "$where"
      expect_bits gcc
      expect_bits clang
    done
  done
}

@test "so they do in the 10-411 dialect, with -O0, and in a native run" {
  cat >f.uir <<'END'
%x = buffer 3 dtype=i32 slot=0
# buffer: constant
%c = buffer 3 [-7 7 -8] dtype=i32 slot=1
%cs = load %c
%twos = expand 2 [3]
%halves = div %cs %twos
%xs = load %x
%sum = add %xs %halves
%put = store %x %sum
%done = after %x %put
END
  uir-check --dialect=10-411 f.uir -o f.uir
  expect_bits_both_ways
  layers
  expect_bits_both_ways -O0
  for level in -O0 -w; do
    mlc.sh run -w f.uir --native $level --load x=start1.bin --save y=native.bin
    cmp end5.bin native.bin
  done
}

@test "a transpose and a scale of constants are not in the C" {
  layers
  for level in -O0 -w; do
    render_net f.uir $level --weights=net.weights
    lacks "$(cat net.c)" 0.375
    lacks "$(grep -v '^#' net.c)" '(float)'
  done
  run -0 render_net f.uir --explain
  [[ $output =~ %scaled[^$'\n']*' is done at compile time' ]]
  sed '/buffer: constant/d' f.uir >unmarked.uir
  run -0 mlc.sh render unmarked.uir
  contains "$output" 0.375
  lacks "$output" uir_constants
}

@test "the file is a label, and then each constant at a multiple of 64 bytes" {
  cat >f.uir <<'END'
%y = buffer 4 dtype=i32 slot=0
# buffer: constant
%c = buffer 4 dtype=i32 slot=1 data=[1 2 3 4]
# buffer: constant
%unused = buffer 99 dtype=i32 slot=2
%cs = load %c
%square = reshape %cs shape=[2 2]
%turned = permute %square order=[1 0]
%flat = reshape %turned shape=[4]
%squares = mul %flat %flat
%ys = load %y
%sum = add %ys %squares
%put = store %y %sum
%done = after %y %put
END
  render_net -w f.uir --weights=net.weights
  [[ $(head -c 64 net.weights) =~ ^uir\ weights\ 1\ [0-9a-f]{50}$ ]]
  [[ $(od -v -An -td4 -j64 net.weights | xargs) == '1 9 4 16 0 0 0 0 0 0 0 0 0 0 0 0' ]]
}

@test "outputs that are purely constant keep every bit, in every dtype" {
  { constant flags bool 67 3 && cat; } >f.uir <<'END'
%f = buffer 6 dtype=f32 slot=0
%i = buffer 3 dtype=i32 slot=1
%b = buffer 67 dtype=bool slot=2
# buffer: constant
%reals = buffer 6 dtype=f32 slot=4 data=[-0.0 inf -inf 1e-45 3.4028235e38 nan]
# buffer: constant
%integers = buffer 3 dtype=i32 slot=5 data=[-2147483648 55296 -1]
%fs = load %reals
%put_f = store %f %fs
%f1 = after %f %put_f
%is = load %integers
%put_i = store %i %is
%i1 = after %i %put_i
%trues = expand true shape=[67]
%opposite = xor %flags %trues
%put_b = store %b %opposite
%b1 = after %b %put_b
END
  expect_bits_both_ways
}

@test "a loop over constants runs at compile time, and a table is read at run time" {
  { constant steps i32 50 2 && cat; } >f.uir <<'END'
%keys = buffer 9 dtype=i32 slot=0
%sums = alloc 51 dtype=i32
%i = range 50
%step_cell = shrink %steps_buffer %i shape=[]
%step = load %step_cell
%scaled = mul %step 12345
%old_cell = shrink %sums %i shape=[]
%old = load %old_cell
%new = add %old %scaled
%next = add %i 1
%new_cell = shrink %sums %next shape=[]
%keep = store %new_cell %new
%all = end %keep %i
%table = after %sums %all
%k = range 9
%key_cell = shrink %keys %k shape=[]
%key = load %key_cell
%positive = max %key 0
%at = mod %positive 51
%entry_cell = shrink %table %at shape=[]
%entry = load %entry_cell
%put = store %key_cell %entry
%each = end %put %k
%done = after %keys %each
END
  expect_bits_both_ways -w
  lacks "$(cat net.c)" 12345
}

@test "an alloc that is filled from constants and then updated is not among the weights" {
  { constant c f32 40 1 && cat; } >f.uir <<'END'
%x = buffer 40 dtype=f32 slot=0
%t = alloc 40 dtype=f32
%fill = store %t %c
%t1 = after %t %fill
%old = load %t1
%xs = load %x
%sum = add %old %xs
%update = store %t1 %sum
%t2 = after %t1 %update
%new = load %t2
%product = mul %new %old
%put = store %x %product
%done = after %x %put
END
  expect_bits_both_ways
}

@test "a program with no constants has a weights file that is only a label" {
  grep -v '= assert' "$ROOT/examples/softmax.uir" >f.uir
  expect_bits_both_ways
  [[ $(stat -c %s net.weights) == 64 ]]
}

@test "a cut or longer file does not match, nor does that of other C" {
  layers
  interpret f.uir
  render_net f.uir --target=avx2 --weights=net.weights
  expect_bits gcc -O0
  cp net.weights good.weights
  for size in -1 -64 +1 63 0; do
    cp good.weights net.weights
    truncate -s "$size" net.weights
    run -3 ./program "${STARTS[@]}"
  done
  # This one has the same size, so only its label tells.
  sed 's/where %masks %hidden %biases/where %masks %biases %hidden/' f.uir >other.uir
  render_net other.uir --target=avx2 --weights=net.weights
  [[ $(stat -c %s net.weights) == $(stat -c %s good.weights) ]]
  run -3 ./program "${STARTS[@]}"
}

@test "new values for the same network give the same C, and a file that matches it" {
  layers
  render_net f.uir --weights=net.weights
  cp net.c old.c && cp net.weights old.weights
  sed -i 's/0.375/0.625/' f.uir
  render_net f.uir --weights=net.weights
  cmp old.c net.c
  cmp -n 64 old.weights net.weights
  run -1 cmp old.weights net.weights
}

@test "--weights may not be an input or another output" {
  layers
  ln -s f.uir link
  before=$(sha256sum f.uir w.data)
  for path in f.uir link w.data net.c ./net.h; do
    run -64 render_net f.uir --weights=$path
    [[ $(sha256sum f.uir w.data) == "$before" && ! -e net.c && ! -e net.h ]]
  done
}

@test "an error leaves the C, the header and the weights as they were" {
  layers
  echo old | tee net.c net.h net.weights
  listing=$(ls -A)
  run -2 render_net f.uir --weights=missing/net.weights
  run -2 render_net f.uir --weights=/dev/full
  run -2 mlc.sh render f.uir --header=net.h --weights=net.weights -o /dev/full
  printf 1234 | dd of=w.data conv=notrunc status=none
  run -2 render_net f.uir --weights=net.weights
  contains "$output" w.data
  [[ $(cat net.c net.h net.weights | xargs) == 'old old old' && $(ls -A) == "$listing" ]]
}

@test "weights too large for the C are refused, with the cure" {
  # The refusal comes before the data is read, so the digest does not matter.
  truncate -s 540000000 zeros.data
  cat >f.uir <<END
%y = buffer 135000000 dtype=f32 slot=0
# buffer: constant
%zeros = buffer 135000000 dtype=f32 slot=1 url=zeros.data sha256=$(printf %064d 0)
%all = load %zeros
%put = store %y %all
%done = after %y %put
END
  run -2 render_net f.uir
  contains "$output" 'the limit is 536870912: give them a file with --weights'
}

@test "a runtime error in the work on constants is refused" {
  cat >f.uir <<'END'
%y = buffer 3 dtype=i32 slot=0
# buffer: constant
%c = buffer 3 dtype=i32 slot=1 data=[1 0 2]
%cs = load %c
%sixes = expand 6 shape=[3]
%quotients = div %sixes %cs
%ys = load %y
%sum = add %ys %quotients
%put = store %y %sum
%done = after %y %put
END
  run -2 render_net f.uir --weights=net.weights
  contains "$output" 'f.uir:6: this has a runtime error on the constants'
  [[ ! -e net.c && ! -e net.weights ]]
}

@test "a constant cannot be loaded or saved" {
  layers
  for option in --load=0=w.data --save=0=saved.bin; do
    run -64 mlc.sh run f.uir "$option"
    contains "$output" 'the buffer in slot 0 is a constant'
  done
}

@test "a render opens each file of constants once" {
  layers
  ASAN_OPTIONS=detect_leaks=0 strace -ff -e trace=open,openat -o trace \
    mlc.sh render f.uir --weights=net.weights -o net.c
  for file in w mask shift; do
    [[ $(cat trace.* | grep -c "[\"/]$file.data\"") == 1 ]]
  done
}

@test "each stage of --dump keeps its constants, and renders by itself" {
  layers
  interpret f.uir
  render_net f.uir --dump=stages --weights=net.weights
  cmp net.c stages/7-emit-c.c
  expect_bits gcc -O0
  rm ./*.data
  for stage in stages/*.uir; do
    [[ $(grep -c '^# buffer: constant' "$stage") == 3 ]]
    uir-emit-c "$stage" --name=net --header=net.h -o net.c
    expect_bits gcc -O0
  done
}

@test "the header has the model's names and shapes, and inputs are const" {
  layers
  render_net f.uir --weights=net.weights
  run -0 grep -E '^(void net\(|//  )' net.h
  expect_stdout <<'END'
//   x: input "x", f32[7 19]
//   y: output "y", f32[7 19]
void net(const void *weights, const float *x, float *y);
END
}

@test "the header and the C build, as C and as C++, whatever the model's names" {
  onnx_model m.onnx '
names = """class new weights uir_weights uir_memory uir_embedded net net_weights_match restrict bool NULL
  errno stdin EOF assert linux size_t int32_t INT32_MAX __cplusplus _Bool 0 a.b a/b a_b */ é
  a\\ ??/ memcpy NAN f32x16 M_PI""".split()
model.graph.input.extend(onnx.helper.make_tensor_value_info(name, 1, [2]) for name in names)
model.graph.node[0].input.extend(names)' <<'END'
g (float[2] x) => (float[2] this) <float[2] w = {1, 2}> { this = Sum(x, w) }
END
  printf '#include <%s.h>\n' assert errno math stdio stdlib string >user.c
  echo '#include "net.h"' >>user.c
  for where in -w --weights=net.weights; do
    render_net m.onnx "$where"
    for compiler in gcc clang; do
      $compiler -Wall -Wextra -Werror -fsyntax-only -include net.h net.c user.c
      $compiler -Wall -Wextra -Werror -fsyntax-only -x c++ user.c
    done
  done
}
