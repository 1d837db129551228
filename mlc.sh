#!/bin/bash
# Joins the tools into a pipe. This is only plumbing: -v prints a pipe that you can run yourself.
# An ordinary compile forks nothing but the tools, since starting processes is most of its time.
# That is also why the first line names bash itself, not env.
set -euo pipefail

usage() {
  cat <<'END'
mlc: compile and run .uir programs

Usage: mlc.sh [OPTION...] COMMAND FILE [OPTION...]
       mlc.sh --dialect=10-411 [--week=N] FILE...

Commands:
  run                   interpret the program and check its asserts
  simplify              print a simpler program with the same %out
  render                print the program as C11, or as CUDA with --target=cuda
  render-cuda           print a program in kernel form as CUDA, for the course
  check                 only report errors and warnings
  tune                  search for faster schedules, by timing them (uir-tune)
  explore               write a web page that shows every stage, or a folder of
                        dumps (uir-view)
  grade                 test a compiler on .uir files (uir-grade)
  fuzz                  test a compiler on random programs (uir-fuzz)

Options:
  -O0                   render without simplify and tile
  -v                    print the pipe on stderr
  -o, --output=FILE     write to FILE instead of stdout
  --outline             print pseudo-code instead of C or .uir
  --dump=DIR            keep each stage's output in DIR, as numbered files
  --pass=STAGE=CMD      replace a pass (-v shows them) or emit-c with CMD, which
                        filters stdin to stdout
  --verify-each         compare each stage with the one before, and name the
                        first that is at fault
  -h, --help            show this help
  --version             show the version

A FILE that ends in .onnx is imported first (uir-import).
Any other option goes to the tools that take it: see uir-tile --help, and so on.
With --dialect=10-411 and no command, it prints the grader's outcome for each FILE.

Example:
  mlc.sh run examples/dot.uir
  mlc.sh render examples/matmul.uir --target=avx2 -o matmul.c
END
}

fail() { printf 'mlc.sh: %s\nTry "mlc.sh --help".\n' "$1" >&2 && exit 64; }

# A FILE with no command is how the 10-411 grader calls a compiler.
fail_without_a_command() {
  local advice=''
  [[ -e ${files[0]-} || ${files[0]-} == @(-|*.uir) ]] && printf -v advice '
The 10-411 course gives no command: its compiler is ./compile, which is mlc.sh --dialect=10-411.
For the classic course, use: mlc.sh run %q' "${files[0]}"
  fail "choose a command: run, simplify, render, render-cuda, check, tune, explore, grade or fuzz$advice"
}

# The tools are beside this script once it is installed, and in build/bin in a checkout.
self=${BASH_SOURCE[0]}
[[ -L $self ]] && self=$(readlink -f -- "$self")
[[ $self == /* ]] || self=$PWD/$self
bin=${self%/*}
[[ -d $bin/build/bin ]] && bin+=/build/bin
[[ -x $bin/uir-check ]] || { echo "mlc.sh: the tools are not built: run make in ${self%/*}" >&2 && exit 70; }
PATH=$bin:$PATH

# The build asks the tools for the passes, their kinds, and the stages that take each option. A
# trailing = says that an option has a value.
declare -a passes=()
declare -A kinds=() takers=()
# shellcheck source=/dev/null
source "$bin/../share/uir/routes.sh"
for name in -o= --output= --dump= --pass= --verify-each --outline -O0 -v; do takers[$name]=mlc; done
takers[--fast-math]+=' equiv' takers[--name=]+=' equiv'

declare -A options=() replaced=()
command='' files=() unknown='' dialect='' output='' dump='' verify='' optimize=1 outline='' verbose=''

# give STAGE WORD: adds a word, quoted for eval, to that stage's command.
give() { printf -v "options[$1]" '%s %q' "${options[$1]-}" "$2"; }

# take NAME [VALUE]: notes one of our own options, or hands it to the stages that take it.
take() {
  local stage word=$1${2+=$2}
  case $1 in
    -o | --output) output=$2 ;;
    --dump) dump=$2 ;;
    --pass)
      stage=${2%%=*}
      [[ $2 == ?*=?* && ($stage == emit-c || ${kinds[$stage]-}) ]] || fail "--pass takes STAGE=CMD, not '$2'"
      replaced[$stage]=${2#*=} && give view "$word"
      [[ $stage == desugar ]] || give run "$word" ;;
    --outline) outline=1 ;;
    --verify-each) verify=1 ;;
    -O0) optimize='' && give run -O0 && give view -O0 ;;
    -v) verbose=1 ;;
    --dialect) dialect=$2 ;;&
    *) for stage in ${takers[$1${2+=}]}; do give "$stage" "$word"; done ;;
  esac
}

words=("$@")
while (($#)); do
  word=$1 && shift
  if [[ -z $command && ${#files[@]} == 0 ]]; then
    case $word in
      run | simplify | render | render-cuda | check | tune) command=$word && continue ;;
      explore) [[ " ${*,,} " == *.onnx\ * ]] && command=$word && continue ;;&
      explore | grade | fuzz) exec "uir-${word/explore/view}" "${words[@]:0:${#words[@]}-$#-1}" "$@" ;;
    esac
  fi
  case $word in
    -h | --help) usage && exit ;;
    --version) version=$(uir-check --version) && echo "mlc ${version#* }" && exit ;;
    --) files+=("$@") && break ;;
    -?*)
      name=${word%%=*}
      if [[ $word == *=* && ${takers[$name=]-} ]]; then take "$name" "${word#*=}"
      elif [[ $word != *=* && ${takers[$word]-} ]]; then take "$word"
      elif [[ ${takers[$word=]-} ]]; then (($#)) || fail "$word needs a value"; take "$word" "$1" && shift
      elif [[ -z $unknown ]]; then unknown=$word # unless it belongs to a command that comes later
      fi ;;
    *) files+=("$word") ;;
  esac
done
[[ -z $unknown ]] || fail "there is no option $unknown"

case $command in
  check) stages=(check) && [[ $outline || ${options[check]-} =~ --listing|--annotate ]] || output=${output:-/dev/null} ;;
  run) if [[ $dump${replaced[desugar]-} ]]; then stages=(check desugar run); else stages=(run); fi ;;
  simplify) stages=(check desugar simplify) && give simplify --require-out && give equiv --only-out ;;
  render)
    [[ $optimize || ${options[tile]-} != *schedule=* ]] || fail '-O0 leaves out tile, which is where schedules are used'
    [[ -z $verify || ${options[emit-c]-} != *--weights=* ]] || fail '--verify-each runs the C alone: leave out --weights'
    stages=(check)
    for stage in "${passes[@]}"; do [[ -z $optimize && ${kinds[$stage]} == optimization ]] || stages+=("$stage"); done
    [[ $outline ]] || stages+=(emit-c) ;;
  render-cuda) stages=(check emit-cuda) ;;
  tune) stages=(tune) ;;
  explore) stages=(view) ;;
  *) [[ $dialect == 10-411 ]] || fail_without_a_command
     stages=(outcome) ;;
esac
((${#files[@]})) || fail "no FILE was given (- is stdin)"
[[ -z $command || ${#files[@]} == 1 ]] || fail "$command takes one FILE, not ${#files[@]}"
[[ -z $outline || $command =~ check|simplify|render$ ]] || fail '--outline is for check, simplify and render'
[[ -z $outline ]] || stages+=(outline)
[[ -z $command || ${files[0],,} != *.onnx ]] || stages=(import "${stages[@]}")

for file in "${files[@]}"; do
  [[ $file == -?* ]] && file=./$file
  give "${stages[0]}" "$file"
done
commands=() pipe=''
for stage in "${stages[@]}"; do
  commands+=("${replaced[$stage]-uir-${stage/outline/check --outline}${options[all]-}${options[$stage]-}}")
  pipe+="${pipe:+ | }${replaced[$stage]+( }${commands[-1]}${replaced[$stage]+ )}"
done
to_file=''
[[ -z $output ]] || printf -v to_file ' -o %q' "$output"
if [[ -z ${replaced[$stage]-} ]]; then pipe+=$to_file; elif [[ $output != - ]]; then pipe+=${to_file/-o/>}; fi
[[ -z $verbose ]] || printf '%s\n' "$pipe" >&2

if ((${#stages[@]} == 1)); then eval "exec $pipe"; fi

# The first stage is told of the others' files, and refuses a clash before any is written.
guards=() holds=program
[[ $outline || $command =~ run|render|tune|explore ]] && holds=''
[[ -z $output ]] || guards=("--pipe-file=write,-o,$holds,$output")
# Constants are hashed by the tool that reads them.
[[ ${stages[0]} != check || $stage != emit-c || $dump ]] || guards+=(--leave-constants)
for stage in "${stages[@]:1}"; do
  [[ ${options[$stage]-} == *=* ]] || continue
  while IFS= read -rd '' word; do guards+=("$word"); done < <(eval "uir-$stage${options[$stage]} --list-files" 2>/dev/null)
done

if [[ -z $dump$verify && ${#replaced[@]} == 0 ]]; then
  # A failing tool tells the ones after it, so the last one's status is the pipe's.
  set +o pipefail
  eval "uir-${stages[0]}" '"${guards[@]}"' "${pipe#"uir-${stages[0]}"}"
  exit
fi

# To see between the stages, run them one at a time, through files.
code=c && [[ $command == render-cuda || ${options[emit-c]-} == *--target=cuda* ]] && code=cu
dump_name() { if [[ $2 == emit-* ]]; then name=$1-$2.$code; else name=$1-$2.uir; fi; }
folder=${dump:-${TMPDIR:-/tmp}} dumped=()
[[ -z $dump ]] || for stage in import check "${passes[@]}" emit-c emit-cuda; do
  for ((i = 1; i <= ${#passes[@]} + 3; ++i)); do dump_name "$i" "$stage" && dumped+=("$dump/$name"); done
done
scratch=$({ [[ -z $dump ]] || mkdir -p -- "$dump"; } 2>&1 && mktemp -d -- "$folder/mlc-XXXXXX" 2>&1) ||
  { echo "invalid: $folder: cannot make a temporary folder in it: ${scratch##*: }" >&2 && exit 2; }
trap 'rm -rf -- "$scratch"' EXIT

before=$scratch/1-${stages[0]}.uir status=0
eval "${commands[0]}" '"${guards[@]}" "${dumped[@]/#/--pipe-file=write,--dump,,}"' >"$before" || status=$?
((status == 64)) || rm -f -- "${dumped[@]}"
((status == 0)) || exit "$status"
[[ -z $dump ]] || eval "uir-copy${options[all]-}" '--data "${guards[@]}" --output="$dump/${before##*/}"' <"$before"

for ((i = 1; i < ${#stages[@]}; ++i)); do
  stage=${stages[i]} && dump_name $((i + 1)) "$stage" && after=$scratch/$name
  [[ $stage =~ run|tune|outline|view ]] && { eval "${commands[i]}$to_file" <"$before"; exit; }
  (set +eu && eval "${commands[i]}") <"$before" >"$after" || status=$?
  if ((status)); then
    if [[ ${replaced[$stage]-} ]]; then echo "mlc.sh: the $stage pass exited $status: ${replaced[$stage]}" >&2
    elif [[ -z $verify && ${replaced[${stages[i - 1]}]-} ]]; then
      echo "mlc.sh: <stdin> is the output of your ${stages[i - 1]} pass: --dump=DIR keeps it, and --verify-each checks it" >&2
    fi
    exit "$status"
  fi
  [[ -z $dump ]] || uir-copy --output="$dump/${after##*/}" -- "$after"
  [[ -z $verify || $stage == check ]] || eval "uir-equiv${options[all]-}${options[equiv]-}" '--pass="$stage" -- "$before" "$after"' >&2
  before=$after
done
uir-copy --output="${output:--}" -- "$before"
