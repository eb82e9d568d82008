#!/usr/bin/env bash
# Checks the workspace, evaluates what has changed since a commit, and prints a summary to post as a comment.
# Needs PROMPTGATE_URL, and in PROMPTGATE_TOKEN a publish token for all the workspace's prompts.
# Nothing that the server's gate reads is changed.
set -euo pipefail
base=${1:?name the commit to compare with, such as origin/main}

promptgate check >&2

changed=$(git -c core.quotePath=false diff --relative --name-only --no-renames "$base...HEAD" -- prompts skills)
keys=$(git -c core.quotePath=false ls-files prompts/suites | sed -E 's,^prompts/suites/,,; s/(\.pulled)?\.[^.]+$//' | sort -u)

# A prompt's own files concern that prompt. Any other, such as a snippet or a skill, may concern all.
touched=''
for file in $changed; do
  key=$(sed -E 's,^prompts/(suites/)?,,; s/(\.pulled)?\.[^.]+$//' <<<"$file")
  if grep -qxF "$key" <<<"$keys"; then
    touched+=" $key"
  elif [[ $file != prompts/pins.json && $file != prompts/suites/* ]]; then
    touched+=" $keys"
  fi
done

summary=$(mktemp)
trap 'rm -f "$summary"' EXIT
status=0
for key in $(tr ' ' '\n' <<<"$touched" | sort -u); do
  [[ -f prompts/$key.md ]] || continue
  echo "### \`$key\`: could not be evaluated; see the job's log" >"$summary"
  promptgate eval "$key" --working-tree --markdown "$summary" >&2 || status=$?
  cat "$summary"
  echo
done
exit "$status"
