#compdef handoff
# Completion of handoff for zsh, from `handoff --completions zsh`.

_handoff() {
  # command:word:offer:help
  local -a rows=(
    @ROWS@
  )
  local -A offers
  local -a fields choices
  local row word command='' position=1 offer=''
  for row in $rows; do
    fields=("${(@s.:.)row}")
    offers[$fields[1]:$fields[2]]=$fields[3]
  done

  for word in "${(@)words[2,CURRENT-1]}"; do
    if [[ $offer ]]; then
      offer=''
    elif [[ $word == -* ]]; then
      offer=${offers[${command}:$word]}
    elif [[ $command ]]; then
      ((position++))
    else
      command=$word
    fi
  done

  if [[ ! $offer && $PREFIX == --*=* ]]; then
    offer=${offers[${command}:${PREFIX%%=*}]}
    compset -P 1 '*='
  fi

  if [[ ! $offer && ( ! $command || $PREFIX == -* ) ]]; then
    for row in $rows; do
      fields=("${(@s.:.)row}")
      [[ $fields[1] == "$command" && $fields[2] != [0-9]* ]] || continue
      [[ $PREFIX == -* || $fields[2] != -* ]] && choices+=("$fields[2]:${(j.:.)fields[4,-1]}")
    done
    _describe handoff choices
    return
  fi

  [[ $offer ]] || offer=${offers[${command}:$position]}${offers[${command}:1+]}
  if [[ $offer == words* ]]; then
    compadd -- ${=offer#words}
    return
  fi
  [[ $offer == *branches* && $PREFIX == [^./]*..* ]] && compset -P '*..'
  [[ $offer == *branches* ]] &&
    compadd -- ${(f)"$(git for-each-ref --format='%(refname:short)' 2>/dev/null)"}
  [[ $offer == *files ]] && _files
  [[ $offer == *folders ]] && _files -/
  return 0
}

# It may be loaded from a folder of fpath, or sourced.
if [[ $funcstack[1] == _handoff ]]; then _handoff "$@"; else compdef _handoff handoff; fi
