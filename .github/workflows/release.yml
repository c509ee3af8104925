name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    # The package depends on the libraries of the system that it is built on.
    container:
      image: debian:12
    timeout-minutes: 30
    steps:
      - name: Install what the checkout needs
        run: apt-get update -qq && apt-get install -y -qq --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        run: |
          if ! grep -qxF "VERSION := ${GITHUB_REF_NAME#v}" Makefile; then
            echo "::error::The tag $GITHUB_REF_NAME does not match VERSION in the Makefile."
            exit 1
          fi
      - name: Make the files
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          scripts/setup release
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: build/release/
          if-no-files-found: error

  # Only this job may write to the repository, and it runs none of the repository's code.
  publish:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - name: Create a draft of the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum --check SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "exectime ${GITHUB_REF_NAME#v}" \
            --notes "See [the changes]($GITHUB_SERVER_URL/$GH_REPO/blob/$GITHUB_REF_NAME/CHANGELOG.md)." ./*
