#!/usr/bin/env bats
# mlc.sh: the pipes that it builds, and where its options go.
# shellcheck disable=SC2154  # Bats sets stderr.
load common

setup() {
  common_setup
  cp "$ROOT"/examples/{dot,matmul,index_math}.uir .
}

# pipe_of WORD...: what -v prints.
pipe_of() { { mlc.sh -v "$@" >/dev/null || true; } 2>&1 | head -n 1; }

@test "run gives the grader's three verdicts" {
  mlc.sh run dot.uir
  run -1 --separate-stderr mlc.sh run - <<<'%no = assert 1 2'
  [[ ${stderr_lines[0]} == 'assert failed: %no' ]]
  run -2 --separate-stderr mlc.sh run - <<<'%no = assert 1 2.0'
  [[ $stderr == invalid:* ]]
}

@test "simplify insists on %out" {
  run -0 mlc.sh simplify index_math.uir
  contains "$output" "%out = param 0"
  run -2 --separate-stderr mlc.sh simplify dot.uir
  [[ $stderr == invalid:*%out* ]]
}

@test "check only diagnoses" {
  run -0 mlc.sh check dot.uir
  expect_stdout ""
  run -0 mlc.sh check dot.uir --annotate=types
  contains "$output" "f32[4]"
  echo '%x = add 1 1.0' >bad.uir
  run -2 --separate-stderr mlc.sh check bad.uir
  expect_stdout ""
  [[ $stderr == 'invalid: bad.uir:1'* ]]
}

@test "-v prints a pipe that gives the same output when pasted" {
  cp dot.uir "it's a \$file; *.uir"
  mlc.sh render "it's a \$file; *.uir" >want.c
  bash -c "$(pipe_of render "it's a \$file; *.uir")" | cmp - want.c
}

@test "-O0 leaves out simplify and tile" {
  run pipe_of render -O0 dot.uir --min-work=0
  expect_stdout "uir-check dot.uir | uir-desugar | uir-rangeify | uir-linearize | uir-emit-c"
}

@test "an option goes to the tools that take it, from either side and in either form" {
  want="uir-check dot.uir | uir-desugar | uir-simplify | uir-rangeify"
  want+=" | uir-tile --target=sse2 --min-work=0 | uir-linearize | uir-emit-c --target=sse2"
  run pipe_of --target=sse2 --min-work=0 render dot.uir
  expect_stdout "$want"
  run pipe_of --target sse2 render dot.uir --min-work 0
  expect_stdout "$want"
}

@test "an option's value is not taken for the command, nor a file for an option" {
  run pipe_of --name run render dot.uir
  contains "$output" "uir-emit-c --name=run"
  cp dot.uir ./-dot.uir
  cp dot.uir render
  mlc.sh run -- -dot.uir
  mlc.sh run render
}

@test "every option of every stage can be given to mlc.sh" {
  for stage in check desugar simplify rangeify tile linearize emit-c run; do
    command=render
    [[ $stage == run ]] && command=run
    while read -r option; do
      [[ $option =~ ^(-h|-o|--version|--require-out|--list-rules|--outline)$ ]] && continue
      option=${option/%=/=1}
      [[ $option == -O ]] && option=-O0
      [[ $option == --pass=1 ]] && option=--pass=tile=1
      pipe=$(pipe_of "$command" missing.uir "$option")
      contains "$pipe" "uir-$stage"
      pipe=${pipe#*"uir-$stage"}
      contains "${pipe%%|*}" "${option%=1}" || { echo "uir-$stage takes $option" && false; }
    done < <("uir-$stage" --help | grep -oP '^  \K-[-\w]+=?')
  done
}

@test "a FILE with no command points to ./compile and to run" {
  run -64 --separate-stderr mlc.sh dot.uir
  expect_stdout ""
  contains "$stderr" "The 10-411 course gives no command: its compiler is ./compile"
  contains "$stderr" "mlc.sh run dot.uir"
  run -64 mlc.sh rnu dot.uir
  lacks "$output" ./compile
}

@test "bad usage is exit 64" {
  for words in "" "dot.uir" "run" "run dot.uir dot.uir" "run dot.uir --nonsense" \
    "render dot.uir --target" "render dot.uir --target=z80" "render dot.uir --pass=cat" \
    "render dot.uir --pass=polish=cat"; do
    read -ra arguments <<<"$words"
    run -64 mlc.sh "${arguments[@]}"
    lacks "$output" invalid:
  done
}

@test "--help and --version" {
  run -0 mlc.sh --help
  contains "$output" Example:
  run -0 mlc.sh --version
  [[ $output =~ ^mlc\ [0-9.]+$ ]]
}

@test "it works through a symlink, from a folder with spaces" {
  mkdir -p "a checkout/build" elsewhere
  cp "$ROOT"/{mlc.sh,compile} "a checkout"
  ln -s "../a checkout/mlc.sh" elsewhere/link
  run -70 elsewhere/link run dot.uir
  contains "$output" "the tools are not built"
  ln -s "$UIR_BIN" "a checkout/build/bin"
  PATH=/usr/bin:/bin elsewhere/link run dot.uir
  echo '%ok = assert 1 1' >ok.uir
  run -0 --separate-stderr env PATH=/usr/bin:/bin "a checkout/compile" --week=1 ok.uir missing.uir
  [[ ${lines[0]} == "MATCH ok.uir" && ${lines[-1]} == "REJECTED missing.uir" ]]
}

@test "--dump keeps each stage as a numbered file that can be run" {
  mlc.sh render dot.uir --dump "the stages" -o dot.c
  run ls "the stages"
  [[ ${lines[*]} == "1-check.uir 2-desugar.uir 3-simplify.uir 4-rangeify.uir 5-tile.uir 6-linearize.uir 7-emit-c.c" ]]
  cmp dot.c "the stages/7-emit-c.c"
  for file in "the stages"/*.uir; do uir-run "$file"; done
}

@test "--dump leaves no stage of an earlier run to be mistaken for this one's" {
  mlc.sh render dot.uir --dump=stages >/dev/null
  echo mine >stages/notes.txt
  run -3 mlc.sh render dot.uir --dump=stages --pass 'simplify=exit 3'
  run ls stages
  [[ ${lines[*]} == "1-check.uir 2-desugar.uir notes.txt" ]]
}

@test "--pass replaces a stage with any filter" {
  run -0 mlc.sh simplify index_math.uir --pass 'simplify=sed s/div/max/ | cat'
  contains "$output" "%row = max %i 8"
}

@test "one --pass serves all of a grader's commands" {
  mlc.sh --pass tile=false run dot.uir
  mlc.sh --pass tile=false simplify index_math.uir
  run -1 --separate-stderr mlc.sh --pass 'desugar=sed s/70.0/71.0/' run dot.uir --show %sum
  expect_stdout "%sum: f32 = 70.0"
}

@test "a pass that fails is named, and nothing is written" {
  run -3 mlc.sh render dot.uir --pass 'rangeify=cat; exit 3' -o dot.c
  contains "$output" "the rangeify pass exited 3"
  [[ ! -e dot.c ]]
}

@test "a pass that prints nonsense is named by the stage that refuses it" {
  run -2 mlc.sh render dot.uir --pass 'simplify=echo nonsense'
  contains "$output" "the output of your simplify pass"
}

@test "the pipe that -v prints can be pasted when it ends in a pass of your own" {
  run -0 --separate-stderr mlc.sh -v simplify index_math.uir --pass 'simplify=cat; echo "# mine"' -o "my out"
  mv "my out" expected
  bash -c "$stderr"
  cmp expected "my out"
}

@test "the example pass survives --verify-each, and a broken copy of it does not" {
  printf '%s\n' '%x = param 0 dtype=i32' '%same = mul %x 1' '%out = mul %same 8' >times8.uir
  run -0 mlc.sh simplify times8.uir --verify-each --pass "simplify=python3 $ROOT/examples/my_pass.py"
  contains "$output" "%out = add %out_times4 %out_times4"
  sed 's/= add /= xor /' "$ROOT/examples/my_pass.py" >broken.py
  run ! mlc.sh simplify times8.uir --verify-each --pass "simplify=python3 broken.py"
  contains "$output" simplify
}
