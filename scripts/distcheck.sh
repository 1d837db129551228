#!/usr/bin/env bash
# Builds a fresh clone of HEAD, installs and packages it, deletes the clone, and then compiles and
# runs a program and a model with each of the three results.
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
protoc --encode=uir.onnx.proto.Model -Iclone/src/onnx schema.proto >net.onnx <<'END'
opsets { version: 17 }
graph {
  nodes { op: "MatMul" inputs: ["x", "w"] outputs: "sums" }
  nodes { op: "Relu" inputs: "sums" outputs: "y" }
  weights { name: "w" element_type: 1 shape: [2, 2] floats: [1, -2, 3, -4] }
  inputs { name: "x" type { tensor { element_type: 1 shape { axes { size: 1 } axes { size: 2 } } } } }
  outputs { name: "y" }
}
END
cat >main.c <<'END'
#include "net.h"
int main(void) {
  float x[] = {5, 6}, y[] = {-1, -1};
  net(x, y);
  return y[0] != 23 || y[1] != 0;
}
END
rm -rf clone

for prefix in moved tarball deb/usr; do
  examples=$prefix/share/doc/uir/examples
  "$prefix/bin/mlc" render "$examples/matmul.uir" | cc -std=c11 -O2 -x c -c - -o matmul.o
  "$prefix/bin/mlc" run "$examples/softmax.uir" --native
  "$prefix/bin/mlc" render net.onnx --name=net --header=net.h -o net.c
  cc -std=c11 -O2 main.c net.c -o net
  ./net
  echo "$prefix: works"
done
