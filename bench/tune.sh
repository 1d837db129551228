#!/usr/bin/env bash
# usage: tune.sh SECONDS FOLDER FILE...
# Tunes each program or model from its default schedules, and prints a table of the gains. The
# schedules and the logs go in FOLDER. mlc.sh must be on PATH.
set -euo pipefail
seconds=$1 folder=$2 && shift 2
mkdir -p "$folder"

tune() {
  local name=${1##*/} options=(--fast-math --seconds="$seconds")
  name=${name%.*}
  case $name in
    minilm) options+=(--dim sequence_length=128) ;;
    minilm_16) options+=(--dim sequence_length=16) ;;
  esac
  rm -f "$folder/$name.schedule"
  CC=${CC:-clang} mlc.sh tune "$1" "${options[@]}" -o "$folder/$name.schedule" 2>"$folder/$name.log"
  awk -v name="$name" '/ tried, / { tried = $3 }
    END { printf "| %s | %d | %s |\n", name, tried, $3 == "the" ? "1.00" : $5 }' "$folder/$name.log"
}

printf '%s\n' '|  | candidates | speed-up |' '| --- | --- | --- |'
for file in "$@"; do tune "$file"; done |
  awk '{ print; sum += log($6) } END { printf "| **geometric mean** |  | **%.2f** |\n", exp(sum / NR) }'
