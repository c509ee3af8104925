name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    name: ${{ matrix.part }}
    runs-on: ubuntu-latest
    # The formatter's and the linters' verdicts depend on their versions. Some tests mount and trace.
    container:
      image: debian:12
      options: --init --privileged
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        part: [lint, test, sanitize, package, aarch64]
    steps:
      - name: Install what the checkout needs
        run: apt-get update -qq && apt-get install -y -qq --no-install-recommends git ca-certificates curl bzip2
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Run the part
        env:
          ANALYZER_NODES: 225000
          PART: ${{ matrix.part }}
        run: |
          git config --global --add safe.directory '*'
          .ci/run "$PART"
