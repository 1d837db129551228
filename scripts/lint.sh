#!/usr/bin/env bash
# usage: lint.sh BUILD JOBS CLANG_TIDY_CONFIG
# Lints every C++, shell and Python file of the project. Any finding is an error.
set -uo pipefail
build=$1 jobs=$2 tidy_config=$3 status=0

# each REGEX XARGS_WORD...: runs a command on the project's files whose paths match.
each() {
  find . \( -path './build*' -o -path ./.git \) -prune -o -type f -print | cut -c 3- | sort |
    { grep -E "$1" || true; } | tr '\n' '\0' | xargs -0 -r "${@:2}" || status=1
}

echo clang-format
each '\.(cpp|h)$' clang-format --dry-run --Werror

echo layers
scripts/check-layers.sh || status=1

# A default hides a new op from -Wswitch, so each one says on its line why it suits any.
echo switches
if grep -rnE '^ *default:' --include='*.cpp' --include='*.h' --include='*.inc' src tools | grep -v //; then status=1; fi

echo shellcheck
each '\.(sh|bash|bats)$|^compile$|^\.ci/run$' shellcheck --external-sources

# Debian does not package ruff, so it comes from PyPI, into the build folder.
echo ruff and mypy
ruff=$build/ruff/bin/ruff
[[ -x $ruff ]] || { python3 -m venv "$build/ruff" && "$build/ruff/bin/pip" install --quiet ruff==0.6.9; }
each '\.py$' "$ruff" check --no-cache --quiet --line-length=100 --extend-select=E,W,B
each '^(examples|bench|scripts)/.*\.py$' -n 1 mypy --strict --no-error-summary --cache-dir="$build/mypy"

# GoogleTest's macros make the full set of checks slow and noisy, so tests always get the quick one.
echo clang-tidy
tidy=(-n 1 -P "$jobs" clang-tidy -p "$build" --quiet --extra-arg=-fno-caret-diagnostics
  --extra-arg=-Wno-unknown-warning-option) # the build may be GCC's
each '^(src|tools|bench|cmake|examples)/.*\.cpp$' "${tidy[@]}" --config-file="$tidy_config"
each '^tests/.*\.cpp$' "${tidy[@]}" --config-file=.ci/clang-tidy-quick.yaml

exit "$status"
