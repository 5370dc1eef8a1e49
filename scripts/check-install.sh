#!/usr/bin/env bash
# Installs the last commit in each documented way, outside the checkout, and lints the sample workspaces with the result.
# Usage: scripts/check-install.sh [git|crate|archive|wheel|npm|extension|hook|action]...    (by default all)
# It needs maturin, pipx, pre-commit, Node.js and jq.
# shellcheck disable=SC2016,SC2030,SC2031
set -euo pipefail

checkout=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# With one target folder, the dependencies are compiled once for each profile.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$checkout/target/install}
export PRE_COMMIT_HOME=$scratch/pre-commit PIPX_HOME=$scratch/pipx PIPX_MAN_DIR=$scratch/man
source=$scratch/source
git clone --quiet "$checkout" "$source"
cd "$scratch"

fail() {
    echo "check-install: $1" >&2
    exit 1
}

# Runs a command that must exit with status 1 and report an `invalid-group`.
finds_mistakes() {
    local output status=0
    output=$("$@" 2>&1) || status=$?
    [[ $status = 1 && $output = *invalid-group* ]] || fail "$* exits with $status and prints: $output"
}

# Prints the path of a new repository that holds one sample workspace.
sample() {
    local folder
    folder=$(mktemp -d "$scratch/$1.XXXX")
    cp -R "$source/test-workspaces/$1/." "$folder"
    git -C "$folder" init --quiet
    git -C "$folder" add --all
    echo "$folder"
}

try_binary() {
    local empty
    "$1" --check --deny-warnings "$(sample clean)"
    finds_mistakes "$1" --check "$(sample mistakes)"
    # These need the templates and the tokeniser's tables.
    empty=$(mktemp -d "$scratch/empty.XXXX")
    "$1" -C "$empty" init --team >/dev/null
    "$1" -C "$empty" preview rooroo-developer --format json | grep '"tokens": [1-9]' >/dev/null
}

# Reads a pre-commit configuration from stdin.
try_hook() {
    local run=(pre-commit run --config "$scratch/pre-commit.yaml" --all-files)
    cat >"$scratch/pre-commit.yaml"
    (cd "$(sample clean)" && "${run[@]}")
    (cd "$(sample mistakes)" && finds_mistakes "${run[@]}")
}

hook_from_repository() {
    echo "repos: [{repo: '$source', rev: '$(git -C "$source" rev-parse HEAD)', hooks: [{id: $1}]}]"
}

check_crate() {
    (cd "$source" && cargo package --package roo-ls --locked --no-verify --target-dir "$scratch")
    tar -xzf package/roo-ls-*.crate
    local file unpacked=(roo-ls-*/)
    for file in README.md LICENSE build.rs templates; do
        [ -s "${unpacked[0]}$file" ] || fail "the crate has no $file"
    done
    cargo install --locked --path "${unpacked[0]}" --root crate
    try_binary "$scratch/crate/bin/roo-ls"
}

check_git() {
    cargo install --locked --git "file://$source" roo-ls --root git
    try_binary "$scratch/git/bin/roo-ls"
}

build_release() {
    [ -d "$source/dist" ] || "$source/packaging/build.sh"
}

check_archive() {
    build_release
    mkdir -p archive
    tar -xzf "$source"/dist/*.tar.gz -C archive
    grep --quiet '^== .*serde_json' archive/LICENSE-THIRD-PARTY || fail "the archive lacks the crates' licences"
    if [ "$(uname)" = Linux ] && ldd archive/roo-ls 2>&1 | grep --quiet 'libc\.so'; then
        fail "the program in the archive is not static"
    fi
    try_binary "$scratch/archive/roo-ls"
}

check_npm() {
    build_release
    mkdir project
    (cd project && npm init --yes >/dev/null && npm install --offline --ignore-scripts "$source"/dist/*.tgz)
    (cd project && npx --no-install roo-ls --version)
    try_binary "$scratch/project/node_modules/.bin/roo-ls"
    rm -r project/node_modules/roo-ls-*
    [[ $(project/node_modules/.bin/roo-ls 2>&1) = *'is missing'* ]] || fail "the launcher does not name a missing package"
}

check_extension() {
    build_release
    python3 -m zipfile --extract "$source"/dist/*.vsix vsix
    grep --quiet '^== .*serde_json' vsix/extension/dist/third-party-notices.txt || fail "the extension lacks the crates' licences"
    chmod +x vsix/extension/dist/roo-ls
    try_binary "$scratch/vsix/extension/dist/roo-ls"
}

# Runs the action's scripts on a pull request that adds an MCP server, with a stand-in for `gh`.
check_action() (
    export RUNNER_TEMP=$scratch GITHUB_ACTION_PATH=$source GITHUB_PATH=$scratch/path GITHUB_EVENT_PATH=$scratch/event.json
    export GITHUB_REPOSITORY=team/shop GITHUB_EVENT_NAME=pull_request ARGS=--deny-warnings COMMENT=true LABEL='may do'
    build_release
    PACKAGE=$(echo "$source"/dist/*.whl) "$source/packaging/action/install.sh"
    mkdir stand-in
    printf '#!/bin/sh\necho "$*" >>"$RUNNER_TEMP/gh.log"\n' >stand-in/gh
    chmod +x stand-in/gh
    PATH=$scratch/stand-in:$(cat path):$PATH

    cd "$(sample clean)"
    git config user.name Test && git config user.email test@example.com
    git commit --quiet --message Base
    git checkout --quiet -b change
    echo '{"mcpServers": {"new": {"command": "new"}}}' >.roo/mcp.json
    git add --all && git commit --quiet --message Change
    git checkout --quiet - && git merge --quiet --no-ff --no-edit change

    review() {
        jq --null-input --arg action "$1" '{number: 7, action: $action, label: {name: env.LABEL},
            pull_request: {labels: [{name: env.LABEL}], head: {repo: {full_name: "team/shop"}}}}' >"$GITHUB_EVENT_PATH"
        "$source/packaging/action/review.sh"
    }
    [[ $(review synchronize; echo "exit $?") = *'may do more'*'exit 1' ]] || fail "the action lets a widening pass"
    grep --quiet 'DELETE repos/team/shop/issues/7/labels/may%20do' "$scratch/gh.log" || fail "the action keeps an old approval"
    grep --quiet 'issues/7/comments --field' "$scratch/gh.log" || fail "the action does not comment"
    review labeled || fail "the action does not accept the label"
    cd "$(sample mistakes)"
    GITHUB_EVENT_NAME=push finds_mistakes "$source/packaging/action/review.sh"
)

check_wheel() {
    build_release
    local wheels=("$source"/dist/*.whl)
    PIPX_BIN_DIR=$scratch/pipx/bin pipx install "${wheels[0]}"
    try_binary "$scratch/pipx/bin/roo-ls"
    hook_from_repository roo-ls-system | PATH=$scratch/pipx/bin:$PATH try_hook
    try_hook <<EOF
repos:
  - repo: local
    hooks:
      - {id: roo-ls, name: roo-ls, entry: roo-ls --check, language: python, pass_filenames: false, always_run: true,
         additional_dependencies: ['${wheels[0]}']}
EOF
}

check_hook() {
    hook_from_repository roo-ls | try_hook
}

[ $# -gt 0 ] || set -- git crate archive wheel npm extension hook action
for way; do
    "check_$way"
    echo "check-install: $way works"
done
