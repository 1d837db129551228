#!/usr/bin/env bash
# Builds a fresh clone of HEAD, installs and packages it, deletes the clone, and then compiles and
# runs a program with each of the three results.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git clone --quiet "$(dirname "$0")/.." "$scratch/clone"
cd "$scratch"

make -C clone install package PREFIX="$scratch/installed" BUILD=build
mv installed moved
mkdir tarball
tar -xf clone/build/uir-*.tar.gz -C tarball --strip-components=1
dpkg-deb --extract clone/build/uir_*.deb deb
rm -rf clone

for prefix in moved tarball deb/usr; do
  examples=$prefix/share/doc/uir/examples
  "$prefix/bin/mlc" render "$examples/matmul.uir" | cc -std=c11 -O2 -x c -c - -o matmul.o
  "$prefix/bin/mlc" run "$examples/softmax.uir" --native
  echo "$prefix: works"
done
