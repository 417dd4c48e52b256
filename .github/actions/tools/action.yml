name: Tools
description: Adds micromamba to the Rust image, from which tests/setup/install gets the rest.
runs:
  using: composite
  steps:
    - uses: mamba-org/setup-micromamba@v2
      with:
        micromamba-binary-path: /usr/local/bin/micromamba
        init-shell: none
    - shell: bash
      run: |
        rustup component add clippy rustfmt
        git config --global --add safe.directory "$GITHUB_WORKSPACE"
