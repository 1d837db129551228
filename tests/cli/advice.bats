# Advice on the usual mistakes. Where it spells a cure, the cure is pasted in and run.
# shellcheck disable=SC2154  # Bats sets stderr.
# shellcheck disable=SC2016  # Messages quote code in backticks.
load common
load diagnostics

# The statements that the last run's help spells, one a line.
spelled() { grep 'help:' <<<"$stderr" | grep -o '`%[^`]* = [^`]*`' | tr -d '`'; }

# means LINE VALUE OPTION...: LINE is refused, and what is advised for it gives %r that value.
means() {
  local known=('%a = add 7 0' '%b = add 2 0' '%yes = cmplt 0 1' '%v = stack 4 5 6' '%r_1 = add 0 0')
  printf '%s\n' "${known[@]}" "$1" >f.uir
  run -2 --separate-stderr uir-check "${@:3}" f.uir
  { printf '%s\n' "${known[@]}" && spelled; } >cured.uir
  run -0 uir-run --show %r "${@:3}" cured.uir
  [[ $output == *" = $2" ]] || { echo "$1 gave $output" && false; }
}

@test "operators, calls and subscripts are respelled, in each dialect and in week 1" {
  for week in --dialect=classic --dialect=10-411 '--dialect=10-411 --week=1'; do
    read -ra options <<<"$week"
    while IFS=$'\t' read -r value expression; do
      means "%r = $expression" "$value" "${options[@]}"
    done <<'END'
15	1 + %a * %b
4	%a-%b-1;
-18	-(%a + %b) * 2
3	%a / %b
1	%a % %b
7	%a << 2 >> %b
50	%a ** 2 + 1
-6	~%a ^ %b
false	%a == %b
true	%a != %b && %a > %b
true	%a <= 7 and not %a >= 8
true	!%yes || True
2	%a < %b ? %a : %b
7	%a if %yes else %b
7	max(%a, %b - 1)
6	%v[%b]
6	index %v %b + -1 * 0
9	add (mul %a -1) 16
1	(int)%yes
END
  done
}

@test "lists in parentheses, methods and floats are respelled" {
  for dialect in classic 10-411; do
    for line in 'reshape %v shape=(3 1)' 'reshape %v shape=(3,1)' 'reshape %v (3, 1)' \
      'np.reshape(%v, [3, 1])' '%v.reshape(3, 1)'; do
      means "%r = $line" '[[4] [5] [6]]' --dialect=$dialect
    done
    means '%r = float(%a) / 2.0f' 3.5 --dialect=$dialect
  done
  means '%r = const 2 + 3' 5
}

@test "the error names the habit, and marks it" {
  refuses <<'END'
%n = const 9
%half = %n // 2
%n += 1
%cube = %n ** 3
---
invalid: f.uir:2:12: there is no operator `//`: a statement names its op first
    2 | %half = %n // 2
      |            ^~
  help: write `%half = div %n 2`; `div` rounds toward zero, not down
  rule: docs/language.md#text
invalid: f.uir:3:4: there is no `+=`: a name keeps its value
    3 | %n += 1
      |    ^
  help: write `%n_1 = add %n 1`
  rule: docs/language.md#text
invalid: f.uir:4:12: there is no operator `**`: a statement names its op first
    4 | %cube = %n ** 3
      |            ^~
  help: there is no power: use `mul`, or `exp2` of the exponent times `log2 X`
  rule: docs/language.md#text
END
}

@test "statements of other languages are told what stands for them" {
  for dialect in classic 10-411; do
    while IFS=$'\t' read -r advice line; do
      printf '%s\n' '%m = alloc 2 dtype=i32' "$line" >f.uir
      run -2 --separate-stderr uir-check --dialect=$dialect f.uir
      contains "$stderr" "$advice"
    done <<'END'
`%i = range N`	for n in range(3):
pick with `where`	if (%m) {
`shrink` the memory	%m[1] = 5
a comment starts with #	/* note */
`%m_1 = add %m 1`	%m += 1
nothing is declared	int n = 5;
END
  done
}

# clamps REASON OPTION...: the program on stdin is refused for its statement %at. With the advice
# followed, it is valid and its assert holds.
clamps() {
  cat >f.uir
  run -2 --separate-stderr uir-run "${@:2}" f.uir
  contains "$stderr" "help: $1"
  [[ $stderr =~ use\ (%[a-z_0-9]+)\ in\ place\ of\ (%[a-z_]+) ]]
  local new=${BASH_REMATCH[1]} old=${BASH_REMATCH[2]}
  { sed '/^%at /,$d' f.uir && spelled && sed -n "/^%at /s/$old/$new/; /^%at /,\$p" f.uir; } >cured.uir
  uir-run "${@:2}" cured.uir
}

@test "an offset that a where guards gets a clamp that works" {
  clamps 'a `where` does not narrow' <<'END'
%table = buffer 3 dtype=i32 slot=0 data=[10 20 30]
%at_max = stack -2 1 5
%n = index %at_max 1
%fits = cmplt %n 3
%safe = where %fits %n 2
%at = shrink %table %safe shape=[]
%got = load %at
%ok = assert %got 20
END
}

@test "so does an index whose element a where masks, and an argument with limits" {
  clamps 'a `where` computes both arms' --dialect=10-411 <<'END'
%n = index [-1 2 3] 1
%at = index [10 20 30] %n
%twice = add %at %at
%fits = cmplt %n 3
%got = where %fits %twice 0
%ok = assert %got 60
END
  clamps 'a `where` does not narrow' --dialect=10-411 <<'END'
%p = param [] [2 5] slot=0 dtype=i32 addrspace=ALU
%n = index [0 4 9] 1
%fits = cmplt %n 6
%safe = where %fits %n 5
%at = call %p %safe
%ok = assert %at 4
END
}

@test "an offset that is just wrong gets no clamp, even near a where" {
  printf '%s\n' '%m = alloc 3 dtype=i32' '%i = range 4' '%at = shrink %m %i shape=[]' '%x = load %at' \
    '%low = cmplt %x 0' '%y = where %low 0 %x' >f.uir
  run -2 --separate-stderr uir-check f.uir
  lacks "$stderr" help:
}

@test "a classic index that fails under a where is told why" {
  printf '%s\n' '%v = stack 1 2' '%n = add 1 1' '%x = index %v %n' '%fits = cmplt %n 2' \
    '%y = where %fits %x 0' '%ok = assert %y 0' >f.uir
  run -2 --separate-stderr uir-run f.uir
  contains "$stderr" 'both arms, so clamp it: `max %n 0`, and then `mod` of that by 2'
}

@test "a failed assert says which load reads an old version" {
  says 1 uir-run <<'END'
%m = buffer 2 dtype=i32 slot=0
%left = shrink %m 0 shape=[]
%first = store %left 5
%m1 = after %m %first
%right = shrink %m1 1 shape=[]
%second = store %right 6
%m2 = after %m1 %second
%cell = shrink %m 1 shape=[]
%seen = load %cell
%twice = add %seen %seen
%ok = assert %twice 12
---
assert failed: %ok
  at f.uir:11
  left:  %twice = 0
  right: 12
  hint: %seen reads %m, the version from before the store %second on line 6
  to see that store, load from %m2, or from a view of %m2
END
}

@test "a load after a loop is stale, but the one that the loop updates is not" {
  printf '%s\n' '%m = alloc 1 dtype=i32' '%cell = shrink %m 0 shape=[]' '%i = range 3' '%old = load %cell' \
    '%new = add %old %i' '%put = store %cell %new' '%loop = end %put %i' '%m1 = after %m %loop' >sum.uir
  for dialect in classic 10-411; do
    [[ $dialect == classic ]] || sed -i 's/shape=//' sum.uir
    printf '%s\n' '%all = load %m' '%sum = index %all 0' '%ok = assert %sum 4' | cat sum.uir - >f.uir
    run -1 --separate-stderr uir-run --dialect=$dialect f.uir
    contains "$stderr" 'load from %m1'
    sed -i 's/load %m$/load %m1/' f.uir
    run -1 --separate-stderr uir-run --dialect=$dialect f.uir
    lacks "$stderr" hint:
  done
}

# A 2 by 2 table of sums of 3 terms. The reset's offset is $1.
table_of_sums() {
  cat <<END
%table = buffer 4 dtype=i32 slot=0
%sum = alloc 1 dtype=i32
%row = range 2
%col = range 2
%with_row = mul %row 0
%with_col = mul %col 0
%start = shrink %sum $1 shape=[]
%clear = store %start 0
%sum1 = after %sum %clear
%k = range 3
%cell = shrink %sum1 0 shape=[]
%old = load %cell
%base = mul %row 2
%place = add %base %col
%term = mul %place %k
%new = add %old %term
%keep = store %cell %new
%terms = end %keep %k
%sum2 = after %sum1 %terms
%total = load %sum2
%at = shrink %table %place shape=[1]
%put = store %at %total
%cols = end %put %col
%rows = end %cols %row
%done = after %table %rows
END
}

@test "a reset that falls out of its loop gets a warning, and the cure works" {
  for offset in 0 %with_row; do
    { table_of_sums $offset && cat; } <<'END' | warns
---
warning: f.uir:8: %sum is reset once, before the loop %col, not on each trip: this store does not depend on %col
    8 | %clear = store %start 0
   17 | %keep = store %cell %new  <- so each trip of %col goes on from the last
  help: to hold it in the loop, add `mul %col 0` to its offset; if a running total is meant, write it above %col
  rule: docs/language.md#placement
END
  done
  table_of_sums 0 | sed 's/shape=//' >f.uir
  contains "$(uir-check --dialect=10-411 f.uir 2>&1)" 'is reset once'
  table_of_sums %with_col >f.uir
  run -0 uir-run --print f.uir
  expect_stdout '%table: i32[4] = [0 3 6 9]'
}

@test "a running total, and one sum over all the loops, get none" {
  table_of_sums 0 >all.uir
  { sed '3,6d; 9q' all.uir && sed -n '3,6p; 10,$p' all.uir && echo ---; } | warns
  { sed '18q' all.uir && printf '%s\n' '%cols = end %terms %col' '%rows = end %cols %row' \
    '%sum2 = after %sum1 %rows' '%all = load %table' ---; } | warns
}

@test "--why-not names the rule that got to an operand first, and skips poor candidates" {
  echo 'mine: (max (xor (shl x 2) y) (max y 9)) => y' >my.rules
  says 0 uir-simplify --rules my.rules --why-not mine <<'END'
%x = param 0 dtype=i32
%y = param 1 dtype=i32
%wide = shl %x 2
%mixed = xor %y %wide
%floor = max %y 9
%out = max %mixed %floor
---
mine: (max (xor (shl x 2) y) (max y 9)) => y
It applied 0 times. Where it did not, these came closest:
f.uir:6: %out = (max (xor %y %wide) (max %y 9))
  the built-in rule shl-constant rewrote an operand first, at f.uir:3: %wide: (shl %x 2) => (mul %x 4)
  the subpattern (shl x 2) does not match the i32 %wide = (mul %x 4)
END
}

@test "--random gives data to the buffers that have none" {
  run -0 uir-run --random --show %z --max-elements=4 "$ROOT/examples/layer.uir"
  [[ $output =~ [1-9][0-9]*\.0 ]]
  [[ $(uir-run --random --show %z --max-elements=4 "$ROOT/examples/layer.uir") == "$output" ]]
  uir-run --random "$ROOT/examples/dot.uir"
  uir-run --random --print --week=9 "$ROOT/examples/gpu/bytes.uir" >interpreted
  uir-run --random --print --week=9 "$ROOT/examples/gpu/bytes.uir" --native -O0 | cmp - interpreted
}

@test "--explain claims vector code exactly when the C has some" {
  cat >f.uir <<'END'
%wanted = buffer 64 dtype=bool slot=0
%data = buffer 8192 dtype=f32 slot=1
%flags = load %wanted
%line = reshape %flags shape=[1 64]
%grid = expand %line shape=[128 64]
%test = reshape %grid shape=[8192]
%x = load %data
%root = sqrt %x
%y = where %test %root %x
%put = store %data %y
%done = after %data %put
END
  run -0 --separate-stderr mlc.sh render --explain --target=avx2 f.uir
  contains "$stderr" 'is vector code'
  contains "$output" '*(f32x8 *)&data['
  run -0 --separate-stderr mlc.sh render --explain --target=generic f.uir
  lacks "$stderr" 'is vector code'
  lacks "$stderr" 'in vectors'
}
