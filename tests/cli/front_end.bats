# uir-parse, uir-check and uir-desugar, and the comments by which tools talk down a pipe.
# shellcheck disable=SC2154  # Bats sets stderr.
load common

@test "uir-parse gives one spelling" {
  printf '# a comment\r\n\r\n\t%%a=const 01 dtype=f32\r\n%%b = buffer 02 slot=007 data=[ .5 1E2 ] dtype=f32 # why\r\n%%v = load %%b\r\n%%s = reduce %%v pop=1 op=add' >f.uir
  run --separate-stderr -0 uir-parse f.uir
  expect_stdout <<'END'
# uir 1 dialect=classic source="f.uir"
%a = const 1.0                              # line 3
%b = buffer 2 dtype=f32 slot=7 data=[0.5 100.0]  # line 4
%v = load %b                                # line 5
%s = reduce %v op=add                       # line 6
# uir end
END
}

@test "uir-parse gives one spelling of 10-411, where lines mean nothing" {
  printf '%%n\n= 0x10 %%l=[%%n-1]%%e = stack\n%%p = param %%e[0 1]addrspace=ALU\ndtype=i32 slot=01' >f.uir
  run --separate-stderr -0 uir-parse --dialect=10-411 --week=1 f.uir
  expect_stdout <<'END'
# uir 1 dialect=10-411 week=1 source="f.uir"
%n = 16                                     # line 1
%l = stack %n -1                            # line 2
%e = []                                     # line 2
%p = param %e [0 1] slot=1 dtype=i32 addrspace=ALU  # line 3
# uir end
END
}

@test "uir-parse gives each stage's output back unchanged" {
  for example in "$ROOT"/examples/*.uir; do
    for tool in uir-parse uir-check uir-desugar; do
      "$tool" "$example" >stage.uir
      uir-parse <stage.uir >again.uir
      cmp stage.uir again.uir
    done
  done
}

@test "a BOM, CRLF and UTF-16 are ordinary files" {
  printf '%%a = add 1 2\n%%ok = assert %%a 3\n' >plain
  uir-parse <plain >want
  { printf '\xef\xbb\xbf' && sed 's/$/\r/' plain; } | uir-parse | cmp - want
  sed 's/$/\r/' plain | iconv -t UTF-16 | uir-parse | cmp - want
  sed 's/$/\r/' want | iconv -t UTF-16 | uir-parse | cmp - want
}

@test "a file whose lines end in CR alone is read as those lines" {
  printf '# a comment\r\r%%ok = assert 1 2 # another\r' >cr.uir
  head -c -1 cr.uir >unended.uir
  { cat cr.uir && echo; } >then-lf.uir
  iconv -t UTF-16 cr.uir >wide.uir
  for dialect in classic 10-411; do
    for file in cr.uir unended.uir then-lf.uir wide.uir; do
      run -1 uir-run --dialect=$dialect $file
      contains "$output" "at $file:3"
    done
  done
  printf '\r\r# \xff\r' >bad.uir
  run -2 uir-check bad.uir
  contains "$output" 'bad.uir:3:3:'
}

@test "a stray CR in a file of LF lines ends nothing" {
  printf '# hides\r%%no = assert 1 2\n%%ok = assert 1 1\n' >f.uir
  uir-run f.uir
  uir-run --dialect=10-411 f.uir
  printf '%%a = const 1\r%%b = const 2\n' >f.uir
  run -2 uir-check f.uir
}

@test "only the opening comment gives a test's size limit" {
  printf '%s\n' '# render' '#max_bytes:  30000' '%a = const 1' '# max_bytes: 5' >f.uir
  run -0 uir-parse f.uir
  [[ ${lines[0]} == *' max_bytes=30000' ]]
  run -0 uir-parse <(sed 2d f.uir)
  lacks "$output" max_bytes
}

@test "an error late in a pipe names the user's file and line" {
  printf '\n\n\n%%a = recip 1\n' >$'my "file"\n.uir'
  run --separate-stderr -2 bash -c 'uir-parse my* | uir-parse | uir-check'
  contains "$stderr" 'invalid: my "file"\x0a.uir:4: recip takes f32'
}

@test "a comment in a user's own file is not an origin" {
  echo '%a = recip 1  # line 99' >f.uir
  run --separate-stderr -2 uir-check f.uir
  contains "$stderr" 'f.uir:1:12:'
}

@test "the header carries the dialect and the week, and flags override it" {
  echo '%a = sub 2 1' | uir-parse --dialect=10-411 --week=3 >f.uir
  run --separate-stderr -0 uir-check f.uir
  contains "$output" 'dialect=10-411 week=3'
  run --separate-stderr -2 uir-check --week=1 f.uir
  contains "$stderr" 'week 1 has no op'
}

@test "a failure is reported once, and reaches the end of the pipe" {
  echo '%a = nope' >f.uir
  run --separate-stderr -2 bash -c 'uir-parse f.uir | uir-check | uir-desugar'
  [[ $(grep -c '^invalid:' <<<"$stderr") == 1 ]]
}

@test "an empty or cut-off pipe is an error, but such a file is not" {
  run --separate-stderr -2 bash -c 'true | uir-check'
  contains "$stderr" 'nothing came down the pipe'
  uir-parse "$ROOT/examples/dot.uir" | head -n 2 >cut.uir
  run --separate-stderr -2 bash -c 'cat cut.uir | uir-check'
  contains "$stderr" 'the input was cut off'
  : >empty.uir
  uir-check -w cut.uir
  uir-check empty.uir
}

@test "a tool's output is an error on a pipe wherever it is cut" {
  for whole in "$(uir-check <<<'%no = assert 1 2')" '# uir failed 70'; do
    for ((length = 1; length <= ${#whole}; ++length)); do
      printf %s "${whole:0:length}" | uir-parse 2>errors && false
      contains "$(<errors)" 'invalid: <stdin>: the input was cut off'
    done
  done
  printf '# uir is what this is' | uir-parse
}

@test "a header from a newer release is refused by name" {
  printf '# uir 2 dialect=classic\n# uir end\n' >f.uir
  run --separate-stderr -2 uir-check f.uir
  contains "$stderr" 'f.uir:1:1: a newer release wrote this text'
}

@test "url= resolves from a named file's own folder, all the way down the pipe" {
  mkdir first second
  printf '\x07\x00\x00\x00' >first/d.bin
  echo "%x = buffer 1 dtype=i32 slot=0 url=d.bin sha256=$(sha256sum <first/d.bin | cut -d' ' -f1)" >first/f.uir
  uir-parse first/f.uir | uir-check -w >second/f.uir
  mv first/d.bin second
  uir-parse second/f.uir | uir-check | uir-desugar
  run --separate-stderr -2 uir-check first/f.uir
}

@test "--annotate writes comments, so the output is still the program" {
  printf '%s\n' '%y = buffer 8 dtype=i32 slot=0' '%i = range 4' '%k = mul %i 2' '%at = shrink %y %k shape=[]' \
    '%put = store %at 1' '%loop = end %put %i' '%y1 = after %y %loop' '%spare = add %i 1' >f.uir
  run --separate-stderr -0 uir-check --annotate=types,bounds,loops f.uir
  expect_stdout <<'END'
# uir 1 dialect=classic source="f.uir" checked
%y = buffer 8 dtype=i32 slot=0              # memory i32[8], outside  # line 1
%i = range 4                                # i32, [0, 3], a loop  # line 2
%k = mul %i 2                               # i32, [0, 6], in %i  # line 3
%at = shrink %y %k shape=[]                 # memory i32, in %i  # line 4
%put = store %at 1                          # void, in %i  # line 5
%loop = end %put %i                         # void, outside  # line 6
%y1 = after %y %loop                        # memory i32[8], outside  # line 7
%spare = add %i 1                           # i32, [1, 4], never runs  # line 8
# uir end
END
  uir-parse <<<"$output" | cmp - <(uir-check f.uir)
  run --separate-stderr -64 uir-check --annotate=shapes f.uir
}

@test "--listing marks each offender in the whole program" {
  printf '%s\n' '%v = stack 1 2' '%a = add %v 1' '%b = neg %a' '%c = mull  %v %v' >f.uir
  run --separate-stderr -2 uir-check --listing f.uir
  expect_stdout <<'END'
   %v = stack 1 2                              # i32[2]  # line 1
=> %a = add %v 1                               # line 2
     invalid: add takes operands of one shape, but %v is i32[2] and 1 is i32
     help: nothing broadcasts by itself: use `expand 1 shape=[2]`
   %b = neg %a                                 # line 3
=> %c = mull  %v %v                            # line 4
     invalid: `mull` is not an op
     help: did you mean `mul`?
END
}

@test "uir-desugar names each new statement after its source" {
  printf '%s\n' '%x = param 0 dtype=f32' '%out = sub 1.0 %x' '%twin = assert 1 1' '%again = assert 1 1' >f.uir
  run --separate-stderr -0 uir-desugar f.uir
  expect_stdout <<'END'
# uir 1 dialect=classic source="f.uir" checked
%x = param 0 dtype=f32                      # line 1
%out_1 = mul %x -1.0                        # line 2
%out = add 1.0 %out_1                       # line 2
%twin = assert 1 1                          # line 3
%again = assert 1 1                         # line 4
# uir end
END
}

@test "a 10-411 program of constants alone stays a program" {
  run --separate-stderr -0 bash -c "echo '%out = 3' | uir-desugar --dialect=10-411 | uir-check"
  contains "$output" '%out = 3 '
  echo '%unused = 3' | uir-desugar --dialect=10-411 | uir-check
}

@test "every rule that an error can name is a heading of the language reference" {
  mapfile -t rules < <(sed -n 's/^constexpr .* = "\(.*\)";$/\1/p' "$ROOT/src/lang/text/rules.h")
  ((${#rules[@]} > 20))
  for rule in "${rules[@]}"; do
    grep -qix "##* $rule" "$ROOT/docs/language.md" || { echo "no heading: $rule" && false; }
  done
}
