# uir-run: verdicts, their messages, and what it shows.
# shellcheck disable=SC2154  # Bats sets stderr.
load common

running_total() {
  cat >total.uir <<'END'
%m = buffer 1 dtype=i32 slot=0
%row = range 2
%column = range 2
%cell = shrink %m 0 shape=[]
%old = load %cell
%gap = add %row %column
%new = add %old %gap
%write = store %cell %new
%inner = end %write %column
%outer = end %inner %row
%done = after %m %outer
END
}

@test "a failed scalar assert shows both values and their distance" {
  printf '%s\n' '%x = add 0.1 0.6' '%fine = assert 1 1' '%sum = assert %x 0.7' >f.uir
  run -1 --separate-stderr uir-run f.uir
  expect_stderr <<'END'
assert failed: %sum
  at f.uir:3
  left:  %x = 0.70000005
  right: 0.7
  1 ulp apart
END
}

@test "a failed tensor assert shows the first position that differs" {
  cat >f.uir <<'END'
%row = stack 1 1 5
%flat = reshape %row shape=[1 3]
%got = expand %flat shape=[2 3]
%want = expand 1 shape=[2 3]
%ok = assert %got %want
END
  run -1 --separate-stderr uir-run f.uir
  expect_stderr <<'END'
assert failed: %ok
  at f.uir:5
  left:  %got = [[1 1 5] [1 1 5]]
  right: %want = [[1 1 1] [1 1 1]]
  2 of 6 elements differ, first at [0 2]: 5 and 1
END
}

@test "a runtime error in a loop gives the operands and the counters" {
  running_total
  sed -i 's/^%new = .*/%left = add %gap -2\n%new = div %old %left/' total.uir
  printf '%s\n' '%end = load %done' '%first = index %end 0' '%ok = assert %first 0' >>total.uir
  run -2 --separate-stderr uir-run total.uir
  expect_stderr <<'END'
invalid: total.uir:8: division by zero in `div`, of %old = 0 by %left = 0
    8 | %new = div %old %left
  on the trip with %row = 1, %column = 1
  rule: docs/language.md#runtime-errors
END
}

@test "a runtime error in a call gives the chain of calls" {
  cat >f.uir <<'END'
%p = param 0 dtype=i32
%power = shl 1 %p
%twice = mul %p 2
%inner = call %power %twice
%outer = call %inner 20
%ok = assert %outer 0
END
  run -2 --separate-stderr uir-run f.uir
  expect_stderr <<'END'
invalid: f.uir:2: the shift count is outside 0..31 in `shl`, of 1 by 40
    2 | %power = shl 1 %p
  in the call %inner on line 4
  in the call %outer on line 5
  rule: docs/language.md#runtime-errors
END
}

@test "a chain of 10,000 calls is run, and abridged in its error" {
  awk 'BEGIN {
    print "%p = param 0 dtype=i32\n%f0 = div 1 %p"
    for (i = 1; i < 10000; i++) printf "%%f%d = call %%f%d %%p\n", i, i - 1
    print "%x = call %f9999 0\n%ok = assert %x 1"
  }' >f.uir
  run -2 --separate-stderr uir-run f.uir
  contains "$stderr" 'in 9990 more calls'
  contains "$stderr" 'in the call %x on line 10002'
}

@test "each other runtime error says what it saw" {
  error_of() {
    printf '%s\n' "$@" '%ok = assert %x %x' >f.uir
    run -2 --separate-stderr uir-run f.uir
    first_line=${stderr%%$'\n'*}
  }
  error_of '%v = stack 1.0 3e9' '%x = cast %v dtype=i32'
  [[ $first_line == $'invalid: f.uir:2: the value does not fit in i32 in `cast` at element [1], of %v = 3000000000.0' ]]
  error_of '%x = cast nan dtype=i32'
  [[ $first_line == $'invalid: f.uir:1: NaN has no i32 value in `cast`, of nan' ]]
  error_of '%v = stack 1 2' '%i = add 1 1' '%x = index %v %i'
  [[ $first_line == 'invalid: f.uir:3: the index %i = 2 is outside 0..1, axis 0 of %v: i32[2]' ]]
  error_of '%x = param 3 dtype=f32'
  [[ $first_line == 'invalid: f.uir:1: param 3 has no value, since it is reached outside any call' ]]
}

@test "--show gives a value for each trip, and --print the final buffers" {
  running_total
  run -0 --separate-stderr uir-run total.uir --show %new --show m --print
  expect_stdout <<'END'
%new: i32 = 0  # %row = 0, %column = 0
%new: i32 = 1  # %row = 0, %column = 1
%new: i32 = 2  # %row = 1, %column = 0
%new: i32 = 4  # %row = 1, %column = 1
%m: i32[1] = [0]
%m: i32[1] = [4]
END
}

@test "--show counts the trips that it leaves out, and says when there are none" {
  running_total
  echo '%unused = mul %row 3' >>total.uir
  run -0 --separate-stderr uir-run total.uir --show row --show unused --max-elements=1
  expect_stdout <<'END'
%row: i32 = 0  # %row = 0
%row: and 1 more trip
%unused: never runs; its loop makes no trips, or no effect there uses it
END
}

@test "--show refuses a name that has no value" {
  running_total
  run -64 --separate-stderr uir-run total.uir --show nothing
  contains "$stderr" 'the program has no %nothing'
  run -64 --separate-stderr uir-run total.uir --show write
  contains "$stderr" '%write has no value'
}

@test "--steps feeds the buffers back, and the asserts see the last step" {
  running_total
  printf '%s\n' '%all = load %done' '%sum = index %all 0' '%ok = assert %sum 12' >>total.uir
  run -0 --separate-stderr uir-run total.uir --steps=3 --print --time
  expect_stdout '%m: i32[1] = [12]'
  [[ $stderr =~ ^time:\ .*\ for\ 3\ steps,\ .*\ each,\ .*\ GFLOP/s,\ .*\ GB/s$ ]]
  run -1 uir-run total.uir --steps=2
  run -64 uir-run total.uir --steps=0
}

@test "100,000 stores in sequence are run" {
  awk -v kind=stores -v count=100000 -f "$ROOT/bench/programs.awk" >f.uir
  run -0 --separate-stderr uir-run f.uir --print
  contains "$output" '[0 1 2 ... 99997 99998 99999]'
}
