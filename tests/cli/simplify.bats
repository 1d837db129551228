#!/usr/bin/env bats
# uir-simplify's command line. What the rules do is tested in tests/unit/rewrite.
# shellcheck disable=SC2154  # Bats sets stderr.
load common

setup() {
  common_setup
  cat >f.uir <<'END'
%x   = param 0 dtype=i32
%y   = param 1 dtype=i32
%a   = mul %x 4
%b   = div %a 4
%c   = add %b 0
%out = xor %c %y
END
}

@test "--trace gives the line, the rule and both sides; --stats counts" {
  run -0 --separate-stderr uir-simplify --trace --stats f.uir
  expect_stderr <<'END'
f.uir:5: %c: add-zero: (add %b 0) => %b
      1 add-zero
      1 in all; 4 ops became 3
END
}

@test "a trace names the user's file and line through a pipe, and a load by its name" {
  printf '%s\n' '%m = buffer 2 dtype=i32 slot=0' '' '%v = load %m' '%out = reshape %v shape=[2]' >g.uir
  run -0 --separate-stderr uir-simplify --trace <(uir-check g.uir)
  expect_stderr 'g.uir:4: %out: idle-movement: (reshape:i32[2] %v) => %v'
}

@test "--only and --disable select rules, and a slip gets the nearest name" {
  contains "$(uir-simplify --disable 'add-*,collect-terms' f.uir)" 'add %b 0'
  lacks "$(uir-simplify --only add-zero f.uir)" 'add %b 0'
  run -0 uir-simplify --list-rules --only add-zero --only div-of-zero
  expect_stdout $'add-zero: (add x 0) => x\ndiv-of-zero [classic]: (div 0 x) => 0'
  run -64 uir-simplify --disable add-zer f.uir
  contains "$output" "there is no rule 'add-zer'; did you mean 'add-zero'?"
}

@test "--why-not shows the guard that failed, with the values it saw" {
  run -0 --separate-stderr uir-simplify --only div-of-mul --why-not div-of-mul f.uir
  expect_stderr <<'END'
div-of-mul: (div (mul x y) y) => x if y != 0, no_wrap(x * y)
It applied 0 times. Where it did not, these came closest:
f.uir:4: %b = (div (mul %x 4) 4)
  the guard no_wrap(x * y) is not known to hold
    x is %x, in [-2147483648, 2147483647]
    y is 4
  match set of %b: {(div (mul _ _) _)}
  match set of %a: {(mul _ _)}
  match set of 4: {}
END
}

@test "--why-not shows the subpattern, the repeated variable, the rival or the cost" {
  why_not() { uir-simplify --why-not "$@" -o /dev/null 2>&1; }
  contains "$(why_not div-of-div f.uir)" 'the subpattern (div x #c) does not match the i32 %a = (mul %x 4)'
  contains "$(why_not xor-self f.uir)" 'the repeated variable x is %b in one place and %y in another'
  contains "$(why_not max-self f.uir)" 'The outputs use no max'
  contains "$(why_not div-by-zero f.uir)" 'It is not for the classic dialect.'
  echo 'mine: (add x 0) => x' >my.rules
  contains "$(why_not add-zero --rules my.rules f.uir)" 'it matches, but mine comes first'
  printf '%s\n' '%x = param 0 dtype=i32' '%y = param 1 dtype=i32' '%a = mul %x 3' '%b = mul %y 3' \
    '%s = add %a %b' '%out = stack %a %b %s' >shared.uir
  contains "$(why_not common-factor shared.uir)" 'it matches, but would add ops'
}

@test "a user's rule applies even where it adds ops, however its file was saved" {
  printf '# by hand\r\ntwice: (xor x:i32 y) => (add (max x 1) (max y 1))  # not true\r\n' >my.rules
  iconv -t UTF-16 my.rules >wide.rules
  contains "$(uir-simplify --rules my.rules f.uir)" '%out = add'
  contains "$(uir-simplify --rules wide.rules f.uir)" '%out = add'
  tr -d '\n' <my.rules >cr.rules
  contains "$(uir-simplify --rules cr.rules f.uir)" '%out = add'
}

@test "a bad rule file gets an error for each bad line" {
  cat >bad.rules <<'END'
a (add x y) => x
b: (sub x y) => x
c: (add x 1) => y
d: (mul x:f32 1) => x
e: (cmplt x y) => x
f: (add x:f32 y) => x if x + 1 < y
add-zero: (add x 0) => x
g: (recip x y) => x
h [fast]: (add x 0) => x
i: (add x 2147483648) => x
END
  run -2 --separate-stderr uir-simplify --rules bad.rules f.uir
  # shellcheck disable=SC2016  # The backquotes are part of the messages.
  diff <(grep '^invalid' <<<"$stderr" | sed 's/, at rules.*//') - <<'END'
invalid: bad.rules:1:3: expected `:` after the rule's name
invalid: bad.rules:2:5: `sub` is sugar, and rules see only its expansion
invalid: bad.rules:3:17: `y` is not in the pattern
invalid: bad.rules:4: this can never match, since no dtypes fit its pattern
invalid: bad.rules:5: the pattern is bool but the replacement is i32
invalid: bad.rules:6: `x + 1 < y` treats an f32 as an integer
invalid: bad.rules:7: there is already a rule of this name
invalid: bad.rules:8:5: `recip` takes 1 operand, not 2
invalid: bad.rules:9:4: the tags are `unproved`, and one of `classic` and `10-411`
invalid: bad.rules:10:11: this does not fit in i32
END
}

@test "rules that loop or grow are stopped and named" {
  echo 'shift: (mul x 4) => (shl x 2)' >loop.rules
  run -2 uir-simplify --rules loop.rules f.uir
  contains "$output" 'invalid: f.uir:3: rewriting this does not end, because of shift (loop.rules:1), shl-constant ('
  echo 'grow: (xor x:i32 y) => (max (xor x (mul y y)) x)' >grow.rules
  run -2 uir-simplify --rules grow.rules f.uir
  contains "$output" 'because of grow (grow.rules:1)'
}

@test "only --require-out insists on %out" {
  echo '%ok = assert 1 1' >g.uir
  contains "$(uir-simplify g.uir)" '%ok = assert 1 1'
  run -2 uir-simplify --require-out g.uir
  contains "$output" 'invalid: g.uir: simplify needs %out'
}

@test "week 1 of 10-411 gets no op that it lacks" {
  printf '%s\n' '%x = param [] slot=0 dtype=i32 addrspace=ALU' '%i = param [] [0 1] slot=1 dtype=i32 addrspace=ALU' \
    '%a = add [%x 1] [2 2]' '%b = add %a [3 3]' '%out = index %b %i' >g.uir
  contains "$(uir-simplify --dialect=10-411 --week=1 g.uir)" '5 5'
}
