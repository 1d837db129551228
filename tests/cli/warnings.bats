# What is valid, but almost surely wrong.
# shellcheck disable=SC2154  # Bats sets stderr.
load common
load diagnostics

@test "an accumulator alone gives no warning" {
  warns <<'END'
%acc = buffer 1 dtype=i32 slot=1
%cell = shrink %acc 0 shape=[]
%old = load %cell
%i = range 4
%new = add %old %i
%put = store %cell %new
%loop = end %put %i
%acc1 = after %acc %loop
---
END
}

@test "an accumulator pinned by another use names that use" {
  warns <<'END'
%acc = buffer 1 dtype=i32 slot=1
%cell = shrink %acc 0 shape=[]
%old = load %cell
%i = range 4
%new = add %old %i
%put = store %cell %new
%loop = end %put %i
%acc1 = after %acc %loop
%was_zero = assert %old 0
---
warning: f.uir:3: %old is read once, before the loop %i, because %was_zero uses it outside that loop
    3 | %old = load %cell
    9 | %was_zero = assert %old 0  <- this use holds it outside
    6 | %put = store %cell %new  <- so this starts from the same value on every trip
  help: a load joins a loop only if all its direct uses depend on %i
  rule: docs/language.md#placement
END
}

@test "an accumulator pinned by a step that ignores the counter" {
  warns <<'END'
%acc = buffer 1 dtype=i32 slot=1
%cell = shrink %acc 0 shape=[]
%old = load %cell
%i = range 4
%doubled = mul %old 2
%new = add %doubled %i
%put = store %cell %new
%loop = end %put %i
%acc1 = after %acc %loop
---
warning: f.uir:3: %old is read once, before the loop %i, because %doubled uses it outside that loop
    3 | %old = load %cell
    5 | %doubled = mul %old 2  <- this use holds it outside
    7 | %put = store %cell %new  <- so this starts from the same value on every trip
  help: a load joins a loop only if all its direct uses depend on %i
  rule: docs/language.md#placement
END
}

@test "a pin that can only be deliberate gives no warning" {
  warns <<'END'
%acc = buffer 1 dtype=i32 slot=1
%cell = shrink %acc 0 shape=[]
%old = load %cell
%i = range 4
%new = add %old %i
%put = store %cell %new
%loop = end %put %i
%acc1 = after %acc %loop
%pin = cast %old dtype=i32
---
END
}

@test "a store that leaves the loop that lists it" {
  warns <<'END'
%flag = alloc 1 dtype=i32
%y = buffer 4 dtype=i32 slot=0
%i = range 4
%flag_at = shrink %flag 0 shape=[]
%reset = store %flag_at 0
%at = shrink %y %i shape=[]
%put = store %at 1
%loop = end %reset %put %i
%y1 = after %y %loop
---
warning: f.uir:5: this store runs before the loop %i, not in it: it does not depend on %i
    5 | %reset = store %flag_at 0
    8 | %loop = end %reset %put %i  <- listing it here does not put it in the loop
  help: to hold it in the loop, add `mul %i 0` to its offset
  rule: docs/language.md#placement
END
}

@test "an unused buffer" {
  warns <<'END'
%x = buffer 4 dtype=f32 slot=0
---
warning: f.uir:1: the buffer %x is never used
    1 | %x = buffer 4 dtype=f32 slot=0
  rule: docs/language.md#buffers
END
}

@test "a gradient that is zero because the loss does not use the variable" {
  says 0 uir-desugar <<'END'
%w = stage 1.0
%v = stage 2.0
%loss = mul %v %v
%g = gradient %loss %w
---
warning: f.uir:4:21: this gradient is always zero: the loss %loss does not depend on %w
    4 | %g = gradient %loss %w
      |                     ^~
  help: name the very value that the loss was computed from, with no `detach` between
  rule: docs/language.md#gradients
END
}

@test "a gradient that is zero because of a cast to integers" {
  warns <<'END'
%w = stage 1.5
%n = cast %w dtype=i32
%loss = cast %n dtype=f32
%g = gradient %loss %w
---
warning: f.uir:4:21: this gradient is always zero: the loss %loss depends on %w only through integers or bools
    4 | %g = gradient %loss %w
      |                     ^~
  rule: docs/language.md#gradients
END
}

@test "-w silences them" {
  warns -w <<'END'
%x = buffer 4 dtype=f32 slot=0
---
END
}

@test "render with nothing stored" {
  says 0 uir-emit-c <<'END'
%a = add 1 2
---
warning: f.uir: the program stores into no buffer, so its kernel does nothing
  help: a kernel's only outputs are its buffers
  rule: docs/language.md#outputs
END
}

@test "run with no asserts" {
  says 0 uir-run <<'END'
%a = add 1 2
---
warning: f.uir: the program has no asserts, so running it checks nothing
  help: add one, or look at the results with --print or --show
  rule: docs/language.md#outputs
END
}

@test "a pipe gives each warning once" {
  echo '%x = buffer 4 dtype=f32 slot=0' >f.uir
  for pipe in 'uir-parse f.uir | uir-check | uir-desugar' 'uir-desugar f.uir | uir-parse | uir-check' \
    'uir-parse f.uir | uir-desugar'; do
    run --separate-stderr bash -c "$pipe"
    [[ $(grep -c '^warning: f.uir:1: the buffer %x is never used' <<<"$stderr") == 1 ]]
  done
}

@test "uir-check warns again about a saved stage" {
  echo '%x = buffer 4 dtype=f32 slot=0' | uir-desugar -w >saved.uir
  run --separate-stderr uir-check saved.uir
  contains "$stderr" "the buffer %x is never used"
}

@test "a misspelled mark is pointed out, but a mark and a remark are not" {
  program() { printf '%s\n' "$1" '%x = buffer 4 dtype=f32 slot=0 data=[1.0 2.0 3.0 4.0]' '%v = load %x' >f.uir; }
  for comment in '# buffer: input "x" [2, 2]' '# buffer: output x [4]' '#buffer: constant' '# buffer: input "x"'; do
    program "$comment"
    run -0 --separate-stderr uir-check f.uir
    contains "$stderr" "warning: f.uir:2: \`$comment\` is not a mark, and is ignored"
  done
  for comment in '# buffer: input "x" [2 2]' '# buffer: constant' '# buffer: the weights' '# buffer input'; do
    program "$comment"
    run -0 --separate-stderr uir-check f.uir
    expect_stderr ""
  done
}
