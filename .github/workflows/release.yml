# Builds binaries, wheels and the VS Code extension, and attaches them to a draft release. It publishes to no registry.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  binary:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: roo-ls${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # On Linux this builds against an old C library, so that the binary runs on old systems too.
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: 2_28
          rust-toolchain: stable
          args: --profile dist --out wheels
      - name: Try the binary from the wheel, and pack it
        run: |
          mkdir dist pack
          cp wheels/*.whl dist
          python -m zipfile --extract wheels/*.whl wheel
          cp wheel/*.data/scripts/"$PROGRAM" README.md LICENSE pack
          chmod +x "pack/$PROGRAM"
          "pack/$PROGRAM" --check --deny-warnings test-workspaces/clean
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile --create "dist/roo-ls-$TARGET.zip" pack/*
          else
            tar -czf "dist/roo-ls-$TARGET.tar.gz" -C pack "$PROGRAM" README.md LICENSE
          fi
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - name: Pack the VS Code extension around it
        working-directory: editors/vscode
        run: |
          npm ci
          ROO_LS_BINARY="../../pack/$PROGRAM" npm run package
          cp ./*.vsix ../../dist
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: binary
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sums=$(sha256sum -- *)
          echo "$sums" > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
