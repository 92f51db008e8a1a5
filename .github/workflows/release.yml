# A tag such as v0.1.0 builds mcpgen for each system and drafts a release, with that version's part of the changelog.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      PROGRAM: target/${{ matrix.target }}/release/mcpgen${{ matrix.suffix }}
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET"
      - run: cargo +1.95 build --release --locked --package mcpgen --target "$TARGET"
      - name: Check the version against the tag
        run: test "$("$PROGRAM" --version)" = "mcpgen ${GITHUB_REF_NAME#v}"
      - name: Generate the same crate as on every system
        run: >
          "$PROGRAM" build specs/staffing/staffing.yaml --intents specs/staffing/intents.toml
          --runtime-path runtime --out generated/staffing --check
      - name: Pack
        run: |
          name=mcpgen-$GITHUB_REF_NAME-$TARGET
          mkdir "$name" dist
          cp "$PROGRAM" README.md CHANGELOG.md LICENSE-* "$name"
          tar -czf "dist/$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Take the notes from the changelog
        run: |
          awk -v version="${GITHUB_REF_NAME#v}" '/^## / { wanted = $2 == version; next } wanted' CHANGELOG.md > notes.md
          test -s notes.md
      - run: sha256sum -- *.tar.gz > SHA256SUMS
        working-directory: dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --notes-file notes.md
        env:
          GH_TOKEN: ${{ github.token }}
