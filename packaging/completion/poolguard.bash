# shellcheck shell=bash
# Completion for poolguard. The words come from the program's own help, so they match its version.

_poolguard() {
  local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} choices=""
  # Bash splits `--format=js` into three words, and `--format=` into two.
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $word != = ]] || word=""

  if ((COMP_CWORD == 1)); then
    choices="--help --version $("$program" --help | sed -nE 's/^  ([a-z]+) .*/\1/p')"
  elif [[ $previous == --format ]]; then
    choices=$("$program" "$command" --help 2>/dev/null | sed -nE 's/^  --format=.* - //p' | tr -d ,)
  elif [[ $previous == --since ]]; then
    choices=$(git for-each-ref --format='%(refname:short)' 2>/dev/null)
  elif [[ $word == -* ]]; then
    choices=$("$program" "$command" --help 2>/dev/null | sed -nE 's/^  (--?[a-z-]+=?).*/\1/p')
  elif [[ $command == explain ]]; then
    choices=$("$program" explain | grep -oE '^poolguard-[a-z-]+')
    [[ $word == poolg* ]] || choices=${choices//poolguard-/}
  fi

  # Not `compgen -W`, which would expand a `$(...)` in a branch's name.
  local choice all
  read -rd '' -a all <<<"$choices"
  COMPREPLY=()
  for choice in "${all[@]}"; do
    [[ $choice != "$word"* ]] || COMPREPLY+=("$(printf %q "$choice")")
  done
  [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
  return 0
}

complete -o default -F _poolguard poolguard
