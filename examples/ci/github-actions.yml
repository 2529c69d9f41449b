# Copy to .github/workflows/performance.yml.
# It gates kerngauge's own workloads. For a Google Benchmark program of your own, take github-gate.yml.
name: performance

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  # A hosted runner is a different, shared machine each time, so it measures both sides itself.
  interleaved:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2 # The merge commit, and the base as its first parent.
          persist-credentials: false
      - name: Gate
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          scripts/gate HEAD^1 --device cpu --threads 1 --budget 600 --detect 20% \
            --markdown verdict.md --out samples
      - name: Summary
        if: ${{ !cancelled() && hashFiles('verdict.md') != '' }}
        run: cat verdict.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: samples
          path: samples

  # A dedicated GPU is steady enough for the runs stored under baselines/.
  stored:
    # Never a fork's code. A fork can edit this line in its pull request, so also require approval
    # for all outside contributors, under Settings > Actions > General.
    if: github.event_name == 'push' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Gate
        run: >
          scripts/run '^nbody' --device cuda --against auto --threshold 2% --detect 5%
          --markdown verdict.md --out result.json
      - name: Summary
        if: ${{ !cancelled() && hashFiles('verdict.md') != '' }}
        run: cat verdict.md >> "$GITHUB_STEP_SUMMARY"
      # To update the baseline: kerngauge baseline save result.json, and commit baselines/.
      # After an intended slowdown, add --reset with a pattern for its cases.
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: result
          path: result.json
