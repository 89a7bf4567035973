# Save this in .github/workflows, and make its job a required check. In the queue, it judges a pull
# request merged with all those ahead of it, with the tests of their base too.
name: Handoff

on:
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  handoffs:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the base has to be there
      # Install what your tests need.
      - run: python3 -m venv .venv && .venv/bin/pip install --editable . pytest
      # OWNER is whoever holds your copy of Handoff, with a release of that version.
      - uses: OWNER/handoff@v0.2.0
        with:
          junit: handoff.xml
