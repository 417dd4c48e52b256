name: Tools
description: Adds micromamba to the Rust image, from which tests/setup/install gets the rest.
runs:
  using: composite
  steps:
    # Pinned to a commit, since it runs in the job that builds the releases.
    - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
      with:
        micromamba-binary-path: /usr/local/bin/micromamba
        init-shell: none
    - shell: bash
      run: |
        rustup component add clippy rustfmt
        git config --global --add safe.directory "$GITHUB_WORKSPACE"
