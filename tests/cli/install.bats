#!/usr/bin/env bats
# The installed tree and the packages. `make distcheck` does the same from a fresh clone.
load common

setup_file() {
  cmake --install "$UIR_BIN/.." --prefix "$BATS_FILE_TMPDIR/installed" >/dev/null
  export PREFIX="$BATS_FILE_TMPDIR/moved here"
  mv "$BATS_FILE_TMPDIR/installed" "$PREFIX"
}

# does_its_job PREFIX: with nothing of the checkout on PATH.
does_its_job() {
  local PATH=/usr/bin:/bin examples=$1/share/doc/uir/examples
  "$1/bin/mlc" render "$examples/matmul.uir" | cc -std=c11 -x c -fsyntax-only -
  run -0 "$1/bin/mlc.sh" run "$examples/dot.uir" --native --show %sum
  contains "$output" 70.0
}

# completions WORD...: what bash offers for the last word.
completions() {
  # shellcheck source=/dev/null
  source "$PREFIX/share/bash-completion/completions/$1"
  local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
  "_$1" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  echo "${COMPREPLY[*]}"
}

@test "the installed tree works after it is moved" {
  does_its_job "$PREFIX"
}

@test "no installed file mentions the checkout" {
  [[ -z ${UIR_SANITIZED-} ]] || skip "debug information names the source files"
  run -1 grep -rlF "$ROOT/" "$PREFIX"
}

@test "the tarball and the .deb work" {
  [[ -z ${UIR_SANITIZED-} ]] || skip "a sanitized build is not for packaging"
  cpack --config "$UIR_BIN/../CPackConfig.cmake" -B .
  tar -xf uir-*.tar.gz
  does_its_job "$PWD/$(basename uir-*.tar.gz .tar.gz)"
  contains "$(dpkg-deb --field uir_*.deb Depends)" libz3
  dpkg-deb --extract uir_*.deb deb
  does_its_job "$PWD/deb/usr"
}

@test "every program has a man page that formats cleanly and has every option" {
  for program in "$PREFIX"/bin/{mlc,uir-*}; do
    run -0 --separate-stderr groff -man -ww -Tascii -P-cbou -rLL=200n \
      "$PREFIX/share/man/man1/${program##*/}.1"
    expect_stderr ""
    for option in $("$program" --help | grep -oP '^  \K-[-\w]+'); do contains "$output" "$option"; done
  done
}

@test "bash completes a tool's options and their choices" {
  [[ $(completions uir-tile --min) == --min-work ]]
  [[ $(completions uir-check --dialect c) == classic ]]
  [[ $(completions uir-check --dialect = 1) == 10-411 ]]
  [[ $(completions uir-check exa) == "" ]]
}

@test "bash completes mlc's commands, and the options that suit each" {
  [[ $(completions mlc r) == "run render render-cuda" ]]
  [[ $(completions mlc render --min) == --min-work ]]
  [[ $(completions mlc render --ver) == "--verify-each --version" ]]
  [[ $(completions mlc render --list) == --listing ]]
  [[ $(completions mlc render net.onnx --dim) == --dim ]]
  [[ $(completions mlc fuzz --see) == --seed ]]
  [[ $(completions mlc simplify --min) == "" ]]
  [[ $(completions mlc run --dialect = c) == classic ]]
}

@test "vim colors each kind of word" {
  echo '%x = buffer 4 dtype=f32 # note' >a.uir
  printf '%s\n' '%m = mma %c %a %b lda=16' '%b = cast %v dtype=i8' '%r = range 4 axis=warp' >>a.uir
  vim -Nes -u NONE -i NONE --cmd "let &rtp = \$PREFIX . '/share/vim/vimfiles,' . &rtp" \
    --cmd 'syntax on' a.uir \
    -c 'call writefile(map([1, 6, 13, 15, 21, 25], {_, c -> synIDattr(synID(1, c, 1), "name")}), "kinds")' \
    -c 'call writefile(map([[2, 6], [2, 19], [3, 20], [4, 19]], {_, at -> synIDattr(synID(at[0], at[1], 1), "name")}), "gpu-kinds")' \
    -c quit
  [[ $(xargs <kinds) == "uirName uirOp uirNumber uirAttribute uirType uirComment" ]]
  [[ $(xargs <gpu-kinds) == "uirOp uirAttribute uirType uirAxis" ]]
}
