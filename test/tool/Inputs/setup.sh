# shellcheck shell=bash
# source setup.sh TEST BUILD: unpacks the test's files into a fresh project and enters it.
# The project lies outside this repository, whose .git and .clang-tidy would otherwise apply.

inputs=$(dirname "${BASH_SOURCE[0]}")
PATH=$2/bin:$PATH
plugin=$2/lib/poolguard-tidy.so
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
export XDG_CACHE_HOME=$scratch/cache GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_{AUTHOR,COMMITTER}_NAME=test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.invalid
split-file "$1" "$scratch/project"
cd "$scratch/project" || exit
test_file=$1

# database [FLAG...] FILE...: writes build/compile_commands.json.
database() { python3 "$inputs/database.py" "$@"; }

# exits CODE COMMAND...: prints the command's stdout and then its stderr, and checks its exit code.
exits() {
  local code=0
  "${@:2}" 2>"$scratch/stderr" || code=$?
  cat "$scratch/stderr"
  ((code == $1)) || {
    echo "exit code $code, not $1" | cat "$scratch/stderr" - >&2
    return 1
  }
}

# shows PREFIX: checks stdin against the test's PREFIX lines. Any other warning is a failure.
shows() { FileCheck "$test_file" --check-prefix="$1" --implicit-check-not=warning:; }

tidy() { clang-tidy --load="$plugin" --quiet -p build "$@"; }

commit() { git add -A && git commit -q -m "$1"; }

# write_unnamed_thread NAME: prints an inline function NAME that has one finding.
write_unnamed_thread() {
  echo "inline void $1(pthread_t *id) { pthread_create(id, nullptr, [](void *) -> void * { return nullptr; }, nullptr); }"
}

# write_command COMMAND FILE: writes a database whose one entry compiles FILE with COMMAND.
write_command() {
  mkdir -p build
  printf '[{"directory": "%s", "file": "%s", "command": "%s -c %s"}]' "$PWD" "$2" "$1" "$2" >build/compile_commands.json
}

# compare_with_exhaustive CODE: checks that one job prints what --exhaustive prints, and that both
# exit with CODE. Prints the summary of the former.
compare_with_exhaustive() {
  exits "$1" sh -c 'poolguard check --exhaustive >exhaustive_output' >/dev/null &&
    exits "$1" sh -c 'poolguard check -j1 --no-cache >fast_output' && diff fast_output exhaustive_output >&2
}
