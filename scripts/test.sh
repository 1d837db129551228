#!/usr/bin/env bash
# usage: test.sh BUILD JOBS
# Runs the tests with CTest, which counts whole files, and then counts the tests inside them.
set -uo pipefail

ctest --test-dir "$1" --parallel "$2" --output-on-failure --no-tests=error --timeout 1200
status=$?

awk '
  /^\[ RUN      \]/ { ++unit }
  /^\[       OK \]/ { ++unit_passed }
  /^\[  SKIPPED \].* ms\)$/ { ++unit_skipped }
  /^1\.\.[0-9]+$/ { cli += substr($0, 4) }
  /^ok [0-9]+ / { if (/ # skip/) ++cli_skipped; else ++cli_passed }
  function report(name, all, passed, skipped) {
    printf "%s: %d passed, %d failed, %d skipped\n", name, passed, all - passed - skipped, skipped
  }
  END {
    report("GoogleTest", unit, unit_passed, unit_skipped)
    report("Bats", cli, cli_passed, cli_skipped)
  }' "$1/Testing/Temporary/LastTest.log" | tee "$1/test-counts.txt"
exit "$status"
