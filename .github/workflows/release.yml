# A tag such as v0.2.0 makes a GitHub release with all the packages. It publishes to no registry.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build the packages
        run: docker run --rm --volume "$PWD:/handoff" debian:12 /handoff/scripts/package --all
      - name: Check them against the tag
        working-directory: build/packages
        run: |
          sha256sum --check SHA256SUMS
          tar -C "$RUNNER_TEMP" --strip-components=1 -xzf "handoff-${GITHUB_REF_NAME#v}-linux-x86_64.tar.gz"
          test "$("$RUNNER_TEMP/bin/handoff" --version)" = "handoff ${GITHUB_REF_NAME#v}"
      - name: Make the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes "See CHANGELOG.md." build/packages/*
