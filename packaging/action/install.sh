#!/usr/bin/env bash
# Puts roo-ls on the PATH of the job's later steps.
set -euo pipefail

folder=$RUNNER_TEMP/roo-ls
if [ -n "$PACKAGE" ]; then
    PIPX_HOME=$folder PIPX_BIN_DIR=$folder/bin pipx install "$PACKAGE"
elif command -v roo-ls >/dev/null; then
    exit
else
    # From the action's folder, cargo does not obey the toolchain and the configuration of the repository under review.
    cd "$GITHUB_ACTION_PATH"
    cargo install --locked --path server --root "$folder"
fi
echo "$folder/bin" >>"$GITHUB_PATH"
