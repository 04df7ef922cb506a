# A tag such as v0.2.0 builds the wheels, tries each on its own system, and publishes them.
# A run that is started by hand stops before publishing.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95.0"
  PYTHON: python

defaults:
  run:
    shell: bash

jobs:
  checks:
    uses: ./.github/workflows/checks.yml

  recorders:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - run: python -m pip wheel --no-deps --wheel-dir dist ./integrations/python
      # .ci/try-wheels holds the program's version to this one.
      - name: The tag names the version
        if: github.event_name == 'push'
        run: ls "dist/earwitness-${GITHUB_REF_NAME#v}-py3-none-any.whl"
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-recorders
          path: dist

  program:
    name: ${{ matrix.target }}
    needs: recorders
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        # The Linux wheels link no ALSA, so they start on a bare server. They play through aplay, paplay or ffplay.
        include:
          - target: x86_64-unknown-linux-gnu
            runner: ubuntu-24.04
            manylinux: "2_28"
            options: --no-default-features --features whisper --auditwheel check
          - target: aarch64-unknown-linux-gnu
            runner: ubuntu-24.04-arm
            manylinux: "2_28"
            options: --no-default-features --features whisper --auditwheel check
          - target: aarch64-apple-darwin
            runner: macos-15
          - target: x86_64-apple-darwin
            runner: macos-15-intel
          - target: x86_64-pc-windows-msvc
            runner: windows-2025
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: python .ci/notices.py
      - name: Install the assembler that the TLS library needs
        if: runner.os == 'Windows'
        uses: ilammy/setup-nasm@v1
      - uses: PyO3/maturin-action@v1
        with:
          maturin-version: v1.17.3
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.manylinux }}
          args: --release --out dist ${{ matrix.options }}
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.target }}
          path: dist
      - uses: actions/download-artifact@v4
        with:
          name: wheel-recorders
          path: trial
      - run: cp dist/*.whl trial && .ci/try-wheels trial

  publish:
    if: github.event_name == 'push'
    needs: [checks, program]
    runs-on: ubuntu-24.04
    # Both packages on PyPI must name this workflow and this environment as their trusted publisher.
    environment: pypi
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: wheel-*
          merge-multiple: true
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
      - run: gh release create "$GITHUB_REF_NAME" dist/*.whl --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
