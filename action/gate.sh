#!/usr/bin/env bash
# The last step of action.yml: judges the change, publishes the answer, and exits as the gate does.
set -euo pipefail

if [[ ! $KEY =~ ^[A-Za-z0-9._]+$ ]]; then
  echo "key may have only letters, digits, dots and underscores" >&2
  exit 2
fi
report=$RUNNER_TEMP/scaleupsim-$KEY.md
export MARKER="<!-- scaleupsim $KEY -->"

read -r -d '' -a flags <<<"$ARGS" || true # It fails at the end of the text, having read it all.
status=0
simulate diff -f "$CLUSTER" --before "$BEFORE" --after "$AFTER" --fail-on "$FAIL_ON" ${flags[@]+"${flags[@]}"} -o markdown >"$report" || status=$?

# Bad input gives no result, and an earlier Pass must not stay on the pull request.
if [ ! -s "$report" ]; then
  printf '**Unknown: the simulation did not run.** The log of the job says why.\n\n' >"$report"
fi
printf '\nFor commit %s.\n\n%s\n' "$COMMIT" "$MARKER" >>"$report"
cat "$report" >>"$GITHUB_STEP_SUMMARY"
echo "report=$report" >>"$GITHUB_OUTPUT"

comment() {
  local issues=repos/$GITHUB_REPOSITORY/issues own
  # shellcheck disable=SC2016 # $ENV is jq's.
  own=$(gh api --paginate "$issues/$PULL_REQUEST/comments" \
    --jq '.[] | select(.user.login == $ENV.AUTHOR and (.body | rtrimstr("\n") | endswith($ENV.MARKER))) | .id') || return
  if [ -n "$own" ]; then
    gh api --silent --method PATCH "$issues/comments/${own##*$'\n'}" --field "body=@$report"
  else
    gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$report"
  fi
}

# A fork's token cannot write, which says nothing about the change.
if [ -n "$PULL_REQUEST" ] && ! comment; then
  echo "::warning::The comment was not posted. The summary of the job has it."
fi
exit "$status"
