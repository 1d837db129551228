#!/usr/bin/env bats
# The docs show what the tools really print. `tests/transcript.py --update PAGE` refreshes a page.
load common

transcript() { "$ROOT/tests/transcript.py" --bin "$UIR_BIN" "$@"; }

@test "the README and CONTRIBUTING show real output" {
  transcript "$ROOT"/*.md
}

@test "the reference and the guides show real output" {
  transcript "$ROOT"/docs/*.md
}

@test "the tools' pages show real output" {
  transcript "$ROOT"/docs/tools/*.md
}

@test "the tutorial shows real output" {
  transcript "$ROOT"/docs/tutorial/*.md
}

@test "the tutorial's timing commands run, though their output cannot be shown" {
  ln -s "$ROOT/examples" examples
  local fence='```' page
  printf '%s\n' '# uir schedule 1' 'kernel %sum' 'order i k j' >my.schedule
  for page in 8-emit-c:2 9-schedules:1; do
    run -0 bash -eo pipefail -c "$(sed -n "/^${fence}sh/,/^$fence\$/{/^$fence/!p}" "$ROOT/docs/tutorial/${page%:*}.md")"
    [[ $(grep -c GFLOP/s <<<"$output") == "${page#*:}" ]]
  done
}

@test "a page that shows the wrong output fails, and --update mends it" {
  printf '%s\n' '```console' '$ false' '$ echo $?' '0' '```' >page.md
  run -1 transcript page.md
  contains "$output" $'-0\n+1'
  transcript --update page.md
  transcript page.md
}

@test "every tool has a page" {
  for tool in "$UIR_BIN"/uir-*; do
    ls "$ROOT/docs/tools/${tool##*/}.md"
  done
}

@test "every link between pages leads somewhere" {
  while IFS=: read -r page link; do
    link=${link#*']('}
    [[ $link == http* ]] || ls -d "${page%/*}/$link" >/dev/null
  done < <(grep -oE '[^[]\]\([^)# ]+' "$ROOT"/*.md -r "$ROOT/docs" --include='*.md')
}

@test "every example is valid, free of warnings, and passes its asserts" {
  for example in "$ROOT"/examples/*.uir; do
    run -0 --separate-stderr mlc.sh check "$example"
    expect_stderr ""
    mlc.sh run -w "$example"
  done
}
