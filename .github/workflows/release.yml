# Builds each platform's packages. For a tag it attaches them to a draft release, and publishes to each registry whose
# token is set as a secret.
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
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-15-intel, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: rustup update --no-self-update stable
      - run: pip install maturin
      - run: packaging/build.sh
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}
          path: dist/*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - name: Check that the tag names the crate's version
        run: |
          version=$(cargo metadata --no-deps --format-version 1 | jq --raw-output '.packages[0].version')
          [ "$GITHUB_REF_NAME" = "v$version" ]
      # Each platform has built the npm launcher, so they are merged one after another.
      - uses: actions/download-artifact@v8
        with:
          path: ${{ runner.temp }}/builds
      - run: mkdir dist && for build in "$RUNNER_TEMP"/builds/*; do cp "$build"/* dist; done

      - name: Draft the release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sums=$(sha256sum -- *)
          echo "$sums" > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*

      - name: Publish to npm
        env:
          TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          [ -n "$TOKEN" ] || exit 0
          npm config set "$(npm config get registry | sed 's/^https://'):_authToken" "$TOKEN"
          # The launcher comes last, since it depends on the others.
          for package in ./dist/roo-ls-{darwin,linux,win32}-*.tgz "./dist/roo-ls-${GITHUB_REF_NAME#v}.tgz"; do
            npm publish "$package"
          done
      - name: Publish to PyPI
        env:
          TOKEN: ${{ secrets.PYPI_TOKEN }}
        run: '[ -z "$TOKEN" ] || TWINE_USERNAME=__token__ TWINE_PASSWORD=$TOKEN pipx run twine upload dist/*.whl'
      - name: Publish the crate
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
        run: '[ -z "$CARGO_REGISTRY_TOKEN" ] || cargo publish --locked --package roo-ls'
      - name: Publish to the Visual Studio Marketplace
        env:
          VSCE_PAT: ${{ secrets.VSCE_PAT }}
        run: '[ -z "$VSCE_PAT" ] || npx --yes @vscode/vsce publish --packagePath dist/*.vsix'
      - name: Publish to Open VSX
        env:
          OVSX_PAT: ${{ secrets.OVSX_PAT }}
        run: '[ -z "$OVSX_PAT" ] || npx --yes ovsx publish --packagePath dist/*.vsix'
