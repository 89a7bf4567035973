# shellcheck shell=bash
# Completion of handoff for bash, from `handoff --completions bash`.

# command:word:offer:help
_handoff_rows=(
  @ROWS@
)

_handoff_offer() {
  local row
  for row in "${_handoff_rows[@]}"; do
    [[ $row == "$1:$2:"* ]] || continue
    row=${row#"$1:$2:"}
    echo "${row%%:*}"
    return
  done
}

_handoff() {
  local typed=${COMP_WORDS[COMP_CWORD]} command='' position=1 offer='' word row
  local -a words=()
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $word == = ]]; then
      continue
    elif [[ $offer ]]; then
      offer=''
    elif [[ $word == -* ]]; then
      offer=$(_handoff_offer "$command" "$word")
    elif [[ $command ]]; then
      ((position++))
    else
      command=$word
    fi
  done
  # The file of FORMAT=FILE.
  [[ ! $offer && ($typed == = || ${word:-} == =) ]] && offer=files
  [[ $typed == = ]] && typed=''

  if [[ ! $offer && (! $command || $typed == -*) ]]; then
    for row in "${_handoff_rows[@]}"; do
      [[ $row == "$command:"[a-z-]* ]] || continue
      row=${row#*:}
      [[ $typed == -* || $row != -* ]] && words+=("${row%%:*}")
    done
  elif [[ ! $offer ]]; then
    offer=$(_handoff_offer "$command" "$position")$(_handoff_offer "$command" 1+)
  fi

  local older='' # of a range, A..B
  [[ $offer == branches* && $typed == *..* ]] && older=${typed%..*}..

  COMPREPLY=()
  case $offer in
    words*) read -ra words <<<"${offer#words}" ;;
    branches*) mapfile -t words < <(git for-each-ref --format='%(refname:short)' 2>/dev/null) ;;&
    *files) mapfile -t COMPREPLY < <(compgen -f -- "$typed") ;;
    *folders) mapfile -t COMPREPLY < <(compgen -d -- "$typed") ;;
  esac
  # This quotes what it inserts. Not `compgen -W`, which would run a command in a branch's name.
  [[ $offer && $offer != words* ]] && compopt -o filenames 2>/dev/null
  for word in "${words[@]}"; do
    [[ $older$word == "$typed"* ]] && COMPREPLY+=("$older$word")
  done
  return 0
}

complete -F _handoff handoff
