#!/usr/bin/env bats
# A 10-411 test has the same outcome after any stage.
# shellcheck disable=SC2154  # Bats sets output.
load common

# keeps OUTCOME [WEEK]: the test on stdin, after each stage alone and after all those up to it.
keeps() {
  cat >test.uir
  uir-check -w --dialect=10-411 --week="${2-7}" test.uir -o source.uir
  cp source.uir piped.uir
  for stage in desugar simplify rangeify 'tile --min-work=0' linearize; do
    read -ra command <<<"uir-$stage"
    "${command[@]}" source.uir -o alone.uir
    "${command[@]}" piped.uir -o piped.uir
    run --separate-stderr -0 uir-outcome --week="${2-7}" source.uir alone.uir piped.uir
    expect_stdout "$(printf "$1 %s.uir\n" source alone piped)"
    grep -q '= buffer\|^%out ' source.uir || continue
    uir-equiv --trials 20 source.uir alone.uir
    uir-equiv --trials 20 source.uir piped.uir
  done
}

@test "a loss that only its gradient used is left out" {
  keeps MATCH <<<'%w = stage 5.0 %loss = add %w %w %g = gradient %loss %w %ok = assert %g 2.0'
  keeps MISMATCH <<<'%w = stage 5.0 %loss = mul %w %w %g = gradient %loss %w %ok = assert %g 5.0'
  lacks "$(uir-desugar source.uir)" %loss
}

@test "the accumulator of a reduce has no last version" {
  keeps MATCH <<<'%rows = reduce [[2 7 1] [8 2 8]] op=max %ok = assert %rows [8 7 8]'
}

@test "buffers stay, with their last contents, when the assert stops needing them" {
  keeps MATCH <<'END'
%A = buffer 2 [1.5 2.5] dtype=f32 slot=0
%B = buffer 2 dtype=bool slot=1
%a = load %A
%less = cmplt %a [2.0 2.0]
%put = store %B %less
%B1 = after %B %put
%b = load %B1
%never = mul %b [false false]
%ok = assert %never [false false]
END
  (($(grep -c '_tie.* = load' piped.uir) == 1))
  # The ties do not reach the C.
  sed '/assert/d' test.uir | mlc.sh render -w --dialect=10-411 - >plain.c
  mlc.sh render --dialect=10-411 - <test.uir | diff plain.c -
}

@test "a tie adds no loop to a program that has none" {
  keeps MISMATCH <<<'%A = buffer 3 [3 4 5] dtype=i32 slot=0 %B = buffer 1 dtype=i32 slot=1
    %b = load %B %first = index %b 0 %zero = mul %first 0
    %at = shrink %A %zero [2] %a = load %at %ok = assert %a [3 5]'
  grep -q _tie piped.uir
  mlc.sh render --verify-each source.uir >/dev/null
}

@test "%out stays: as a constant, as a tensor, and as the body of a call" {
  keeps MATCH 1 <<<'%out = add 20 3 %less = cmplt %out 30 %ok = assert %less true'
  keeps MATCH <<<'%out = expand 2.0 [2 3] %sum = reduce %out op=add pop=2 %ok = assert %sum 12.0'
  keeps MATCH 1 <<<'%p = param [] [2 9] slot=1 dtype=i32 addrspace=ALU %out = mul %p %p
    %square = call %out false 7 %ok = assert %square 49'
}

@test "a use that holds a load before its loop stays, though nothing needs its value" {
  keeps MATCH <<'END'
%M = buffer 1 [10] dtype=i32 slot=0
%i = range 4
%at = shrink %M 0 []
%old = load %at
%new = add %old %i
%put = store %at %new
%loop = end %put %i
%M1 = after %M %loop
%got = load %M1
%pin = cast %old dtype=f32
%w = stage 1.0
%loss = add %w %pin
%g = gradient %loss %w
%one = cast %g dtype=i32
%scaled = mul %got [%one]
%ok = assert %scaled [13]
END
}

@test "a tie to something in a loop does not pull the assert in" {
  keeps MATCH <<'END'
%M = buffer 1 dtype=f32 slot=0
%N = buffer 1 dtype=i32 slot=1
%i = range 0
%listed = store %M [4.0]
%at = shrink %N %i []
%put = store %at %i
%loop = end %listed %put %i
%M1 = after %M %listed
%N1 = after %N %loop
%m = load %M1
%n = load %N1
%first = index %m 0
%x = stage 3.0
%loss = add %x %first
%g = gradient %loss %x
%zero = index %n 0
%real = cast %zero dtype=f32
%sum = add %g %real
%ok = assert %sum 1.0
END
}

@test "a program that is no test is printed as it is" {
  run -0 uir-desugar --dialect=10-411 -w - <<<'%B = buffer 1 dtype=i32 slot=0 %unused = add 1 2 %ok = assert 1 1'
  contains "$output" %unused
  lacks "$output" _tie
}
