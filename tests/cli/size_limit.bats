#!/usr/bin/env bats
# The size of the C, as it comes out of the real pipe.
# shellcheck disable=SC2154  # Bats sets stderr.
load common

network() { awk -v seed="$1" -f "$BATS_TEST_DIRNAME/network.awk"; }
bytes() { mlc.sh render -w "$@" | wc -c; }

# layers ROWS WIDTH...: dense layers, each from one width to the next.
layers() {
  local rows=$1 width=$2 n=0 next
  printf '%%X = buffer %d dtype=f32 slot=0\n%%x = load %%X\n' $((rows * width))
  echo "%h0 = reshape %x shape=[$rows $width]"
  for next in "${@:3}"; do
    n=$((n + 1))
    echo "%W$n = buffer $((width * next)) dtype=f32 slot=$n"
    printf '%s\n' "%l$n = load %W$n" "%w$n = reshape %l$n shape=[$width $next]" \
      "%z$n = matmul %h$((n - 1)) %w$n" "%h$n = relu %z$n"
    width=$next
  done
  printf '%s\n' "%Y = buffer $((rows * width)) dtype=f32 slot=$((n + 1))" \
    "%y = reshape %h$n shape=[$((rows * width))]" '%put = store %Y %y' '%done = after %Y %put'
}

@test "random networks keep to a given limit, to the byte" {
  local targets=(avx512 avx2 sse2 neon generic) seed limit size flags cut=0
  local extras=(-w --threads --fast-math -g --name=a_rather_long_name '--threads --openmp' --header=net.h)
  mkdir -p a/folder/with/a/long/name
  local file=a/folder/with/a/long/name/net.uir
  for ((seed = 0; seed < ${UIR_NETWORKS:-21}; ++seed)); do
    network "$seed" >"$file"
    read -ra flags <<<"--target=${targets[seed % 5]} ${extras[seed % 7]}"
    # Just under what the compiler would like, where measuring other text would show.
    size=$(bytes "$file" "${flags[@]}" --max-bytes=0)
    limit=$((seed % 2 ? size - 1 : size * (50 + seed % 50) / 100))
    size=$(bytes "$file" "${flags[@]}" --max-bytes=$limit)
    if ((size <= limit)); then ((++cut)) && continue; fi
    echo "seed $seed, ${flags[*]}: $size bytes for a limit of $limit"
    (($(bytes "$file" "${flags[@]}" --min-work=999999999999) > limit))
  done
  echo "# $cut networks were cut to their limit" >&3
  ((cut * 2 > seed))
}

@test "a program as small as a grader's test keeps to 20,000 bytes, or to its own line" {
  layers 21 45 77 51 83 59 71 47 >net.uir
  (($(bytes net.uir --target=avx512 --max-bytes=0) > 20000))
  (($(bytes net.uir --target=avx512) <= 20000))
  mlc.sh render net.uir --target=avx512 --save-schedule=saved -o cut.c
  mlc.sh render net.uir --target=avx512 --schedule=saved | cmp - cut.c
  { echo '# max_bytes: 9000' && cat net.uir; } >test.uir
  run -0 --separate-stderr mlc.sh render test.uir --target=avx512
  ((${#output} < 9000))
  contains "$stderr" 'note: to keep the C within 9000 bytes'
}

@test "a program that runs for long has no limit unless it is given one" {
  layers 250 310 330 370 390 410 430 450 >net.uir
  mlc.sh render net.uir --target=avx512 -o default.c
  (($(wc -c <default.c) > 20000))
  mlc.sh render net.uir --target=avx512 --max-bytes=0 | cmp - default.c
  (($(bytes net.uir --target=avx512 --max-bytes=20000) <= 20000))
}

@test "the target travels down the pipe" {
  for target in avx2 avx512; do
    uir-tile --target=$target "$ROOT/examples/matmul.uir" >tiled.uir
    uir-emit-c --target=$target tiled.uir >told.c
    uir-emit-c tiled.uir | cmp - told.c
    contains "$(<told.c)" "target(\"$target"
  done
}

@test "tiling gives a huge product only a few megabytes of scratch" {
  layers 4096 4096 128256 >huge.uir
  mlc.sh render huge.uir --target=avx2 --name=net -o net.c
  printf '#include "net.c"\nint main(void) { return net_scratch_bytes() == 0 || net_scratch_bytes() > 32 << 20; }\n' >main.c
  cc -O0 main.c -o main && ./main
}

@test "a limit that is not a number is refused" {
  run -64 --separate-stderr mlc.sh render "$ROOT/examples/dot.uir" --max-bytes=20k
  contains "$stderr" "--max-bytes needs a whole number, 0 or more, not '20k'"
}
