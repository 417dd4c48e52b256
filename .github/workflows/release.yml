name: Release

on:
  push:
    tags: ["v*"]
  # By hand, it builds and tests the packages and publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: rust:1.95-bookworm
      # The tests make namespaces, and mount overlays whose upper folder cannot lie on Docker's own overlay.
      options: --privileged --init --volume /tmp
    env:
      CI: "true"
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/tools
      - name: Check the tag against Cargo.toml
        if: github.event_name == 'push'
        run: cargo xtask version --check "${GITHUB_REF_NAME#v}"
      - name: Build every package for x86-64 and arm64
        run: |
          tests/setup/install
          tests/setup/install arm64
          cargo xtask dist --arch amd64,arm64 --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - name: Test those packages
        run: |
          export CALICOGEN_DIST="$PWD/dist"
          tests/run arm64
          tests/run packages
          tests/run freeze
      - uses: actions/upload-artifact@v7
        with:
          name: dist
          path: |
            dist/SHA256SUMS
            dist/calicogen-[0-9]*
            dist/calicogen-*.tar.gz
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          name: dist
          path: dist
      - name: Check the download
        working-directory: dist
        run: sha256sum --check --strict SHA256SUMS
      # In a step of its own, so that no dependency's build script sees the token.
      - name: Compile the task that writes the branches
        run: |
          rustup default 1.95
          cargo build --locked --package xtask
      # The branches go first: writing them again changes nothing, so a failed job can be run again.
      - name: Publish the branches and the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          git config --global user.name "github-actions[bot]"
          git config --global user.email "41898282+github-actions[bot]@users.noreply.github.com"
          target/debug/xtask branches "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
