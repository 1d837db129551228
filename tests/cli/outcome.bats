# uir-outcome: the 10-411 grader's verdicts, its budgets and its rules for test files.
# shellcheck disable=SC2154  # Bats sets stderr.
load common

# outcome WEEK WORD [REASON], with the test on stdin
outcome() {
  cat >t.uir
  run --separate-stderr -0 uir-outcome --week="$1" t.uir
  expect_stdout "$2 t.uir"
  contains "$stderr" "${3-}"
}

# A chain of $1 distinct nodes, and then a literal and the assert.
chain() {
  echo '%v1 = 0'
  for ((i = 2; i <= $1; ++i)); do echo "%v$i = max %v$((i - 1)) 0"; done
  echo "%ok = assert %v$1 1"
}

@test "one line for each file, in order, with the reasons on stderr only" {
  echo '%q = div -7 2 %ok = assert %q -4' >floors.uir
  echo '%q = div -7 2 %ok = assert %q -3' >truncates.uir
  echo '%ok = assert 1 true' >invalid.uir
  run --separate-stderr -0 mlc.sh --dialect=10-411 floors.uir truncates.uir invalid.uir missing.uir
  expect_stdout <<'END'
MATCH floors.uir
MISMATCH truncates.uir
REJECTED invalid.uir
REJECTED missing.uir
END
  contains "$stderr" 'assert failed: %ok'
  contains "$stderr" 'invalid: invalid.uir:1:'
  contains "$stderr" 'invalid: missing.uir:'
}

@test "classic has no outcomes" {
  run --separate-stderr -64 uir-outcome --dialect=classic f.uir
}

@test "a test has one assert, at its end" {
  outcome 2 REJECTED 't.uir:1: a test needs an assert' <<<'%a = 1'
  outcome 2 REJECTED 'only one assert' <<<'%a = assert 1 1 %b = assert 1 1'
  outcome 2 REJECTED 'a test ends with its assert' <<<'%a = assert 1 1 %b = 1'
  outcome 2 MATCH <<<'%a = assert 1 1 %alias = %a'
}

@test "everything feeds the assert, as written and not as expanded" {
  outcome 2 MATCH <<<'%unused = add 0x1 2 %a = add 1 2 %ok = assert %a 3'
  outcome 2 REJECTED '%b does not' <<<'%a = neg 3 %b = mul 3 -1 %ok = assert %a -3'
  outcome 2 REJECTED '%b does not' <<<'%a = add 1 1 %b = add %a 1 %ok = assert 1 1'
  lacks "$stderr" '%a does not'
}

@test "a param must be inside a call, and an ignored argument is not" {
  param='%p = param [] slot=0 dtype=i32 addrspace=ALU'
  outcome 1 MATCH <<<"$param %c = call %p 5 %ok = assert %c 5"
  outcome 1 REJECTED 'outside any call' <<<"$param %c = call 5 %p %ok = assert %c 5"
}

@test "a byte-order mark is refused here, though the other tools take it" {
  outcome 2 REJECTED 'byte-order mark' < <(printf '\xef\xbb\xbf%%ok = assert 1 1')
  uir-check --dialect=10-411 t.uir
}

@test "week 1 allows 4096 bytes, whatever they are" {
  outcome 1 MATCH < <(printf '%-4096s' '%ok = assert 1 1')
  outcome 1 OVERBUDGET '4097 bytes' < <(printf '%-4097s' 'nonsense')
  outcome 2 MATCH < <(printf '%-4097s' '%ok = assert 1 1')
}

@test "week 1 allows 99 nodes and 299 edges" {
  outcome 1 MISMATCH < <(chain 97)
  outcome 1 OVERBUDGET '100 nodes' < <(chain 98)
  outcome 1 MATCH <<<"%a = index [$(printf '0 %.0s' {1..295})] 0 %ok = assert %a 0"
  outcome 1 OVERBUDGET '300 edges' <<<"%a = index [$(printf '0 %.0s' {1..296})] 0 %ok = assert %a 0"
}

@test "week 1 pays for a body at every call" {
  doubling() {
    echo '%p = param [] slot=0 dtype=i32 addrspace=ALU %f0 = add %p 1'
    for ((i = 1; i <= $1; ++i)); do echo "%g$i = call %f$((i - 1)) %p %f$i = call %f$((i - 1)) %g$i"; done
    echo "%r = call %f$1 0 %ok = assert %r $((1 << $1))"
  }
  outcome 1 MATCH < <(doubling 10)
  outcome 1 OVERBUDGET '1310718 units of static cost' < <(doubling 18)
}
