#!/usr/bin/env bash
# Checks the workspace, pushes it, and evaluates each version that is new since a commit.
# Needs PROMPTGATE_URL, and a publish token in PROMPTGATE_TOKEN, which can release nothing.
set -euo pipefail
base=${1:?name the commit to compare with, such as origin/main}

promptgate check
promptgate push

manifests=prompt-bundles/manifests
added=$(git -c core.quotePath=false diff --relative --name-only --no-renames --diff-filter=A "$base...HEAD" -- "$manifests")
status=0
for manifest in $added; do
  name=${manifest#"$manifests"/}
  promptgate eval "$(dirname "$name")" "$(basename "$name" .json)" || status=$?
done
exit "$status"
