# Builds the packages of every platform and tries each where it was built. A tag also makes a release.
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
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      # Scenarios and scripts are embedded in the program, and must keep their line ends.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - if: runner.os == 'Linux'
        run: sudo apt-get update --quiet && sudo apt-get install --quiet --yes musl-tools
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - name: Build and pack
        run: |
          program=$(release/build "$TARGET")
          python release/pack.py "$program"
        env:
          # The runner has no assembler for AWS-LC on Windows.
          AWS_LC_SYS_PREBUILT_NASM: "1"
      - name: Try the wheel
        run: |
          python -m pip install --no-index dist/*.whl
          agent-tck --quiet --level must
      - name: Try the npm tarball
        run: |
          mkdir "$RUNNER_TEMP/project" && cp dist/*.tgz "$RUNNER_TEMP/project" && cd "$RUNNER_TEMP/project"
          npm init --yes && npm install --offline --ignore-scripts ./*.tgz
          npx --no -- agent-tck --quiet CORE-GET-001
      - name: Try the archive, the action and --start
        uses: ./
        with:
          download-from: dist
          start: agent-tck serve --port {port}
          args: CORE-GET-001
          artifact-name: ""
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/agent*

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Publish, if the tag is the packages' version
        run: |
          test -e "agent-tck-linux-x64-${GITHUB_REF_NAME#v}.tgz"
          sha256sum agent* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes agent* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
