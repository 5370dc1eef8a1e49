#!/usr/bin/env bash
# Builds all that a release has for this platform into dist/: an archive, a wheel, the npm packages and the extension.
# It needs maturin, Python and Node.js 20.11 or later.
set -euo pipefail
cd "$(dirname "$0")/.."

target=$(rustc --print host-tuple)
program=roo-ls
options=()
case $target in
    *-linux-*)
        # A static program runs on any distribution, whatever its C library.
        export RUSTFLAGS="${RUSTFLAGS:-} -C target-feature=+crt-static"
        options=(--compatibility manylinux2014)
        ;;
    *-windows-*) program=roo-ls.exe ;;
esac

scratch=$(mktemp -d)
trap 'rm -rf "$scratch" LICENSE-THIRD-PARTY' EXIT
rm -rf dist
node packaging/notices.mjs >LICENSE-THIRD-PARTY
maturin build --profile dist --target "$target" --out dist ${options[@]+"${options[@]}"}

contents=$scratch/contents
mkdir "$contents"
cp "${CARGO_TARGET_DIR:-target}/$target/dist/$program" README.md LICENSE LICENSE-THIRD-PARTY "$contents"
"$contents/$program" --check --deny-warnings test-workspaces/clean
if [ "$program" = roo-ls.exe ]; then
    python -m zipfile --create "dist/roo-ls-$target.zip" "$contents"/*
else
    (cd "$contents" && tar -cz -- *) >"dist/roo-ls-$target.tar.gz"
fi

node packaging/npm.mjs "$contents" "$scratch/npm"
npm pack --silent --pack-destination dist "$scratch"/npm/*

cd editors/vscode
rm -f ./*.vsix
npm ci --no-audit --no-fund
ROO_LS_BINARY=$contents/$program npm run package
mv ./*.vsix ../../dist
