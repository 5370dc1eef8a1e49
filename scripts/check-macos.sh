#!/usr/bin/env bash
# Type-checks the program and its tests for macOS, and fails on a warning. Nothing is linked or run.
# It needs micromamba, and keeps about 2.5 GB in ~/.cache/roo-ls/macos.
set -euo pipefail
cd "$(dirname "$0")/.."

cache=${XDG_CACHE_HOME:-$HOME/.cache}/roo-ls/macos
target=aarch64-apple-darwin
version=1.96.0
toolchain=$cache/rust-$version

if [ ! -d "$toolchain/lib/rustlib/$target" ]; then
    micromamba create --quiet --yes --prefix "$toolchain" --channel conda-forge "rust=$version" "rust-std-$target=$version"
fi
PATH=$toolchain/bin:$PATH CARGO_TARGET_DIR=$cache/target \
    nice cargo clippy --locked --all-targets --target "$target" -- -A clippy::all -D warnings
echo "check-macos: the code type-checks for $target"
