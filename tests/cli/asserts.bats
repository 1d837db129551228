#!/usr/bin/env bats
# Every stage keeps the asserts, and the C is what it would be without them.
# shellcheck disable=SC2154  # Bats sets output.
load common

# same_c OPTION...: for f.uir, with the lines on stdin after it and without.
same_c() {
  mlc.sh render -w "$@" - <f.uir >plain.c
  cat f.uir - >checked.uir
  mlc.sh render -w "$@" --dump=stages - <checked.uir >checked.c
  diff plain.c checked.c
  grep -q '= assert' stages/*linearize.uir
}

layer() {
  cat >f.uir <<'END'
%X = buffer 8192 dtype=f32 slot=0
%W = buffer 4096 dtype=f32 slot=1
%x0 = load %X
%w0 = load %W
%x = reshape %x0 shape=[128 64]
%w = reshape %w0 shape=[64 64]
%h = matmul %x %w
%e = exp %h
%et = permute %e order=[1 0]
%sum = reduce %et op=add
%sum1 = reshape %sum shape=[128 1]
%sums = expand %sum1 shape=[128 64]
%p = fdiv %e %sums
%flat = reshape %p shape=[8192]
%put = store %X %flat
%done = after %X %put
END
}

@test "asserts on the inputs, the temporaries and the result of tiled loops" {
  layer
  for options in --target=avx2 '--target=avx2 --threads' -O0; do
    read -ra flags <<<"$options"
    same_c "${flags[@]}" <<'END'
%top = reduce %e op=max pop=2
%a = assert %top 1.0
%b = assert %sums %sums
%c = assert %h %x
%new = load %done
%change = sub %new %x0
%most = reduce %change op=max
%d = assert %most 0.015625
%out = exp %h
END
    uir-run stages/*linearize.uir
  done
}

@test "an assert on a result judges the kernel's own loops, and the input is copied only once" {
  layer
  same_c <<'END'
%new = load %done
%change = sub %new %x0
%most = reduce %change op=max
%ok = assert %most 0.015625
END
  [[ $(grep -c '^%X[^ ]* = alloc' stages/*linearize.uir) == 1 ]]
  sed 's/= recip /= sqrt /' stages/*linearize.uir >broken.uir
  run -1 uir-run broken.uir
}

@test "random programs, whose asserts give way to unused values" {
  for seed in {1..12}; do
    uir-gen --seed "$seed" --kind run >checked.uir
    sed -E 's/= assert ([^ ]+) .*/= detach \1/' checked.uir | mlc.sh render -w --min-work=0 - >plain.c
    mlc.sh render -w --min-work=0 - <checked.uir | diff plain.c -
  done
}

@test "a value keeps its name in the C when it is %out too" {
  printf '%s\n' '%X = buffer 1 dtype=i32 slot=0' '%Y = buffer 1 dtype=i32 slot=1' '%at = shrink %X 0 []' \
    '%x = load %at' '%y = mul %x %x' '%z = xor %y %x' '%w = add %y %z' '%put = store %Y [%w]' \
    '%done = after %Y %put' >f.uir
  same_c --dialect=10-411 <<<'%out = %y %ok = assert %z 0'
  uir-equiv --trials 20 --dialect=10-411 checked.uir stages/*linearize.uir
}

@test "an assert between two stores adds no loop to a program that has none" {
  printf '%s\n' '%B = buffer 1000 dtype=i32 slot=0' '%at = shrink %B 7 shape=[]' '%one = store %at 1' \
    '%B1 = after %B %one' '%at1 = shrink %B1 7 shape=[]' '%two = store %at1 2' '%B2 = after %B1 %two' >f.uir
  same_c --verify-each <<<$'%before = load %at\n%a = assert %before 0\n%between = load %at1\n%b = assert %between 1'
  uir-run stages/*linearize.uir
}

@test "an assert on more elements than loops can store does not stop the C" {
  layer
  same_c <<<$'%huge = expand 1 shape=[1000000 1000000]\n%ok = assert %huge %huge'
}
