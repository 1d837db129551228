#!/usr/bin/env bats
# What a native run says of its time: the profile, and the line of progress.
# shellcheck disable=SC2154  # Bats sets stderr.
load common
load models

@test "--profile names a model's nodes, and its shares add up" {
  conv_net
  run -0 --separate-stderr mlc.sh run m.onnx --native --target=generic --time --profile --steps=3
  contains "$stderr" 'time  share  GFLOP/s  kernel'
  for node in 'Conv "stem"' 'Conv "depthwise"' 'MaxPool "pooled"' 'Gemm "dense"'; do
    contains "$stderr" "$node"
  done
  grep -oP '[\d.]+(?=%)' <<<"$stderr" | awk '{ sum += $1 } END { exit sum < 98 || sum > 102 }'
  run -64 mlc.sh run m.onnx --profile
}

@test "a slow build shows progress on a terminal, and not on a pipe" {
  printf '%s\n' '#!/bin/sh' 'case "$*" in *.c*) sleep 1.2 ;; esac' 'exec cc "$@"' >slow-cc
  chmod +x slow-cc
  cp "$ROOT/examples/dot.uir" .
  export CC=$PWD/slow-cc
  XDG_CACHE_HOME=$PWD/a uir-run --native dot.uir --print 2>&1 | cat >piped &
  XDG_CACHE_HOME=$PWD/b script -qec 'uir-run --native dot.uir --print' /dev/null </dev/null >shown
  wait $!
  contains "$(cat shown)" $'\rcompiling the C: 1 s'
  contains "$(cat shown)" $'\r\e[K'
  contains "$(cat piped)" '[70.0]'
  lacks "$(cat piped)" compiling
}
