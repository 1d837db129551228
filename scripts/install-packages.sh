#!/usr/bin/env bash
# usage: install-packages.sh GROUP...
# Installs the packages of those groups in packages.txt that are missing. If none is, it needs
# neither root nor a network.
set -euo pipefail

list=$(dirname "$0")/../packages.txt
if ! command -v apt-get >/dev/null; then
  echo "This is not Debian. If the build fails, install the equivalents of what packages.txt lists." >&2
  exit
fi

missing=()
while read -r group package; do
  [[ " $* " == *" $group "* ]] || continue
  state=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null || true)
  grep -qx installed <<<"$state" || missing+=("$package")
done <"$list"
((${#missing[@]})) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 -q)
if [[ $(id -u) != 0 ]]; then
  if ! command -v sudo >/dev/null; then
    echo "Packages are missing. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  apt=(sudo "${apt[@]}")
fi
echo "Installing ${missing[*]}"
# One unreachable source of packages need not be the one that has ours.
"${apt[@]}" update || true
"${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
