#!/usr/bin/env bash
# Annotates the findings. On a pull request it also keeps one comment with what changes for the modes, and fails if an
# agent may do more without approval.
# shellcheck disable=SC2016 # `$wanted` is a variable of jq.
set -euo pipefail

issues=repos/$GITHUB_REPOSITORY/issues
result=0

event() { jq --raw-output --arg wanted "$LABEL" "$1" "$GITHUB_EVENT_PATH"; }

update_comment() {
    local mark='<!-- roo-ls diff -->' body=$RUNNER_TEMP/roo-ls-comment.md status=0 own id
    echo "$mark" >"$body"
    roo-ls diff HEAD^... --recursive --format markdown --fail-on change >>"$body" || status=$?
    [ "$status" -le 1 ] || exit "$status"
    # Other workflows comment under the same account, so the mark tells which comment is this one's.
    own=".[] | select(.user.type == \"Bot\" and (.body | startswith(\"$mark\"))) | .id"
    id=$(gh api --paginate "$issues/$number/comments" --jq "$own")
    id=${id%%$'\n'*}
    if [ "$status" = 1 ] && [ -n "$id" ]; then
        gh api --silent --method PATCH "$issues/comments/$id" --field "body=@$body"
    elif [ "$status" = 1 ]; then
        gh api --silent "$issues/$number/comments" --field "body=@$body"
    elif [ -n "$id" ]; then
        gh api --silent --method DELETE "$issues/comments/$id"
    fi
}

read -ra arguments <<<"$ARGS"
roo-ls --check --recursive --deny-empty --format github ${arguments[@]+"${arguments[@]}"} || result=$?
[ "$GITHUB_EVENT_NAME" = pull_request ] || exit "$result"

# GitHub checks a pull request out as a merge commit, whose first parent is the base.
if ! git rev-parse --quiet --verify HEAD^2 >/dev/null; then
    echo "::error::roo-ls needs the pull request's merge commit with its parents; check it out with fetch-depth: 2"
    exit 2
fi

# The token of a pull request from a fork may not write.
number=$(event .number)
if [ "$(event .pull_request.head.repo.full_name)" = "$GITHUB_REPOSITORY" ]; then
    if [ "$(event '.action == "synchronize" and any(.pull_request.labels[]; .name == $wanted)')" = true ]; then
        gh api --silent --method DELETE "$issues/$number/labels/$(event '$wanted | @uri')"
    fi
    [ "$COMMENT" != true ] || update_comment
fi

# Only the run that adding the label starts accepts it, so an approval never covers a later push.
if [ -n "$LABEL" ] && [ "$(event '.action == "labeled" and .label.name == $wanted')" != true ]; then
    status=0
    roo-ls diff HEAD^... --recursive --stat --fail-on widening || status=$?
    [ "$status" != 1 ] || echo "::error::An agent may do more after this change. To accept that, add the label $LABEL."
    [ "$status" -le "$result" ] || result=$status
fi
exit "$result"
