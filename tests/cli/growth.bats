#!/usr/bin/env bats
# Shapes of program that invite quadratic work, at sizes where that would take many minutes.
load common

# Interprets f.uir, renders it, and interprets the loops that were rendered.
runs_and_renders() {
  timeout 120 mlc.sh run f.uir
  timeout 120 mlc.sh render -w f.uir --dump=stages -o f.c
  timeout 120 uir-run stages/*linearize.uir
}

# counts_up NAME N: N steps that add one to the version %NAME0, each with an assert.
counts_up() {
  awk -v m="$1" -v n="$2" 'BEGIN { for (i = 0; i < n; i++) {
    printf "%%%s_at%d = shrink %%%s%d 0 shape=[]\n%%%s_old%d = load %%%s_at%d\n", m, i, m, i, m, i, m, i
    printf "%%%s_ok%d = assert %%%s_old%d %d\n%%%s_new%d = add %%%s_old%d 1\n", m, i, m, i, i + 5, m, i, m, i
    printf "%%%s_put%d = store %%%s_at%d %%%s_new%d\n", m, i, m, i, m, i
    printf "%%%s%d = after %%%s%d %%%s_put%d\n", m, i + 1, m, i, m, i } }'
}

# A store of 5 into %cell, and a loop that lists it and writes a buffer too.
listed_store() {
  cat <<'END'
%cell = alloc 2 dtype=i32
%first = shrink %cell 0 shape=[]
%five = store %first 5
%side = buffer 3 dtype=i32 slot=0
%i = range 3
%side_at = shrink %side %i shape=[]
%side_put = store %side_at %i
%loop = end %five %side_put %i
END
}

@test "many asserts after a store that no buffer keeps" {
  { listed_store && echo '%m0 = after %cell %loop' && counts_up m 15000; } >f.uir
  runs_and_renders
}

@test "many asserts on both branches of a fork" {
  {
    listed_store
    printf '%s\n' '%left0 = after %cell %loop' '%right0 = after %cell %five'
    counts_up left 10000 && counts_up right 10000
  } >f.uir
  runs_and_renders
}

@test "many asserts on the versions of a buffer" {
  { echo '%m0 = buffer 2 dtype=i32 slot=0 data=[5 0]' && counts_up m 15000; } >f.uir
  runs_and_renders
}

@test "a gradient through many indexes" {
  awk 'BEGIN { n = 30000; size = 2000000
    printf "%%X = buffer %d dtype=f32 slot=0\n%%x = load %%X\n%%s0 = const 0.0\n", size
    for (i = 0; i < n; i++) printf "%%e%d = index %%x %d\n%%s%d = add %%s%d %%e%d\n", i, 7 * i, i + 1, i, i
    printf "%%g = gradient %%s%d %%x\n%%put = store %%X %%g\n%%done = after %%X %%put\n", n
    printf "%%new = load %%done\n%%total = reduce %%new op=add\n%%ok = assert %%total %d.0\n", n }' >f.uir
  runs_and_renders
}

@test "many gradients of one loss, from the oldest variable or the newest" {
  for step in 1 -1; do
    awk -v step="$step" 'BEGIN { n = 30000; printf "%%X = buffer %d dtype=f32 slot=0\n%%s0 = const 0.0\n", n
      for (i = 0; i < n; i++) {
        printf "%%at%d = shrink %%X %d shape=[]\n%%x%d = load %%at%d\n", i, i, i, i
        printf "%%s%d = add %%s%d %%x%d\n", i + 1, i, i }
      for (k = 0; k < n; k++) printf "%%g%d = gradient %%s%d %%x%d\n", k, n, (step > 0 ? k : n - 1 - k)
      printf "%%g = stack"; for (i = 0; i < n; i++) printf " %%g%d", i
      print "\n%put = store %X %g\n%done = after %X %put\n%new = load %done"
      printf "%%total = reduce %%new op=add\n%%ok = assert %%total %d.0\n", n }' >f.uir
    runs_and_renders
  done
}
