#compdef poolguard
# Completion for poolguard. The words come from the program's own help, so they match its version.

local program=$words[1] command=$words[2] line
local -a choices

if (( CURRENT == 2 )); then
  choices=(${(f)"$($program --help | sed -nE 's/^  ([a-z]+) +/\1:/p')"})
  _describe command choices
elif [[ $command == explain ]]; then
  compadd -- ${(f)"$($program explain | sed -nE 's/^poolguard-([a-z-]+).*/\1/p')"}
else
  for line in ${(f)"$($program $command --help 2>/dev/null)"}; do
    [[ $line =~ '^  (--?[a-z-]+)(=?)( ?<[^>]*>)? +- (.*)$' ]] || continue
    local spec="*${match[1]}${match[2]}[${match[4]//[][]/}]"
    if [[ $match[1] == --format ]]; then
      spec+=":format:(${match[4]//,/})"
    elif [[ -n $match[3] ]]; then
      spec+=":value:_files"
    fi
    choices+=($spec)
  done
  shift words
  (( CURRENT-- ))
  _arguments $choices '*:source:_files'
fi
