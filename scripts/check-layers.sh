#!/usr/bin/env bash
# usage: check-layers.sh [SOURCE_FOLDER]
# Checks that each folder of src/ includes only itself and the layers beneath it.
set -euo pipefail
cd "${1:-src}"

declare -A beneath=(
  [support]=''
  [ir]='support'
  [lang]='support ir'
  [onnx]='support ir lang run'
  [loops]='support ir lang'
  [run]='support ir lang'
  [schedule]='support ir lang loops'
  [emit]='support ir lang loops'
  [driver]='support ir lang loops schedule emit run'
  [tune]='support ir lang loops schedule emit run driver'
  [dev]='support ir lang loops schedule emit run driver'
)

status=0
for layer in *; do
  [[ -v beneath[$layer] ]] || { echo "src/$layer is not a layer: give it a row in $0" && exit 1; }
  while IFS=: read -r file line used; do
    used=${used#*\"}
    [[ " embedded $layer ${beneath[$layer]} " == *" $used "* ]] && continue
    echo "src/$file:$line: $layer may not include $used" && status=1
  done < <(grep -rnoE '^ *#include "[a-z]+' "$layer")
done
exit "$status"
