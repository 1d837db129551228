# Bash completion for mlc. It asks the tools behind the command, so it has no list of their options.
_mlc() {
  local word=${2#=} option=$3 bin command='' stages stage help words
  [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
  bin=$(dirname "$(readlink -f "$(command -v "$1")")")
  [[ -d $bin/build/bin ]] && bin+=/build/bin
  [[ " ${COMP_WORDS[*]:1:COMP_CWORD-1} " =~ \ (run|simplify|render|check|explore|grade|fuzz)\  ]] &&
    command=${BASH_REMATCH[1]}
  case $command in
    render) stages=(simplify tile emit-c) ;;
    explore) stages=(view) ;;
    *) stages=("${command:-parse}") ;;
  esac
  help=$(
    [[ $command =~ explore|grade|fuzz ]] || "$1" --help
    for stage in "${stages[@]}"; do "$bin/uir-$stage" --help; done
  )

  if [[ $word == -* ]]; then
    words=$(grep -oP '^  (-\w, )?\K-[-\w]+' <<<"$help" | sort -u)
  elif [[ $option == --* && $help =~ \ $option=([-a-z0-9]+\|[-a-z0-9|]+) ]]; then
    words=${BASH_REMATCH[1]//|/ }
  elif [[ -z $command ]]; then
    words='run simplify render check explore grade fuzz'
  fi
  mapfile -t COMPREPLY < <(compgen -W "${words-}" -- "$word")
}
complete -o default -F _mlc mlc mlc.sh
