#!/usr/bin/env bash
# usage: compile_time.sh BUILD
# Prints a table of how quick the compiler itself is. Each figure is a ratio of two best times from
# this run, so that it means the same on a faster machine.
set -euo pipefail
export LC_ALL=C
bin=$(cd "$1/bin" && pwd)
here=$(cd "$(dirname "$0")" && pwd)
declare -a passes=()
# shellcheck disable=SC2034  # routes.sh fills these too
declare -A kinds=() takers=()
# shellcheck source=/dev/null
source "$bin/../share/uir/routes.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# generate KIND COUNT: prints the path of a new program.
generate() { awk -v kind="$1" -v count="$2" -f "$here/programs.awk" >"$work/$1$2.uir" && echo "$work/$1$2.uir"; }

# microseconds COMMAND: how long the command line takes.
microseconds() {
  local start=${EPOCHREALTIME/./}
  eval "$1" >/dev/null || exit
  echo $((${EPOCHREALTIME/./} - start))
}

# row WHAT MEASURED FIGURE
row() { printf '| %s | %s | %s |\n' "$@"; }

median() { printf '%s\n' "$@" | sort -n | sed -n "$((($# + 1) / 2))p"; }

# compare WHAT RUNS COMMAND BASELINE: the two commands take turns.
compare() {
  local run times=() bases=() time base
  for ((run = 0; run < $2; run++)); do
    times+=("$(microseconds "$3")")
    bases+=("$(microseconds "$4")")
  done
  time=$(median "${times[@]}") base=$(median "${bases[@]}")
  row "$1" "$(awk "BEGIN { printf \"%.1f ms, %.1f ms\", $time / 1000, $base / 1000 }")" \
    "$(awk "BEGIN { printf \"%.1f\", $time / $base }")"
}

# peak_memory FILE STATEMENTS: the hungriest tool, as the file goes down the pipe.
peak_memory() {
  local input=$1 stage kilobytes most=0 hungriest=''
  for stage in run parse check "${passes[@]}" emit-c; do
    command time --format=%M --output="$work/peak" "$bin/uir-$stage" -w "$input" >"$work/$stage.out"
    [[ $stage == run ]] || input=$work/$stage.out
    kilobytes=$(<"$work/peak")
    if ((kilobytes > most)); then most=$kilobytes hungriest=uir-$stage; fi
  done
  row 'bytes a statement on that file, in any tool' "$hungriest, $((most / 1024)) MiB" $((most * 1024 / $2))
}

row what measured figure
row --- --- ---

mlc=$(printf %q "$bin/mlc.sh")
small=$(printf %q "$here/classifier.uir")
compare 'render of 50 statements, over a pipe of 8 cats' 41 \
  "$mlc render $small" "bash -c 'cat \"\$0\" | cat | cat | cat | cat | cat | cat | cat' $small"

million=$(generate statements 1000000)
compare 'run of a million scalar statements, over sort' 3 \
  "$mlc run $million" "sort --parallel=1 $million"
peak_memory "$million" 1000000

for case in statements:20000 stores:5000 kernels:100; do
  kind=${case%:*} count=${case#*:}
  compare "render of $((10 * count)) $kind, over $count" 3 \
    "$mlc render -w $(generate "$kind" $((10 * count)))" "$mlc render -w $(generate "$kind" "$count")"
done
