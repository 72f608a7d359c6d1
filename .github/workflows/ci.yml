name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        node: [24, 26] # GitHub runs the Action on 24
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: ${{ matrix.node }}
      # It lints too, with ruff from npm and the ShellCheck that this runner comes with.
      - run: npm test

  # Both suites. The second needs browsers, containers and other languages' toolchains, which it installs as root.
  everything:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo --preserve-env=CI,JAVA_HOME,MAMBA_ROOT_PREFIX env "PATH=$PATH" "HOME=$HOME" .ci/run
