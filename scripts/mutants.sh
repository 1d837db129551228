#!/usr/bin/env bash
# usage: mutants.sh FOLDER JOBS [NAME...]
# Plants each bug of tests/mutants/ in a copy of the source in FOLDER, and runs tests until one
# fails. A patch names the unit test that is likeliest to, which saves building all the others.
# CMAKE_FLAGS holds more options for CMake.
set -euo pipefail

mkdir -p "$1"
folder=$(realpath "$1") jobs=$2 && shift 2
copy=$folder/source build=$folder/source/build log=$folder/log.txt
patches=(tests/mutants/*.patch)
(($# == 0)) || mapfile -t patches < <(printf 'tests/mutants/%s.patch\n' "$@")

die() { echo "mutants: $1" >&2 && exit 2; }
files_of() { (cd "$1" && find . \( -path './build*' -o -name .git \) -prune -o -type f -print | sort); }

# Only a file that differs is copied, and so only that is rebuilt. This also undoes a mutant.
refresh_copy() {
  local file
  comm -13 <(files_of .) <(files_of "$copy") | while read -r file; do rm -- "$copy/$file"; done
  while read -r file; do
    cmp -s "$file" "$copy/$file" || { mkdir -p "$copy/${file%/*}" && cp "$file" "$copy/$file"; }
  done < <(files_of .)
}

compile() { cmake --build "$build" --parallel "$jobs" --target "$1" >"$log" 2>&1 || die "the build failed: see $log"; }
passes() { ctest --test-dir "$build" --no-tests=error --stop-on-failure --timeout 1200 "$@" >"$log" 2>&1; }
target_of() { if [[ $1 == *.bats ]]; then echo all; else echo "test-$1"; fi; }

# Sets `catcher` to a test that fails, or to nothing.
find_catcher() {
  catcher=$1
  compile "$(target_of "$catcher")"
  passes -R "^$catcher\$" || return 0
  compile all
  catcher=''
  passes --parallel "$jobs" || catcher=$(head -n 1 "$build/Testing/Temporary/LastTestsFailed.log" | cut -d : -f 2)
}

mkdir -p "$copy"
refresh_copy
for patch in "${patches[@]}"; do
  patch --dry-run --silent --force -d "$copy" -p1 <"$patch" || die "$patch no longer applies"
done
read -ra flags <<<"${CMAKE_FLAGS-}"
cmake -S "$copy" -B "$build" -G Ninja -DUIR_TESTS=ON -DCMAKE_CXX_FLAGS_RELEASE=-O1 "${flags[@]}" >"$log"

declare -A catchers=()
survivors=0
for patch in "${patches[@]}"; do
  patch --silent --force --no-backup-if-mismatch -d "$copy" -p1 <"$patch"
  find_catcher "$(sed -n 's/^Likeliest test: //p' "$patch")"
  refresh_copy
  if [[ $catcher ]]; then catchers[$catcher]=1; else ((++survivors)); fi
  printf '%-26s %s\n' "$(basename "$patch" .patch)" "${catcher:+caught by }${catcher:-SURVIVED}"
done

# A test that fails anyway has caught nothing.
for catcher in "${!catchers[@]}"; do
  compile "$(target_of "$catcher")"
  passes -R "^$catcher\$" || die "$catcher fails with no bug planted: see $log"
done
echo "$((${#patches[@]} - survivors)) of ${#patches[@]} mutants caught"
((survivors == 0))
