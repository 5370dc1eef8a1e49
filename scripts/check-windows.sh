#!/usr/bin/env bash
# Builds for Windows, and runs the unit tests and the tests of the whole program under Wine. For Debian, as root.
# Usage: scripts/check-windows.sh [FILTER]...    (by default every test)
# It needs micromamba, installs MinGW and Wine with apt, and keeps about 4 GB in ~/.cache/roo-ls/windows.
set -euo pipefail
cd "$(dirname "$0")/.."

cache=${XDG_CACHE_HOME:-$HOME/.cache}/roo-ls/windows
target=x86_64-pc-windows-gnu
wine=/usr/lib/wine/wine64
version=$(rustc -V | cut -d' ' -f2)
toolchain=$cache/rust-$version
export WINEPREFIX=$cache/prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='

# These start git, of which Wine has none.
needs_git=(cli::comparing::)

install_packages() {
    local packages=(gcc-mingw-w64-x86-64-win32 wine64 wine iproute2)
    dpkg --status "${packages[@]}" >/dev/null 2>&1 && return
    apt-get update
    apt-get install --yes --no-install-recommends "${packages[@]}"
}

# A copy of the toolchain with the source of its library, from which that is built for Windows.
install_toolchain() {
    [ -d "$toolchain" ] && return
    local sysroot
    sysroot=$(rustc --print sysroot)
    rm -rf "$cache/source" "$toolchain.new"
    micromamba create --quiet --yes --prefix "$cache/source" --channel conda-forge --no-deps "rust-src=$version"
    mkdir "$toolchain.new"
    cp -a "$sysroot/bin" "$sysroot/lib" "$toolchain.new"
    cp -a "$cache/source/lib/rustlib/src" "$toolchain.new/lib/rustlib"
    mv "$toolchain.new" "$toolchain"
}

# Runs a command with no network but loopback, and then ends whatever is left in the prefix.
# shellcheck disable=SC2016
offline() {
    unshare --net sh -c 'ip link set lo up; "$@"; status=$?; wineserver --kill; wineserver --wait; exit $status' - "$@"
}

# Rust's library needs one function that Wine 8 lacks.
install_prefix() {
    local library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
    [ -f "$library" ] && return
    # Wine links the folders of a new prefix to those in the home folder.
    mkdir -p "$cache/home"
    HOME=$cache/home offline "$wine" wineboot --init
    [ -f "$library" ] || x86_64-w64-mingw32-gcc -shared -s -o "$library" -x c - -ladvapi32 <<'C'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T count) { return RtlGenRandom(bytes, (ULONG)count); }
C
}

mkdir -p "$cache"
install_packages
install_toolchain
install_prefix

export PATH=$toolchain/bin:$PATH RUSTC_BOOTSTRAP=1 CARGO_TARGET_DIR=$cache/target
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=$wine
tests=(cargo test --locked -Zbuild-std --target "$target" --lib --test program)
nice "${tests[@]}" --no-run
offline "${tests[@]}" --offline --no-fail-fast --quiet -- "${needs_git[@]/#/--skip=}" "$@"

cat <<'EOF'
check-windows: the tests pass under Wine. Wine cannot show:
  - what starts git: `diff`, `run --jobs`, and the record of what a task changed
  - symbolic links and junctions
  - a workspace on a share (UNC) or in WSL
  - Ctrl-C in a console
  - Windows itself: the msvc build, its cmd.exe, NTFS and its permissions
EOF
