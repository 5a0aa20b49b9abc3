name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    # Debian has SwiftShader as a package, which Ubuntu has not.
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup component add clippy rustfmt
      - run: cargo fmt --all --check
      - run: ./dev test
      - run: ./dev test --drivers
      - run: cargo clippy --workspace --all-targets --locked -- -D warnings

  others:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-2025, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - if: runner.os == 'Windows'
        run: choco install --no-progress ffmpeg
      - if: runner.os == 'macOS'
        run: brew install ffmpeg
      # The end-to-end tests drive X11, so these systems run the libraries' tests and the program's own checks.
      - run: cargo test --workspace --exclude reglow --locked --no-fail-fast
      - run: cargo run --locked -- doctor
      - run: cargo run --locked -- render examples/showcase -o showcase.png
      - uses: actions/upload-artifact@v4
        with:
          name: showcase-${{ matrix.system }}
          path: showcase.png
