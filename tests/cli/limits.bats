# Past a limit, a program is refused by name. Below it, size alone is never a problem: a stack
# overflow or a quadratic step would show here as a crash or a hang.
# shellcheck disable=SC2154  # Bats sets stderr.
load common

refused_for() {
  run --separate-stderr -2 "${@:2}"
  contains "$stderr" "invalid: f.uir:"
  contains "$stderr" "$1"
}

@test "a file's size, before it is read" {
  truncate --size=$((2 ** 30 + 1)) f.uir
  refused_for 'larger than the file size limit, 1073741824 bytes' uir-check f.uir
}

@test "statements" {
  awk 'BEGIN { for (i = 0; i <= 10000000; i++) printf "%%%d = 0\n", i }' >f.uir
  refused_for ':10000001:1: the program has more statements than the limit of 10000000' \
    uir-parse --dialect=10-411 f.uir
}

@test "rank" {
  echo "%a = expand 0 shape=[$(printf '1 %.0s' {1..32})]" >f.uir
  uir-check f.uir
  echo '%b = stack %a' >>f.uir
  refused_for 'a rank of 33 is past the limit of 32' uir-check f.uir
}

@test "elements" {
  echo '%a = alloc 2147483647 dtype=bool' >f.uir
  uir-check f.uir
  echo '%a = alloc 2147483648 dtype=bool' >f.uir
  refused_for 'past the limit of 2147483647' uir-check f.uir
  echo '%a = expand 0 shape=[65536 65536 65536 65536]' >f.uir
  refused_for 'more elements than the limit' uir-check f.uir
  printf '%%a = stack 0\n%%b = pad %%a pads=[2147483647 2147483647]\n' >f.uir
  refused_for 'an axis longer than the limit of 2147483647' uir-check f.uir
  printf '%%a = expand 1.0 shape=[4096 4096]\n%%b = matmul %%a %%a\n' >f.uir
  uir-check f.uir
}

@test "loop depth" {
  nest() {
    awk -v n="$1" 'BEGIN {
      print "%m = alloc 1 dtype=i32\n%at = shrink %m 0 shape=[]\n%s0 = const 0"
      for (i = 1; i <= n; i++) printf "%%i%d = range 1\n%%s%d = add %%s%d %%i%d\n", i, i, i - 1, i
      printf "%%e%d = store %%at %%s%d\n", n + 1, n
      for (i = n; i >= 1; i--) printf "%%e%d = end %%e%d %%i%d\n", i, i + 1, i
      print "%m1 = after %m %e1" }' >f.uir
  }
  nest 256
  uir-check f.uir >/dev/null
  nest 257
  refused_for 'more loops than the limit of 256' uir-check f.uir
}

@test "params in one expression" {
  awk 'BEGIN { print "%s0 = const 0"
    for (i = 1; i <= 1025; i++) printf "%%p%d = param %d dtype=i32\n%%s%d = add %%s%d %%p%d\n", i, i, i, i - 1, i }' >f.uir
  refused_for '2051: this depends on more params than the limit of 1024' uir-check f.uir
}

@test "nested lists" {
  awk 'BEGIN { printf "%%a = "; for (i = 0; i < 1000000; i++) printf "[" }' >f.uir
  refused_for 'lists nest past the limit of 2048' uir-check --dialect=10-411 f.uir
}

@test "a chain of a million statements" {
  awk 'BEGIN { print "%v0 = const 0"; for (i = 1; i < 1000000; i++) printf "%%v%d = add %%v%d 1\n", i, i - 1
    print "%ok = assert %v999999 999999" }' >f.uir
  uir-run f.uir
}

@test "100,000 stores in sequence, inside a loop whose end lists them all" {
  awk 'BEGIN { print "%m0 = alloc 1 dtype=i32\n%i = range 2\n%v = stack %i"
    for (i = 0; i < 100000; i++) printf "%%s%d = store %%m%d %%v\n%%m%d = after %%m%d %%s%d\n", i, i, i + 1, i, i
    printf "%%loop = end"; for (i = 0; i < 100000; i++) printf " %%s%d", i
    print " %i\n%done = after %m0 %loop" }' >f.uir
  uir-check f.uir >/dev/null
}

@test "10,000 nested calls" {
  awk 'BEGIN { print "%p = param 0 dtype=i32\n%q = add %p 1\n%f0 = mul %p 1"
    for (i = 1; i <= 10000; i++) printf "%%f%d = call %%f%d %%q\n", i, i - 1
    print "%r = call %f10000 0\n%ok = assert %r 10000" }' >f.uir
  uir-run f.uir
}

@test "a gradient through 100,000 ops, and 10,000 gradients in a row" {
  awk 'BEGIN { print "%v0 = stage 1.0"; for (i = 1; i <= 100000; i++) printf "%%v%d = add %%v%d 1.0\n", i, i - 1
    print "%g = gradient %v100000 %v0\n%ok = assert %g 1.0"
    for (i = 1; i <= 10000; i++) printf "%%g%d = gradient %%v%d %%v%d\n", i, i * 10, i * 10 - 5 }' >f.uir
  uir-run f.uir
}

@test "100,000 unknown names, or failed proofs, are refused without a search for each" {
  awk 'BEGIN { for (i = 0; i < 100000; i++) printf "%%name%d = const 1\n", i
    for (i = 0; i < 100000; i++) printf "%%use%d = neg %%nmae%d\n", i, i }' >f.uir
  refused_for 'did you mean %name0?' uir-check f.uir
  contains "$stderr" 'at least 980 more not shown'
  awk 'BEGIN { print "%m = alloc 1 dtype=i32\n%k0 = param 0 dtype=i32"
    for (i = 1; i < 100000; i++) printf "%%k%d = add %%k%d 1\n", i, i - 1
    for (i = 99999; i > 0; i--) printf "%%at%d = shrink %%m %%k%d shape=[]\n", i, i }' >f.uir
  refused_for 'nothing is known of a param' uir-check f.uir
}
