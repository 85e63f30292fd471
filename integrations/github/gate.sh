#!/usr/bin/env bash
# The work of the GitHub Action: annotates, writes the reports, and exits as the gate does.
set -euo pipefail

cache=$RUNNER_TEMP/poolguard-cache
reports=$RUNNER_TEMP/poolguard-reports

if ! command -v poolguard >/dev/null; then
  CCACHE_DIR=$cache/ccache "$GITHUB_ACTION_PATH/dev" build poolguard
  PATH=$GITHUB_ACTION_PATH/build/bin:$PATH
fi

options=(-p "$POOLGUARD_BUILD" --cache-dir="$cache/results")
[[ -z $POOLGUARD_SINCE ]] || options+=(--since="$POOLGUARD_SINCE")
audits=() # only `check` takes these
while read -r argument; do
  case $argument in
  "") ;;
  --unused-suppressions) audits+=("$argument") ;;
  *) options+=("$argument") ;;
  esac
done < <(tr -d '\r' <<<"$POOLGUARD_ARGS"$'\n')

code=0
poolguard check "${options[@]}" "${audits[@]}" --format=github || code=$?

# These find their results in the cache, and would only repeat what was just said.
rm -rf "$reports"
mkdir -p "$reports"
poolguard check "${options[@]}" "${audits[@]}" --format=sarif -o "$reports/poolguard.sarif" &>/dev/null || true
poolguard pools "${options[@]}" --format=html -o "$reports/pools.html" &>/dev/null || true
[[ ! -e $reports/poolguard.sarif ]] || echo "reports=$reports" >>"$GITHUB_OUTPUT"
exit "$code"
