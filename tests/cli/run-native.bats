# uir-run --native must give what the interpreter gives.
# shellcheck disable=SC2154  # Bats sets stderr.
load common

# same_as_interpreted FILE [OPTION...]
same_as_interpreted() {
  local expected expected_status=0
  expected=$(uir-run -w --print --max-elements=0 --steps=2 "$@" 2>&1) || expected_status=$?
  run "-$expected_status" uir-run -w --print --max-elements=0 --steps=2 --native "$@"
  expect_stdout "$expected"
}

# A $CC that notes each time that it is run.
counting_compiler() {
  printf '%s\n' '#!/bin/sh' 'echo >>compiles' 'exec clang "$@"' >counting-cc
  chmod +x counting-cc
  export CC="$PWD/counting-cc -w"
}

dividing() {
  printf '%s\n' '%m = buffer 2 dtype=i32 slot=0 data=[6 0]' '%v = load %m' \
    '%six = expand 6 shape=[2]' '%q = div %six %v' '%write = store %m %q' '%done = after %m %write' >f.uir
}

@test "the buffers have the interpreter's bits under every exact option" {
  same_as_interpreted "$ROOT/examples/descent.uir"
  same_as_interpreted "$ROOT/examples/prefix_sum.uir" -O0
  same_as_interpreted "$ROOT/examples/softmax.uir" --min-work=0 --target=generic
  same_as_interpreted "$ROOT/examples/blur.uir" --min-work=0 --threads
}

@test "bool buffers go in and out" {
  printf '%s\n' '%m = buffer 3 dtype=bool slot=0 data=[true false false]' '%v = load %m' \
    '%mask = stack true true false' '%x = xor %v %mask' '%write = store %m %x' \
    '%done = after %m %write' >f.uir
  run -0 uir-run --native --print f.uir
  expect_stdout '%m: bool[3] = [false true false]'
}

@test "a thread loop runs on the pool" {
  printf '%s\n' '%m = buffer 100 dtype=i32 slot=0' '%i = range 100 axis=thread' \
    '%cell = shrink %m %i shape=[]' '%old = load %cell' '%new = add %old %i' \
    '%write = store %cell %new' '%loop = end %write %i' '%done = after %m %loop' >f.uir
  same_as_interpreted f.uir
}

@test "asserts are compiled, and a failure is explained as the interpreter explains it" {
  counting_compiler
  uir-run --native "$ROOT/examples/dot.uir"
  [[ -e compiles ]]
  sed 's/70\.0/70.5/' "$ROOT/examples/dot.uir" >f.uir
  same_as_interpreted f.uir
  contains "$output" 'assert failed: %ok'
}

@test "an assert that may meet a runtime error is compiled too, and still meets it" {
  counting_compiler
  dividing
  printf '%s\n' '%first = index %q 0' '%ok = assert %first 1' >>f.uir
  run -2 uir-run --native f.uir
  contains "$output" 'division by zero'
  [[ -e compiles ]]
  printf '%s\n' '%v = expand 1 shape=[2]' '%bad = div 1 0' '%same = call %v %bad' '%ok = assert %same %v' >f.uir
  run -2 uir-run --native f.uir
}

@test "each kind of runtime error is the interpreter's, even where a pass would drop it" {
  for ops in '%r = mod %six %v' '%r = shl %six %wide' '%r = cast %huge dtype=i32' \
    '%n = index %v 0\n%e = index %v %n\n%r = stack %e %e' '%p = param 0 dtype=i32\n%r = stack %p %p' \
    '%q = div %six %v\n%zeros = expand 0 shape=[2]\n%r = mul %q %zeros' \
    '%q = div %six %v\n%e = index %q 0\n%r = stack %e %e'; do
    printf '%b\n' '%m = buffer 2 dtype=i32 slot=0 data=[6 0]' '%v = load %m' '%six = expand 6 shape=[2]' \
      '%wide = mul %v %six' '%real = cast %v dtype=f32' '%huge = recip %real' "$ops" \
      '%write = store %m %r' '%done = after %m %write' >f.uir
    same_as_interpreted f.uir --min-work=0
    ((status == 2))
  done
}

@test "an error is found on the step that has it, and nothing is saved" {
  printf '%s\n' '%m = buffer 1 dtype=i32 slot=0' '%at = shrink %m 0 shape=[]' '%n = load %at' \
    '%next_of = stack 1 2 3 7' '%next = index %next_of %n' '%write = store %at %next' \
    '%done = after %m %write' >f.uir
  same_as_interpreted f.uir --steps=4
  expect_stdout '%m: i32[1] = [7]'
  for steps in 5 6 1000; do
    same_as_interpreted f.uir --steps=$steps --save 0=m.raw
    [[ $status == 2 && ! -e m.raw ]]
  done
}

@test "an error on one trip of a thread loop is found" {
  printf '%s\n' '%m = buffer 100 dtype=i32 slot=0' '%i = range 100 axis=thread' \
    '%cell = shrink %m %i shape=[]' '%old = load %cell' '%gap = add %old -58' '%q = div 0 %gap' \
    '%new = add %i %q' '%write = store %cell %new' '%loop = end %write %i' '%done = after %m %loop' >f.uir
  same_as_interpreted f.uir
  contains "$output" 'on the trip with %i = 58'
}

@test "a kernel is compiled once, and again when it changes or its cache entry is damaged" {
  counting_compiler
  export XDG_CACHE_HOME="$PWD/a cache"
  grep -v assert "$ROOT/examples/dot.uir" >f.uir
  compiles_after_a_run() { uir-run --native --print f.uir | grep -qF "[$1]" && wc -l <compiles; }
  [[ $(compiles_after_a_run 70.0) == 1 && $(compiles_after_a_run 70.0) == 1 ]]
  entry=$(echo "$XDG_CACHE_HOME"/uir/kernels/*.so)
  sed 's/op=add/op=max/' -i.first f.uir
  [[ $(compiles_after_a_run 32.0) == 2 ]]
  mv f.uir.first f.uir
  cut_to() { truncate --size="$1" "$entry"; }
  overwrite() { head -c 256 /dev/zero | dd of="$entry" bs=256 seek=16 conv=notrunc status=none; }
  swap() { find "$XDG_CACHE_HOME" -name '*.so' ! -path "$entry" -exec cp {} "$entry" \; ; }
  make_folder() { rm "$entry" && mkdir "$entry"; }
  expected=2
  for damage in 'cut_to 10' 'cut_to 4096' overwrite swap make_folder; do
    $damage
    ((++expected))
    [[ $(compiles_after_a_run 70.0) == "$expected" && $(compiles_after_a_run 70.0) == "$expected" ]]
  done
}

@test "with no usable cache, a kernel is built in a temporary folder" {
  mkdir tmp && touch file
  export TMPDIR=$PWD/tmp
  XDG_CACHE_HOME=$PWD/file uir-run --native "$ROOT/examples/dot.uir"
  env -u XDG_CACHE_HOME -u HOME uir-run --native "$ROOT/examples/dot.uir"
  [[ -z $(ls tmp) ]]
}

@test "CC is split into words as a shell splits it" {
  mkdir 'my tools'
  printf '%s\n' '#!/bin/sh' 'printf "%s\n" "$@" >words' 'exec clang "$@"' >'my tools/cc'
  chmod +x 'my tools/cc'
  CC="\"$PWD/my tools/cc\" -DNOTE='a b'" uir-run --native "$ROOT/examples/dot.uir"
  [[ $(head -n 1 words) == '-DNOTE=a b' ]]
  rm words
  uir-grade --cc "$PWD/my\\ tools/cc" --kind=render "$ROOT/examples/dot.uir"
  [[ -e words ]]
  CC='"clang' run -64 uir-run --native "$ROOT/examples/dot.uir"
}

@test "a missing compiler is named" {
  CC=no-such-compiler run -2 uir-run --native --print "$ROOT/examples/dot.uir"
  contains "$output" 'cannot run no-such-compiler'
}

@test "--time and --native pass through mlc.sh" {
  run -0 --separate-stderr mlc.sh run --native --time "$ROOT/examples/matmul.uir"
  [[ $stderr =~ ^time:\ .*,\ [0-9.]+\ GFLOP/s,\ [0-9.]+\ GB/s$ ]]
}
