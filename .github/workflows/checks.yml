name: Checks

on:
  pull_request:
  push:
    branches: [main]
  # An advisory can appear when nothing here has changed.
  schedule:
    - cron: "17 5 * * 1"
  workflow_call:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  check:
    name: ${{ matrix.name }}
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: Licences and advisories
            command: .ci/licences --require-advisories
          - name: Windows and macOS compile
            command: .ci/other-systems
          - name: Tests
            command: make test
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy
      - run: ${{ matrix.command }}
