# Copy to .github/workflows/speed.yml, and put the owner of your copy of kerngauge in place of OWNER.
name: speed

on:
  pull_request:
  push: # This gates nothing. It fills the cache that every pull request takes kerngauge from.
    branches: [main]

permissions:
  contents: read
  pull-requests: write # GitHub gives a fork's pull request only the right to read, whatever stands here.

jobs:
  gate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2
          submodules: recursive
          persist-credentials: false
      - uses: OWNER/kerngauge@main
        with:
          run: "{build}/benchmarks"
