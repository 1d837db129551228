#!/usr/bin/env bats
# The same input and flags give the same bytes.
load common

# dump_all DIR [WORD...]: every stage of every example, with the words put before mlc.sh.
dump_all() {
  local example
  for example in "$ROOT"/examples/*.uir; do
    "${@:2}" mlc.sh render "$example" -w --target=avx2 --min-work=0 --explain --trace \
      --dump="$1/${example##*/}" 2>>"$1.log" >/dev/null
  done
}

@test "every stage and every explanation is the same in another run, locale and heap" {
  dump_all first
  # Hash tables are seeded by address, and this fills new memory with something other than zeros.
  dump_all second env LC_ALL=C.UTF-8 LANG=de_DE.UTF-8 MALLOC_PERTURB_=85 MALLOC_MMAP_THRESHOLD_=64
  diff -r first second
  diff first.log second.log
}

@test "the stages give the same C one at a time as in a pipe" {
  mlc.sh render "$ROOT/examples/matmul.uir" >piped.c
  mlc.sh render "$ROOT/examples/matmul.uir" --dump=stages | cmp - piped.c
}

@test "many compilers at once give the same C" {
  for i in {1..8}; do
    mlc.sh render "$ROOT/examples/softmax.uir" -o shared.c && cp shared.c "copy$i.c" &
  done
  wait
  mlc.sh render "$ROOT/examples/softmax.uir" >alone.c
  for i in {1..8}; do cmp "copy$i.c" alone.c; done
}
