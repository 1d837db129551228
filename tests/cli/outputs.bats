#!/usr/bin/env bats
# No run loses a file: outputs stay apart from inputs and from each other, they are written together
# or not at all, and nothing temporary is left behind.
# shellcheck disable=SC2154,SC2030,SC2031  # Bats sets stderr, and gives each test a shell.
load common

setup() {
  common_setup
  mkdir work tmp && cd work || return
  export TMPDIR=$BATS_TEST_TMPDIR/tmp
  cp "$ROOT/examples/dot.uir" f.uir
  echo 'same: (xor x:i32 0) => x' >my.rules
  mkdir -p model/data
  weighing abcd
}

# weighing BYTES: model/f.uir, which holds if its data file has those four bytes.
weighing() {
  printf %s "$1" >model/data/w.bin
  printf '%s\n' "%w = buffer 1 dtype=i32 slot=0 url=data/w.bin sha256=$(sha256sum <model/data/w.bin | cut -c -64)" \
    '%all = load %w' '%x = index %all 0' "%ok = assert %x $(od -An -td4 model/data/w.bin)" \
    '%out = add 1 2' >model/f.uir
}

all_files() { find . "$TMPDIR" ! -type d -printf '%p %i %l %s %T@\n' | sort; }

# refused MESSAGE COMMAND: it is bad usage, which is said once, and no file changes.
refused() {
  local before
  before=$(all_files)
  run -64 --separate-stderr bash -c "$2"
  contains "$stderr" "$1"
  [[ $(grep -c '^Try' <<<"$stderr") == 1 ]]
  diff <(echo "$before") <(all_files)
}

# interrupted SIGNAL COMMAND...: sends it once the file `started` is there, and expects it to kill.
interrupted() {
  local status=0
  rm -f ../started
  env --default-signal=INT "${@:2}" 3>&- &
  for _ in {1..600}; do [[ -e ../started ]] || sleep 0.05; done
  kill -s "$1" $!
  wait $! || status=$?
  ((status == 128 + $(kill -l "$1")))
}

@test "only a filter's output may replace the program" {
  for command in 'mlc.sh run' 'mlc.sh render' 'mlc.sh explore' 'mlc.sh render --verify-each' \
    'mlc.sh render --pass tile=cat' 'mlc.sh run --pass desugar=cat' uir-emit-c uir-outcome \
    'uir-check --listing' 'uir-simplify --list-rules' 'uir-equiv f.uir' 'uir-reduce'; do
    refused '-o f.uir would overwrite the input f.uir' "$command f.uir -o f.uir"
  done
  refused '--save f.uir would overwrite' 'mlc.sh run f.uir --save 0=f.uir'
  refused '--header f.uir would overwrite' 'mlc.sh render f.uir --header f.uir'
}

@test "a filter rewrites its own program, and --save its --load" {
  for command in uir-{parse,check,desugar,simplify,rangeify,tile,linearize} 'mlc.sh check' \
    'mlc.sh simplify' 'mlc.sh simplify --verify-each'; do
    cp "$ROOT/examples/index_math.uir" f.uir
    $command f.uir -o - >want
    $command f.uir -o f.uir
    cmp f.uir want
  done
  uir-run "$ROOT/examples/descent.uir" --steps=2 --save 0=want.npy
  uir-run "$ROOT/examples/descent.uir" --save 0=w.npy
  uir-run "$ROOT/examples/descent.uir" --load 0=w.npy --save 0=w.npy
  cmp w.npy want.npy
}

@test "an input is known by any name: through links, as stdin, and from a pipe's header" {
  ln -s f.uir soft && ln f.uir hard && ln -s . here
  for name in soft hard here/model/../f.uir "$PWD/f.uir"; do
    refused 'would overwrite the input f.uir' "mlc.sh render f.uir -o '$name'"
    refused "would overwrite the input $name" "uir-run '$name' -o f.uir"
  done
  refused 'would overwrite the input /dev/stdin' 'uir-run -o f.uir <f.uir'
  refused 'would overwrite the input /dev/stdin' 'mlc.sh render - -o f.uir <f.uir'
  refused 'would overwrite the program f.uir' 'uir-tile f.uir | uir-emit-c -o f.uir'
}

@test "rules, loaded buffers and data files are inputs too" {
  head -c 16 /dev/zero >a.raw
  refused 'would overwrite --rules my.rules' 'uir-simplify f.uir --rules my.rules -o my.rules'
  refused 'would overwrite --rules my.rules' 'mlc.sh render f.uir --rules my.rules --header my.rules'
  refused 'would overwrite the input my.rules' 'uir-equiv --rules my.rules -o my.rules'
  refused 'would overwrite --load a.raw' 'mlc.sh run f.uir --load 0=a.raw -o a.raw'
  # Simplify drops the buffer, so only the first stage knows of its file.
  for command in uir-parse uir-view 'mlc.sh simplify' 'mlc.sh render' 'uir-check --listing'; do
    refused 'would overwrite the data file model/data/w.bin' "$command model/f.uir -o model/data/w.bin"
  done
  refused 'would overwrite the data file' 'uir-check model/f.uir | uir-run --save 0=model/data/w.bin'
  echo nonsense >>model/f.uir
  refused 'would overwrite the data file' 'uir-view model/f.uir -o model/data/w.bin'
}

@test "two outputs may not be one file, even a new one" {
  ln -s new dangling
  refused '--save new and --save ./new are one file' 'uir-run f.uir --save 0=new --save 1=./new'
  refused 'are one file' 'uir-run f.uir --save 0=new -o dangling'
  refused 'are one file' 'mlc.sh render f.uir --header new -o model/../new'
  refused 'are one file' 'mlc.sh render f.uir --dump=model -o model/5-tile.uir'
  sed 's/op=add/op=max/' f.uir >g.uir
  refused 'are one file' 'uir-equiv f.uir g.uir --save-inputs=in -o in1.npy'
  uir-run f.uir --save 0=/dev/null --save 1=/dev/null -o /dev/null
}

@test "--dump deletes no input that lies in its folder" {
  mlc.sh render f.uir --dump=stages -o f.c
  for stage in 1-check 5-tile; do
    refused "--dump stages/$stage.uir would overwrite" "mlc.sh render -O0 stages/$stage.uir --dump=stages"
  done
  cp my.rules stages/7-emit-c.c
  refused 'would overwrite --rules' 'mlc.sh render f.uir --dump=stages --rules stages/7-emit-c.c'
}

@test "--dump brings the data files along, and replaces only its own copies" {
  mlc.sh render -w model/f.uir --dump=stages -o f.c
  weighing efgh
  mlc.sh render -w model/f.uir --dump=stages -o f.c
  mlc.sh run model/f.uir --dump=model
  mkdir -p other/data && echo mine >other/data/w.bin
  refused 'would overwrite other/data/w.bin' 'mlc.sh run model/f.uir --dump=other'
  rm -r model
  for file in stages/*.uir; do uir-run "$file"; done
}

@test "outputs are checked before a long run" {
  for path in missing/x model '' f.uir/x; do
    run -2 --separate-stderr uir-run f.uir --steps=999999999999 --save 0=a.raw -o "$path"
    contains "$stderr" "invalid: $path: cannot write it"
  done
  run -2 uir-run f.uir --steps=999999999999 --save 0=a.raw --save 1=missing/b.raw
  run -2 --separate-stderr mlc.sh render f.uir --header f.h -o missing/f.c
  expect_stderr 'invalid: missing/f.c: cannot write it: No such file or directory'
  [[ ! -e a.raw && ! -e f.h ]]
}

@test "several outputs are written together or not at all" {
  printf '%s\n' '%small = buffer 1 dtype=i32 slot=0' '%large = buffer 10000 dtype=i32 slot=1' >two.uir
  echo precious | tee a.raw f.h >b.raw
  before=$(all_files)
  run -2 bash -c 'ulimit -f 8; uir-run -w two.uir --save 0=a.raw --save 1=b.raw'
  run -2 uir-run -w two.uir --save 0=a.raw --save 1=/dev/full
  run -2 mlc.sh render f.uir --header f.h -o /dev/full
  diff <(echo "$before") <(all_files)
}

@test "a replaced file keeps its mode, and a link to it stays" {
  ln -s out link
  for command in 'mlc.sh render -o link' 'mlc.sh render --dump=stages -o out' 'uir-run --save 0=link' \
    'mlc.sh render --pass emit-c=cat -o link'; do
    echo old >out && chmod 640 out
    $command f.uir
    [[ -L link && $(stat -c %a out) == 640 && $(head -c 3 out | tr -d '\0') != old ]]
  done
  rm out
  uir-parse f.uir -o link
  [[ -L link && -s out ]]
}

@test "a descriptor that the shell has opened is written, and its file is not replaced" {
  local program=$ROOT/examples/dot.uir
  { echo earlier && mlc.sh render "$program" && echo later; } >want
  echo earlier | tee 1.log 2.log 3.log >piped.log
  { mlc.sh render "$program" -o /dev/stdout && echo later; } >>1.log
  { mlc.sh render "$program" -o /dev/stderr && echo later >&2; } 2>>2.log
  { mlc.sh render "$program" -o /dev/fd/7 --dump=stages && echo later >&7; } 7>>3.log
  { mlc.sh render "$program" -o /dev/stderr 2>&1 >/dev/null && echo later; } | cat >>piped.log
  for log in *.log; do cmp want "$log"; done
  run -2 uir-parse "$program" -o /dev/fd/7 7<1.log
  cmp want 1.log
}

@test "a name of the greatest length can be written" {
  uir-parse f.uir -o "$(printf 'x%.0s' {1..255})"
}

@test "a missing TMPDIR is named" {
  export TMPDIR=$PWD/missing
  run -2 --separate-stderr mlc.sh render f.uir --verify-each
  expect_stderr "invalid: $TMPDIR: cannot make a temporary folder in it: No such file or directory"
  run -2 --separate-stderr uir-reduce f.uir -- true
  contains "$stderr" "invalid: $TMPDIR: cannot make a temporary folder"
  run -64 uir-grade --compiler mlc.sh f.uir
  contains "$output" "$TMPDIR: cannot make a temporary folder"
  mlc.sh render f.uir --dump=stages -o f.c
  [[ ! -e missing ]]
}

@test "an interrupt between two saves leaves the old files, and no others" {
  echo precious >a.raw && mkfifo stalls
  printf '%s\n' '%small = buffer 1 dtype=i32 slot=0' '%large = buffer 1000000 dtype=i32 slot=1' >two.uir
  exec 4<>stalls
  for signal in INT TERM HUP; do
    { head -c 100000 <&4 >/dev/null && touch ../started; } 3>&- &
    interrupted "$signal" uir-run -w two.uir --save 0=a.raw --save 1=stalls
    [[ $(<a.raw) == precious && -z $(find . -name '.uir*') ]]
    exec 4<&- 4<>stalls
  done
}

@test "an interrupt stops the C compiler, and leaves no temporary folder" {
  printf '%s\n' '#!/bin/sh' 'echo $$ >../compiler' 'touch ../started' 'exec sleep 600' >../slow-cc
  chmod +x ../slow-cc
  uir-emit-c f.uir -o f.c
  export CC=../slow-cc XDG_CACHE_HOME=$PWD/cache
  for command in 'uir-run --native f.uir' 'env XDG_CACHE_HOME=/dev/null uir-run --native f.uir' \
    'uir-equiv --pass=emit-c f.uir f.c'; do
    read -ra words <<<"$command"
    interrupted INT "${words[@]}"
    [[ -z $(find "$TMPDIR" cache/uir/kernels -mindepth 1) && ! -e /proc/$(<../compiler) ]]
  done
}

@test "an interrupt leaves nothing of mlc.sh's stages" {
  # shellcheck disable=SC2016  # the pass expands it
  run -143 mlc.sh render f.uir --pass 'tile=kill $$' -o f.c
  [[ ! -e f.c && -z $(ls "$TMPDIR") ]]
}

@test "uir-copy passes a failure on, and leaves its output alone" {
  echo precious >out
  run -2 bash -c 'uir-check missing.uir | uir-copy -o out'
  [[ $(<out) == precious ]]
}
