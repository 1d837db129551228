#!/usr/bin/env bats
# Schedules as files: saved, applied and refused. UIR_UPDATE=1 rewrites tests/golden/*.txt.
# shellcheck disable=SC2154,SC2016  # Bats sets stderr. $1 names a kernel's input.
load common

setup() { common_setup && cp "$ROOT"/examples/{matmul,softmax,dot}.uir .; }

schedule() { printf '%s\n' '# uir schedule 1' "$@" >my.schedule; }

# refused LINE MESSAGE STEP...: the matmul with these steps.
refused() {
  schedule 'kernel %sum' "${@:3}"
  run -2 --separate-stderr mlc.sh render matmul.uir --schedule=my.schedule
  contains "$stderr" "invalid: my.schedule:$1"
  contains "$stderr" "$2"
}

@test "the golden programs keep their schedules and outlines" {
  for program in "$ROOT"/tests/golden/*.uir; do
    while read -ra flags; do
      echo "==== ${flags[*]}"
      mlc.sh render "$program" "${flags[@]}" --max-bytes=0 --save-schedule=saved --outline >outline
      cat saved outline
    done < <(sed -n 's/^# golden: //p' "$program") >found.txt
    [[ -z ${UIR_UPDATE-} ]] || cp found.txt "${program%.uir}.txt"
    diff -u "${program%.uir}.txt" found.txt
  done
}

@test "a saved schedule replays to the same C" {
  for program in "$ROOT"/tests/golden/*.uir "$ROOT"/examples/{layer,blur,descent}.uir; do
    for flags in --target=avx512 '--target=avx2 --threads --fast-math' '--target=neon --max-bytes=7000'; do
      read -ra flags <<<"$flags"
      mlc.sh render -w "$program" "${flags[@]}" --save-schedule=saved -o chosen.c
      mlc.sh render -w "$program" "${flags[@]}" --schedule=saved --save-schedule=again | cmp - chosen.c
      diff <(sed 's/ *#.*//; /^$/d' saved) <(sed 's/ *#.*//; /^$/d' again)
    done
  done
}

@test "render, the tiler, a native run and the explorer all take one schedule" {
  schedule 'kernel %sum' 'split j 4 -> jb quad' 'order i jb k quad' 'bind quad upcast'
  contains "$(mlc.sh render matmul.uir --schedule=my.schedule --outline)" 'for k < 256, quad < 4 upcast:'
  contains "$(uir-tile matmul.uir --schedule=my.schedule)" '%sum_quad'
  contains "$(mlc.sh explore matmul.uir --schedule=my.schedule --save-schedule=seen)" '%sum_quad'
  mlc.sh run matmul.uir --native --schedule=my.schedule --save-schedule=ran
  contains "$(<ran)" 'split j 4 -> jb quad'
  cmp ran seen
}

@test "what render saves, a native run takes" {
  for program in "$ROOT"/tests/golden/*.uir; do
    mlc.sh render "$program" --max-bytes=0 --save-schedule=rendered -o /dev/null
    CC=false mlc.sh run "$program" --native --schedule=rendered 2>errors || true
    contains "$(<errors)" false # it got as far as the C compiler
  done
}

@test "a file may cover some kernels, and outlives an edit elsewhere" {
  mlc.sh render "$ROOT/tests/golden/two_layers.uir" --target=avx2 --max-bytes=0 --save-schedule=all -o /dev/null
  schedule "$(grep -m 1 '^kernel' all)"
  sed 's/%first/%renamed/g; s/relu %second/exp2 %second/' "$ROOT/tests/golden/two_layers.uir" >edited.uir
  run -0 --separate-stderr mlc.sh render edited.uir --target=avx2 --schedule=my.schedule --explain
  contains "$stderr" '%renamed follows line 2 of my.schedule'
  contains "$stderr" '%second is a contraction'
}

@test "an illegal step is refused at its line, with the reason" {
  refused 4 'this would reorder the sum over k' 'split k 8 -> kb k' 'order k kb'
  refused 4 'this would reorder the sum over k' 'split k 8 -> kb k' 'parts k'
  refused 3 'overlapping blocks would fold some terms in twice' 'split k 7 -> kb k tail=overlap'
  refused 3 'padding a folded loop' 'split k 7 -> kb k tail=pad'
  refused 3 'would read past the end of j' 'split j 7 -> jb j tail=pad' 'order i jb k j'
  refused 4 'k is folded, so its trips depend on each other' 'order k i j' 'bind k thread'
  refused 3 'only the outermost loop can go on threads' 'bind j thread'
  refused 3 'j has 128 trips, and an upcast loop has at most 32' 'bind j upcast'
  refused 3 'there is no loop called x: the loops are i j k' 'order x i'
  refused 3 '$2 depends on k' 'stage $2 as j'
  refused 3 '%C is not an input of this kernel' 'stage %C as k j'
}

@test "a mistake in the text is refused at its line" {
  refused 3 '`tile` is not a step' 'tile j 4'
  refused 3 'but the line ends' 'split j 4'
  refused 3 'this { is never closed' 'stage $2 as k j {'
  refused 3 'line 2 is for this kernel already' 'kernel %sum'
  refused 3 'no kernel' 'kernel %nothing'
  echo 'kernel %sum' >my.schedule
  run -2 --separate-stderr uir-tile matmul.uir --schedule=my.schedule
  contains "$stderr" 'a schedule starts with the line `# uir schedule 1`'
  echo '# uir schedule 2' >my.schedule
  run -2 --separate-stderr uir-tile matmul.uir --schedule=my.schedule
  contains "$stderr" 'a newer release wrote this schedule'
}

@test "an entry for a kernel that is not there stops every command" {
  schedule 'kernel %nothing'
  for command in render explore 'run --native'; do
    read -ra words <<<"$command"
    run -2 --separate-stderr mlc.sh "${words[@]}" matmul.uir --schedule=my.schedule --save-schedule=saved -o out
    contains "$stderr" 'invalid: my.schedule:2'
    [[ ! -e saved && ! -e out ]]
  done
}

@test "a schedule is never ignored, and never overwrites the program" {
  schedule 'kernel %sum'
  run -64 mlc.sh render matmul.uir -O0 --schedule=my.schedule
  run -64 mlc.sh run matmul.uir --native -O0 --save-schedule=saved
  run -64 mlc.sh run matmul.uir --schedule=my.schedule
  run -64 mlc.sh render matmul.uir --save-schedule=matmul.uir
  cmp matmul.uir "$ROOT/examples/matmul.uir"
}

@test "a schedule from Windows, or from a pipe, is the same schedule" {
  schedule 'kernel %sum' 'order i k j'
  mlc.sh render matmul.uir --schedule=my.schedule -o clean.c
  { printf '\xef\xbb\xbf' && sed 's/$/\r/' my.schedule; } >windows.schedule
  mlc.sh render matmul.uir --schedule=windows.schedule | cmp - clean.c
  mlc.sh render matmul.uir --schedule=<(cat my.schedule) | cmp - clean.c
}

@test "a native run takes --rules and --pass" {
  printf '%s\n' '%X = buffer 2 dtype=i32 slot=0 data=[3 4]' '%x = load %X' '%y = mul %x %x' \
    '%put = store %X %y' '%done = after %X %put' >square.uir
  echo 'wrong: (mul x:i32 x) => (add x x)' >wrong.rules
  contains "$(mlc.sh run square.uir --native --print)" '[9 16]'
  contains "$(mlc.sh run square.uir --native --print --rules=wrong.rules)" '[6 8]'
  contains "$(mlc.sh run square.uir --native --print --pass='simplify=sed s/mul/xor/')" '[0 0]'
  run -3 --separate-stderr mlc.sh run square.uir --native --print --pass='tile=exit 3'
  contains "$stderr" 'the tile pass exited 3'
}

@test "an assert that a user's pass breaks is blamed on that pass" {
  run -1 --separate-stderr mlc.sh run dot.uir --native --pass='simplify=sed "s/= mul/= max/"'
  contains "$stderr" 'it holds in the interpreter, so --pass or --rules has changed its meaning'
}

@test "every stage has an outline" {
  for tool in check desugar simplify rangeify tile linearize; do
    run -0 "uir-$tool" --outline softmax.uir
    contains "$output" 'exp2('
    lacks "$output" '# uir'
  done
  diff <(mlc.sh check softmax.uir --outline) <(uir-check softmax.uir --outline)
  run -0 mlc.sh render matmul.uir --outline --target=avx512 --verify-each
  ((${#lines[@]} <= 24))
}
