# Bash completion for mlc. It asks the build for the passes, and the tools for their options.
_mlc() {
  local word=${2#=} option=$3 bin command='' stages stage own='' help words=''
  [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
  bin=$(dirname "$(readlink -f "$(command -v "$1")")")
  [[ -d $bin/build/bin ]] && bin+=/build/bin
  [[ " ${COMP_WORDS[*]:1:COMP_CWORD-1} " =~ \ (run|simplify|render|render-cuda|check|tune|explore|grade|fuzz)\  ]] &&
    command=${BASH_REMATCH[1]}
  local -a passes=()
  # shellcheck disable=SC2034  # routes.sh fills kinds too
  local -A kinds=() takers=()
  # shellcheck source=/dev/null
  source "$bin/../share/uir/routes.sh"
  case $command in
    render) stages=(check "${passes[@]}" emit-c) ;;
    render-cuda) stages=(check emit-cuda) ;;
    explore) stages=(view) ;;
    *) stages=("${command:-parse}") ;;
  esac
  [[ ${COMP_WORDS[*]} != *.onnx* ]] || stages+=(import)
  [[ $command =~ explore|grade|fuzz ]] || own=$("$1" --help)
  help=$(echo "$own" && for stage in "${stages[@]}"; do "$bin/uir-$stage" --help; done)

  if [[ $word == -* ]]; then
    # In a pipe, a tool's option counts only if mlc hands it on.
    while read -r option; do
      [[ -z $own || $own == *" $option"[\ =]* || ${takers[$option]-}${takers[$option=]-} ]] && words+=" $option"
    done < <(sed -nE 's/^  (-[[:alnum:]], )?(-[-[:alnum:]_]+).*/\2/p' <<<"$help" | sort -u)
  elif [[ $option == --* && $help =~ \ $option=([-a-z0-9]+\|[-a-z0-9|]+) ]]; then
    words=${BASH_REMATCH[1]//|/ }
  elif [[ -z $command ]]; then
    words='run simplify render render-cuda check tune explore grade fuzz'
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _mlc mlc mlc.sh
