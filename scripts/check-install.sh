#!/usr/bin/env bash
# Installs the last commit in each documented way, outside the checkout, and lints the sample workspaces with the result.
# Usage: scripts/check-install.sh [crate|git|wheel|hook]...    (by default all)
# `wheel` needs maturin, pipx and pre-commit; `hook` needs pre-commit.
set -euo pipefail

checkout=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# With one target folder the dependencies are compiled once, if the packaged crate gets the workspace's profile too.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$checkout/target/install} CARGO_PROFILE_RELEASE_STRIP=true
export CARGO_PROFILE_RELEASE_LTO=${CARGO_PROFILE_RELEASE_LTO:-thin}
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

check_wheel() {
    (cd "$source" && maturin build --release --out "$scratch/wheels")
    local wheels=("$scratch"/wheels/*.whl)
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

[ $# -gt 0 ] || set -- crate git wheel hook
for way; do
    "check_$way"
    echo "check-install: $way works"
done
