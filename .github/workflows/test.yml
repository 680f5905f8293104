name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13", "3.14"]
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # The tests of mixed releases take the last release from the history.
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: pyproject.toml
      - run: .ci/run

  lowest-dependencies:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11" # The lowest versions have no wheels for a later one.
      - run: make test-lowest

  oldest-git:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: make test-oldest-git
        shell: bash -el {0} # A login shell, which has micromamba on its PATH.

  macos:
    runs-on: macos-latest
    timeout-minutes: 45
    continue-on-error: true # Until it has passed once.
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: brew install git-lfs
      - run: make test
        env:
          CHROMIUM: /Applications/Google Chrome.app/Contents/MacOS/Google Chrome

  windows:
    runs-on: windows-latest
    timeout-minutes: 30
    continue-on-error: true # Until it has passed once.
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install -e . hypothesis pytest pytest-xdist
      # Most other tests need the tools or the permissions of POSIX.
      - run: >-
          python -m pytest -n auto tests/util/test_system.py tests/git/test_spelling.py
          tests/anchors/test_deciding_lines.py tests/operations/write/test_add_and_edit.py tests/sync/test_sync.py
        env:
          PYTHONUTF8: "1"
