name: Bundle

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A bundle needs a C library as new as its builder's, so the builder must not move on with the runner.
          - { os: ubuntu-latest, container: "python:3.11-bookworm" }
          - { os: windows-latest }
          - { os: macos-latest }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - if: runner.os != 'Linux'
        uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: runner.os == 'Windows'
        run: choco install innosetup --no-progress
      - run: python packaging/build.py
      - name: Check the bundle's command line
        run: build/venv/${{ runner.os == 'Windows' && 'Scripts' || 'bin' }}/python packaging/check_program.py dist/resample
      - uses: actions/upload-artifact@v4
        with:
          name: resample-${{ runner.os }}
          if-no-files-found: error
          path: |
            dist/*.deb
            dist/*.tar.xz
            dist/*.zip
            dist/*.exe
            dist/*.dmg
