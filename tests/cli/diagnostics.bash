# For tests that hold a program and its exact diagnostics together, as one here-document: the
# program, a line of `---`, and what the tool should say.
# shellcheck disable=SC2154  # Bats sets status.

# says STATUS TOOL [OPTION...]
says() {
  local want=$1 text
  shift
  text=$(cat)
  printf '%s\n' "${text%%$'\n'---*}" >f.uir
  text=${text#*$'\n'---}
  run --separate-stderr "$@" f.uir
  expect_stderr "${text#$'\n'}"
  [[ $status == "$want" ]]
}

refuses() { says 2 uir-check "$@"; }
warns() { says 0 uir-check "$@"; }
