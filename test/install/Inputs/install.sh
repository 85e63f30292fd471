# shellcheck shell=bash
# source install.sh TEST BUILD: enters the test's project with poolguard installed, and then moved,
# under a spaced and non-ASCII path. Nothing of the build directory is on the PATH.

path_before=$PATH
# shellcheck source=/dev/null
source "$(dirname "${BASH_SOURCE[0]}")/../../tool/Inputs/setup.sh" "$1" "$2"
prefix="$(dirname "$PWD")/où est/poolguard"
cmake --install "$2" --prefix ../staging >/dev/null
mkdir "$(dirname "$prefix")"
mv ../staging "$prefix"
PATH=$prefix/bin:$path_before

# recipe PAGE HEADING: prints the first code block under a heading of a page in docs/.
recipe() {
  awk -v heading="$2" '/^#+ / && !inside { found = substr($0, index($0, " ") + 1) == heading }
    found && /^```/ { if (inside) exit; inside = 1; next } inside' \
    "$prefix/share/doc/poolguard/docs/$1" | grep .
}

# The smallest project with a finding, and with a fix for it.
cat >jobs.cpp <<'SOURCE'
#include <pthread.h>
int main() {
  pthread_t flusher;
  pthread_create(&flusher, nullptr, [](void *) -> void * { return nullptr; }, nullptr);
  return pthread_join(flusher, nullptr);
}
SOURCE
printf '/build*/\n/.poolguard-cache/\n' >.gitignore
