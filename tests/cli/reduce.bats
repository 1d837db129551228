#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016  # Bats sets stderr, and the judge's shell expands $1.
load common
load faulty

# A chain of $1 statements, of which only the one in the middle divides a negative number.
chain() {
  awk -v count="$1" 'BEGIN {
    print "# expect: pass"
    print "%v0 = add 1 2"; x = 3
    for (i = 1; i < count; i++) {
      if (i == count / 2) { op = "div"; k = -7; x = -int(x / 7) }
      else if (i % 3 == 0) { op = "mul"; k = 1 }
      else { op = "add"; k = i % 11 + 1; x += k }
      print "%v" i " = " op " %v" i - 1 " " k
    }
    print "%ok = assert %v" count - 1 " " x
  }'
}

@test "5,000 statements shrink to the two that show a floored div" {
  floors_div
  chain 5000 >big.uir && cp big.uir before.uir
  mlc.sh run big.uir
  run -0 --separate-stderr uir-reduce big.uir --compiler ./floors --timeout 300
  [[ ${#lines[@]} == 3 && ${lines[1]} == *" = div "* && ${lines[2]} == *" = assert "* ]]
  contains "$stderr" "note: 3 lines"
  cmp big.uir before.uir
}

@test "TEST gets the candidate's path as its last argument" {
  run -0 uir-reduce -w "$ROOT/examples/softmax.uir" -o small.uir -- grep -q '= reduce'
  mlc.sh check -w small.uir
  grep -q '= reduce' small.uir
  grep -qx '%k[0-9]* = stack 0.0' small.uir
  (($(grep -c '^%' small.uir) <= 5))
}

@test "an invalid program is shrunk by lines" {
  { chain 200 && echo '%bad = add 1 1.0' && chain 100 | sed 's/%/%w/g'; } >invalid.uir
  # shellcheck disable=SC2016
  run -0 uir-reduce -w invalid.uir -- sh -c 'uir-check "$1" 2>&1 | grep -qF "1.0"' sh
  expect_stdout $'# expect: pass\n%bad = add 1 1.0'
}

@test "an interrupt prints the best so far" {
  chain 200 >big.uir
  cat >check <<'END'
#!/bin/sh
grep -q div "$1" || exit 1
[ "$(wc -l <"$1")" -lt 200 ] || exit 0
[ -e seen ] && kill -INT $PPID && sleep 1000
cp "$1" seen
END
  run -130 --separate-stderr uir-reduce -w big.uir --timeout 300 -- sh check
  expect_stdout "$(cat seen)"
}

@test "it refuses a program that does not fail, and -o on its input" {
  echo '%ok = assert 1 1' >fine.uir
  run -64 uir-reduce fine.uir -- false
  contains "$output" "TEST must exit 0 on FILE itself, but it exited 1"
  run -64 uir-reduce fine.uir --compiler mlc.sh
  run -64 uir-reduce fine.uir -o ./fine.uir -- true
}

@test "one crash does not drift into another" {
  crashes_twice
  run -0 --separate-stderr uir-reduce "$ROOT/examples/dot.uir" --kind run --compiler ./crashes
  contains "$stderr" "KeyError: '_' in _, of _ lines"
  contains "$output" '= reduce'
  lacks "$output" '= mul'
}

@test "what TEST says is shown as lines" {
  run -64 uir-reduce "$ROOT/examples/dot.uir" -- 'grep -q mul'
  contains "$output" $'\n  cannot run grep -q mul: No such file or directory\n'
}

@test "a max_ops that only forbids growth shrinks with the program" {
  printf '%s\n' '# simplify: max_ops=3' '%x = param 0 dtype=i32' \
    '%a = add %x 5' '%b = xor %a 9' '%out = max %b %x' >grows.uir
  # shellcheck disable=SC2016
  run -0 uir-reduce -w grows.uir --compiler 'sed "s/^%out = max/%m = max/" "$1"; grep -q "^%out = max" "$1" && echo "%out = max %m %m"; :'
  [[ ${lines[0]} == '# simplify: max_ops=1' ]]
}

@test "a test of render-cuda stays in kernel form, and its limit on copies follows it" {
  uir-gen --week 10 --kind render-cuda -o big.uir
  cat >has_mma <<'END'
#!/bin/sh
uir-emit-cuda -w --week=10 "$1" -o out.cu && grep -q mma_sync out.cu && grep -q UIR_COPY out.cu
END
  chmod +x has_mma
  uir-reduce -w --week 10 big.uir -o small.uir -- ./has_mma
  (($(grep -c '^%' big.uir) > 100 && $(grep -c '^%' small.uir) <= 24))
  grep -q 'lda=16 ldb=16 ldc=16' small.uir
  uir-grade --week 10 --timeout 300 --compiler 'mlc.sh --week=10' small.uir
  awk 'NR == 1 { $4 -= 1 } { print }' small.uir >tight.uir
  run -1 uir-grade --week 10 --timeout 300 --compiler 'mlc.sh --week=10' tight.uir
  contains "$output" "UIR_COPY moves too much"
}

@test "nothing from a later week is added" {
  printf '%s\n' '%m = buffer 2 dtype=i32 slot=0 data=[1 2]' '%v = load %m' '%w = stack %v %v' \
    '%row = index %w 1' '%put = store %m %row' '%done = after %m %put' >t.uir
  uir-reduce -w t.uir -- sh -c 'cat "$1" >>tried; grep -q "= stack %" "$1"' sh
  grep -q store tried
  run -1 grep reshape tried
}

@test "one refusal does not drift into another" {
  cat >refuses <<'END'
#!/bin/sh
if ! grep -q '= xor' "$2"; then echo 'invalid: line 1: unknown op' >&2; else echo "invalid: line $(wc -l <"$2"): no xor on i32" >&2; fi
exit 2
END
  chmod +x refuses
  printf '%s\n' '%a = add 1 2' '%b = xor %a 5' '%c = mul %b 2' '%ok = assert %c 12' >t.uir
  run -0 uir-reduce t.uir --compiler ./refuses
  contains "$output" "got invalid: line _: no xor on i32"
  uir-reduce -w t.uir --compiler ./refuses | grep -q '= xor'
}

@test "a tight max_ops stays within reach" {
  printf '%s\n' '# simplify: max_ops=0' '%x = param 0 dtype=i32' '%y = add %x 70' '%out = add %y -70' >t.uir
  uir-reduce -w t.uir --compiler 'cat "$1"; :' -o small.uir
  uir-grade --compiler mlc.sh small.uir
  run -1 uir-grade --compiler 'cat "$1"; :' small.uir
}

@test "an invalid test keeps its opening comment" {
  printf '%s\n' '# expect: invalid' '# a note' '%a = add 1 2' '%b = add 1 1.0' >t.uir
  run -0 uir-reduce -w t.uir --compiler true
  expect_stdout $'# expect: invalid\n# a note\n%b = add 1 1.0'
}
