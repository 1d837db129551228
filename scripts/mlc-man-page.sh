#!/usr/bin/env bash
# usage: mlc-man-page.sh PATH/TO/mlc.sh
# Turns the script's --help into a man page. The tools write their own, in src/driver/cli/help.cpp.
set -euo pipefail

version=$("$1" --version)
echo ".TH MLC 1 \"\" \"uir ${version#* }\""
"$1" --help | sed -E '
  s/-/\\-/g
  1 s/^mlc: (.*)/.SH NAME\nmlc \\- \1/
  s/^Usage: /.SH SYNOPSIS\n.nf\n/
  s/^ {7}mlc/mlc/
  s/^([A-Z][a-z]+):$/.fi\n.SH \U\1/
  s/^ {24}//
  s/^  (mlc.*)/.br\n\1/
  s/^  (.*[^ ])  +(.*)/.TP\n\\fB\1\\fR\n\2/
  s/^$/.PP/'
echo ".SH SEE ALSO"
for tool in "${1%/*}"/uir-*; do echo ".BR ${tool##*/} (1)"; done
