name: All systems
on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
permissions:
  contents: read
defaults:
  run:
    shell: bash
env:
  # The Mac runners report a GPU, which then fails or gives other results.
  WBAPP_DEVICE: cpu

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: scripts/test
      - if: runner.os != 'Linux'
        env:
          WBAPP_FONTS: C:/Windows/Fonts
        run: |
          python -m pip install --editable '.[test]'
          python -m pytest -q --numprocesses auto

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: linux, os: ubuntu-24.04 }
          - { system: windows, os: ubuntu-24.04 }
          - { system: macos, os: macos-15 }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - run: packaging/build ${{ matrix.system }}
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.system }}
          path: dist/*

  # As a user would: on the system itself, from the one file.
  use:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: linux, os: ubuntu-24.04 }
          - { system: windows, os: windows-2022 }
          - { system: macos, os: macos-15 }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with:
          name: ${{ matrix.system }}
          path: dist
      - if: matrix.system == 'linux'
        run: |
          chmod +x dist/*.run
          echo "PROGRAM=$(echo dist/*.run)" >>"$GITHUB_ENV"
      - if: matrix.system == 'windows'
        shell: pwsh
        run: |
          Start-Process (Get-Item dist/*.exe) /S -Wait
          "PROGRAM=$env:LOCALAPPDATA\Programs\wbapp\wbapp.exe" >> $env:GITHUB_ENV
      - if: matrix.system == 'macos'
        run: |
          hdiutil attach dist/*.dmg
          echo "PROGRAM=/Volumes/wbapp/wbapp.app/Contents/MacOS/wbapp" >>"$GITHUB_ENV"
      - run: |
          for method in classifier semantic; do
            "$PROGRAM" correct docs/window.jpg --out "$method" --method "$method"
            test -s "$method/window.jpg"
          done
