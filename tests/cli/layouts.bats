#!/usr/bin/env bats
# How a network's tensors are laid out: pads and concatenations box by box, maps channels-last,
# bools in vectors, and windows. None of that may change a bit.
# shellcheck disable=SC2154,SC2034  # Bats sets output, and models.bash reads STARTS.
load common
load models

@test "a ragged convolutional network gives the interpreter's bits on every target" {
  conv_net
  interpret m.uir
  for pair in generic:gcc sse2:clang avx2:gcc avx512:clang; do
    render_net m.uir --target="${pair%:*}" --min-work=0 --weights=net.weights
    expect_bits "${pair#*:}"
  done
  uir-run m.uir --native --threads --min-work=0 --load image=start0.bin --save both=both.bin
  cmp end1.bin both.bin
}

@test "it runs on a Cortex-M4, with its weights in flash" {
  conv_net
  interpret m.uir
  render_net m.uir --target=generic
  local firmware=(clang --target=thumbv7em-none-eabihf -mcpu=cortex-m4 -ffreestanding -nostdlibinc
    "${STRICT[@]}" -Os -I. -c)
  "${firmware[@]}" net.c
  "${firmware[@]}" "$BATS_TEST_DIRNAME/cortex_m.c" -DINPUTS=$(($(stat -c %s start0.bin) / 4)) \
    -DFIRST_OUTPUTS=$(($(stat -c %s end1.bin) / 4)) -DSECOND_OUTPUTS=$(($(stat -c %s end2.bin) / 4))
  ld.lld -T "$BATS_TEST_DIRNAME/cortex_m.ld" cortex_m.o net.o -o firmware
  objdump --syms firmware | grep -E '\s\.rodata\s.*\suir_embedded$'
  timeout 60 qemu-system-arm -machine mps2-an386 -nodefaults -display none -semihosting -kernel firmware
  cat end1.bin end2.bin | cmp - found.bin
}

@test "pads and concatenations need no test at each element" {
  onnx_model m.onnx <<'END'
g (float[3, 5] a, float[6, 2] b) => (y) <int64[4] pads = {1, 2, 2, 0}, float fill = {-0.0}> {
  padded = Pad(a, pads, fill)
  negative = Neg(b)
  y = Concat <axis = 1> (negative, padded, b) }
END
  uir-import m.onnx -o m.uir
  run -0 mlc.sh render m.uir -O0 --outline
  run -1 grep -E 'where|max|\?' <<<"$output"
  interpret m.uir
  render_net m.uir --min-work=0
  expect_bits gcc
}

@test "a concatenation in place reads what was there before" {
  onnx_model m.onnx <<'END'
g (float[4, 37] state) => (next) <int64[2] sizes = {5, 32}> {
  left, right = Split <axis = 1> (state, sizes)
  next = Concat <axis = 1> (right, left) }
END
  uir-import m.onnx --in-place next=state -o m.uir
  interpret m.uir
  render_net m.uir --min-work=0
  expect_bits gcc
}

@test "a map between two convolutions has its channels last, and the output does not" {
  onnx_model m.onnx '
weights = numpy.random.default_rng(1).uniform(-1, 1, (17, 17, 1, 1)).astype("f")
model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))' <<'END'
g (float[1, 17, 3, 7] x) => (y) { first = Conv(x, w)  between = Relu(first)  y = Conv(between, w) }
END
  uir-import m.onnx -o m.uir
  run -0 mlc.sh render m.uir -O0 --outline
  # The channel has a stride of 21 in the model, and a pixel has one of 17 in the temporary.
  grep -E '^ *between\w*\[[^]]*17\*' <<<"$output"
  grep -E '^ *y\[[^]]*21\*' <<<"$output"
  interpret m.uir
  render_net m.uir
  expect_bits clang
}

@test "bools are read and written in vector code, in which any byte but 0 is true" {
  { constant mask bool 1003 3 && cat; } >f.uir <<'END'
%x = buffer 1003 dtype=f32 slot=0
%flags = buffer 1003 dtype=bool slot=1
%y = buffer 1003 dtype=f32 slot=2
%xs = load %x
%ys = load %y
%old = load %flags
%below = cmplt %xs %ys
%either = xor %below %old
%new = xor %either %mask
%put_flags = store %flags %new
%flags1 = after %flags %put_flags
%now = load %flags1
%chosen = where %now %xs %ys
%put = store %y %chosen
%y1 = after %y %put
END
  interpret f.uir
  tr '\1' '\202' <start1.bin >odd.bin
  STARTS[1]=odd.bin
  for target in sse2 avx2 avx512; do
    run -0 render_net f.uir --target=$target --min-work=0 --explain
    [[ $output =~ %put_flags[^$'\n']*' is vector code' ]]
    expect_bits gcc
    expect_bits clang
  done
}

@test "windows that are made of an expand and a reshape need no division" {
  cat >f.uir <<'END'
%x = buffer 58 dtype=f32 slot=0
%y = buffer 56 dtype=f32 slot=1
%xs = load %x
%row = reshape %xs shape=[1 58]
%rows = expand %row shape=[4 58]
%flat = reshape %rows shape=[232]
%cut = shrink %flat 0 shape=[177]
%skewed = reshape %cut shape=[3 59]
%windows = shrink %skewed 0 0 shape=[3 56]
%sums = reduce %windows op=add
%put = store %y %sums
%done = after %y %put
END
  uir-rangeify f.uir -o loops.uir
  run -1 grep -E '= (div|mod) ' loops.uir
  interpret f.uir
  render_net f.uir --min-work=0
  expect_bits gcc
}

@test "the gates of a recurrent layer are vector code, though one step of them is light" {
  onnx_model m.onnx <<<'g (float[40, 1, 3] x, float[1, 256, 3] w, float[1, 256, 64] r) => (y) {
    y = LSTM <hidden_size = 64> (x, w, r) }'
  run -0 mlc.sh render m.onnx --target=avx2
  contains "$output" 'uir_each_exp2('
}
