#!/bin/sh
# Checks the extension from a fresh clone: installs what is missing, then lints, packages and tests.
#
# ROO_LS_BINARY names a server that is built already. Without it, a debug build is made.
set -eu

code_server_version=4.114.0

if [ -n "${ROO_LS_BINARY:-}" ]; then ROO_LS_BINARY=$(realpath "$ROO_LS_BINARY"); fi
cd "$(dirname "$0")/../../.."
if [ -z "${ROO_LS_BINARY:-}" ]; then
    cargo build --locked --bin roo-ls
    ROO_LS_BINARY=$(realpath "${CARGO_TARGET_DIR:-target}/debug/roo-ls")
fi
export ROO_LS_BINARY

if [ -z "${CODE_SERVER:-}" ] && ! command -v code-server >/dev/null; then
    prefix=${XDG_CACHE_HOME:-$HOME/.cache}/roo-ls/code-server-$code_server_version
    if [ ! -e "$prefix/complete" ]; then
        if ! command -v micromamba >/dev/null; then
            echo "error: install micromamba, or name a code-server in CODE_SERVER" >&2
            exit 2
        fi
        rm -rf "$prefix"
        micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "code-server=$code_server_version"
        touch "$prefix/complete"
    fi
    export CODE_SERVER="$prefix/bin/code-server"
fi

if [ -z "${CHROMIUM:-}" ] && ! command -v chromium >/dev/null; then
    as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
    as_root apt-get update --quiet
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet --no-install-recommends \
        -o DPkg::Lock::Timeout=300 chromium
fi

cd editors/vscode
npm ci --no-audit --no-fund
npm run lint
npm run typecheck
npm run package
npm test
