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
  render                print the program as C11
  check                 only report errors and warnings
  explore               write a web page that shows every stage (uir-view)
  grade                 test a compiler on .uir files (uir-grade)
  fuzz                  test a compiler on random programs (uir-fuzz)

Options:
  -O0                   render without simplify and tile
  -v                    print the pipe on stderr
  -o, --output=FILE     write to FILE instead of stdout
  --dump=DIR            keep each stage's output in DIR, as numbered files
  --pass=STAGE=CMD      replace desugar, simplify, rangeify, tile, linearize or
                        emit-c with CMD, which filters stdin to stdout
  --verify-each         compare each stage with the one before, and name the
                        first that is at fault
  -h, --help            show this help
  --version             show the version

Any other option goes to the tools that take it: see uir-tile --help, and so on.
With --dialect=10-411 and no command, it prints the grader's outcome for each FILE.

Example:
  mlc.sh run examples/dot.uir
  mlc.sh render examples/matmul.uir --target=avx2 -o matmul.c
END
}

fail() { printf 'mlc.sh: %s\nTry "mlc.sh --help".\n' "$1" >&2 && exit 64; }

# The stages that take each option. A trailing = says that it has a value.
declare -A takers=(
  [--dialect=]=all [--week=]=all [--fetch]=all [-w]=all [--no-warnings]=all [--max-errors=]=all
  [--listing]=check [--annotate=]=check
  [--rules=]=simplify [--only=]=simplify [--disable=]=simplify [--why-not=]=simplify
  [--trace]=simplify [--stats]=simplify
  [--explain]='rangeify tile emit-c' [--min-work=]='tile run' [--threads]='tile run'
  [--target=]='tile emit-c run' [--fast-math]='tile emit-c equiv run' [--max-bytes=]='tile emit-c'
  [-g]=emit-c [--name=]='emit-c equiv' [--header=]=emit-c [--openmp]=emit-c
  [--load=]=run [--save=]=run [--show=]=run [--print]=run
  [--native]=run [--steps=]=run [--time]=run [--max-elements=]=run
  [-o=]=mlc [--output=]=mlc [--dump=]=mlc [--pass=]=mlc [--verify-each]=mlc [-O0]=mlc [-v]=mlc
)
declare -A options=() passes=()
command='' files=() unknown='' dialect='' output='' dump='' verify='' optimize=1 verbose=''

# The tools are beside this script once it is installed, and in build/bin in a checkout.
self=${BASH_SOURCE[0]}
[[ -L $self ]] && self=$(readlink -f -- "$self")
[[ $self == /* ]] || self=$PWD/$self
bin=${self%/*}
[[ -d $bin/build/bin ]] && bin+=/build/bin
[[ -x $bin/uir-check ]] || { echo "mlc.sh: the tools are not built: run make in ${self%/*}" >&2 && exit 70; }
PATH=$bin:$PATH

# give STAGE WORD: adds a word, quoted for eval, to that stage's command.
give() { printf -v "options[$1]" '%s %q' "${options[$1]-}" "$2"; }

# take NAME [VALUE]: notes one of our own options, or hands it to the stages that take it.
take() {
  local stage word=$1${2+=$2}
  case $1 in
    -o | --output) output=$2 ;;
    --dump) dump=$2 ;;
    --pass)
      [[ $2 =~ ^(desugar|simplify|rangeify|tile|linearize|emit-c)=. ]] || fail "--pass takes STAGE=CMD, not '$2'"
      passes[${2%%=*}]=${2#*=} ;;
    --verify-each) verify=1 ;;
    -O0) optimize='' && give run -O0 ;;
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
      run | simplify | render | check) command=$word && continue ;;
      render-cuda) echo 'invalid: render-cuda is not supported: it is for the GPU weeks, 8 to 10' >&2 && exit 2 ;;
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
  check) stages=(check) && [[ ${options[check]-} =~ --listing|--annotate ]] || output=${output:-/dev/null} ;;
  run) if [[ $dump${passes[desugar]-} ]]; then stages=(check desugar run); else stages=(run); fi ;;
  simplify) stages=(check desugar simplify) && give simplify --require-out && give equiv --only-out ;;
  render) stages=(check desugar ${optimize:+simplify} rangeify ${optimize:+tile} linearize emit-c) ;;
  *) [[ $dialect == 10-411 ]] || fail "choose a command: run, simplify, render, check, explore, grade or fuzz"
     stages=(outcome) ;;
esac
((${#files[@]})) || fail "no FILE was given (- is stdin)"
[[ -z $command || ${#files[@]} == 1 ]] || fail "$command takes one FILE, not ${#files[@]}"

for file in "${files[@]}"; do
  [[ $file == -?* ]] && file=./$file
  give "${stages[0]}" "$file"
done
commands=() pipe=''
for stage in "${stages[@]}"; do
  commands+=("${passes[$stage]-uir-$stage${options[all]-}${options[$stage]-}}")
  pipe+="${pipe:+ | }${passes[$stage]+( }${commands[-1]}${passes[$stage]+ )}"
done
to_file=''
[[ -z $output ]] || printf -v to_file ' -o %q' "$output"
if [[ -z ${passes[$stage]-} ]]; then pipe+=$to_file; elif [[ $output != - ]]; then pipe+=${to_file/-o/>}; fi
[[ -z $verbose ]] || printf '%s\n' "$pipe" >&2

if ((${#stages[@]} == 1)); then eval "exec $pipe"; fi

# The first stage is told of the others' files, and refuses a clash before any is written.
guards=() holds=program
[[ $command == run || $command == render ]] && holds=''
[[ -z $output ]] || guards=("--pipe-file=write,-o,$holds,$output")
for stage in "${stages[@]:1}"; do
  [[ ${options[$stage]-} == *=* ]] || continue
  while IFS= read -rd '' word; do guards+=("$word"); done < <(eval "uir-$stage${options[$stage]} --list-files" 2>/dev/null)
done

if [[ -z $dump$verify && ${#passes[@]} == 0 ]]; then
  # A failing tool tells the ones after it, so the last one's status is the pipe's.
  set +o pipefail
  eval 'uir-check "${guards[@]}"' "${pipe#uir-check}"
  exit
fi

# To see between the stages, run them one at a time, through files.
folder=${dump:-${TMPDIR:-/tmp}} dumped=()
[[ -z $dump ]] || dumped=("$dump"/{1-check.uir,{2..7}-{desugar.uir,simplify.uir,rangeify.uir,tile.uir,linearize.uir,emit-c.c}})
scratch=$({ [[ -z $dump ]] || mkdir -p -- "$dump"; } 2>&1 && mktemp -d -- "$folder/mlc-XXXXXX" 2>&1) ||
  { echo "invalid: $folder: cannot make a temporary folder in it: ${scratch##*: }" >&2 && exit 2; }
trap 'rm -rf -- "$scratch"' EXIT

before=$scratch/1-check.uir status=0
eval "${commands[0]}" '"${guards[@]}" "${dumped[@]/#/--pipe-file=write,--dump,,}"' >"$before" || status=$?
((status == 64)) || rm -f -- "${dumped[@]}"
((status == 0)) || exit "$status"
[[ -z $dump ]] || eval "uir-copy${options[all]-}" '--data "${guards[@]}" --output="$dump/1-check.uir"' <"$before"

for ((i = 1; i < ${#stages[@]}; ++i)); do
  stage=${stages[i]} after=$scratch/$((i + 1))-${stages[i]}.uir
  [[ $stage == run ]] && { eval "${commands[i]}$to_file" <"$before"; exit; }
  [[ $stage == emit-c ]] && after=${after%.uir}.c
  (set +eu && eval "${commands[i]}") <"$before" >"$after" || status=$?
  if ((status)); then
    if [[ ${passes[$stage]-} ]]; then echo "mlc.sh: the $stage pass exited $status: ${passes[$stage]}" >&2
    elif [[ -z $verify && ${passes[${stages[i - 1]}]-} ]]; then
      echo "mlc.sh: <stdin> is the output of your ${stages[i - 1]} pass: --dump=DIR keeps it, and --verify-each checks it" >&2
    fi
    exit "$status"
  fi
  [[ -z $dump ]] || uir-copy --output="$dump/${after##*/}" -- "$after"
  [[ -z $verify ]] || eval "uir-equiv${options[all]-}${options[equiv]-}" '--pass="$stage" -- "$before" "$after"' >&2
  before=$after
done
uir-copy --output="${output:--}" -- "$before"
