name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  make:
    name: ${{ matrix.name }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # The lab is Debian 12's OpenStack, and some tests make namespaces.
    container:
      image: debian:12
      options: --privileged --init
    strategy:
      fail-fast: false
      matrix:
        include:
          # GitHub's runners have only cgroups v2, on which make test-cluster refuses to run.
          - {name: checks and tests, run: CI_WITHOUT_GUESTS=1 .ci/run}
          - {name: packages, run: make test-dist}
    steps:
      - name: Install the base tools
        run: apt-get update && apt-get install --yes bzip2 ca-certificates curl gcc git make procps python3
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: ${{ matrix.name }}
        run: |
          git config --global --add safe.directory '*'
          ${{ matrix.run }}
