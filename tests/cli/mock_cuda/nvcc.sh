#!/usr/bin/env bash
# Stands in for nvcc, and builds for the CPU against runtime.h. It notes each build in ./compiles.
[[ $1 != --version ]] || exit 0
echo "$*" >>compiles
here=$(dirname "$(readlink -f "$0")") words=()
for word; do [[ $word =~ ^-(arch|Xcompiler|fmad|prec|lcublas) ]] || words+=("$word"); done
exec c++ -std=c++20 -fPIC -ffp-contract=off -I"$here" -include runtime.h -x c++ "${words[@]}" -O0
