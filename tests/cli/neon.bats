#!/usr/bin/env bats
# The C for NEON: its bits under emulation, and what Clang makes of its register tiles.
# shellcheck disable=SC2154  # models.bash sets STARTS.

load common
load models

ARM=(clang --target=aarch64-linux-gnu -ffreestanding -nostdlibinc -I.)

# expect_bits_on_arm FILE
expect_bits_on_arm() {
  local start at=0 places=()
  interpret "$1"
  render_net "$1" --target=neon --min-work=0 --max-bytes=0
  grep -q f32x4 net.c
  for start in "${STARTS[@]}"; do
    places+=("(void *)(memory + $at)") && at=$((at + $(stat -c %s "$start")))
  done
  "${ARM[@]}" "${STRICT[@]}" -DARGUMENTS="$(IFS=, && echo "${places[*]}")" -nostdlib -static -fuse-ld=lld \
    net.c "$BATS_TEST_DIRNAME/aarch64.c" -o program
  cat "${STARTS[@]}" >starts.bin
  qemu-aarch64 program <starts.bin | cmp - expected.bin
}

@test "a network, a matmul and a softmax keep their bits" {
  conv_net
  onnx_model softmax.onnx <<<'g (float[19, 37] x) => (y) { s = Sin(x)  y = Softmax(s) }'
  uir-import softmax.onnx -o softmax.uir
  for program in m.uir "$ROOT/examples/matmul.uir" softmax.uir; do expect_bits_on_arm "$program"; done
}

@test "the loop of a register tile does not touch the stack" {
  { constant b f32 32768 1 && grep -v %B "$ROOT/examples/matmul.uir"; } >layer.uir
  for program in "$ROOT/examples/matmul.uir" layer.uir; do
    for flag in -w --fast-math; do
      mlc.sh render "$program" --target=neon "$flag" --max-bytes=0 | "${ARM[@]}" -O2 -S -x c - -o tile.s
      # For each block that branches to itself: its vector multiplies, and its uses of the stack.
      awk '/^\.LBB/ { label = $1; sub(":", "", label); multiplies = spills = 0 }
           /fm(ul|la)\tv|fmla v/ { ++multiplies }  /\[(sp|x29)/ { ++spills }
           $1 ~ /^(b\.|cbn?z)/ && $NF == label && multiplies >= 16 { print multiplies, spills }' tile.s >loops
      [[ -s loops ]]
      run -1 grep -v ' 0$' loops
    done
  done
}
