# Copy to .github/workflows/speed-comment.yml if pull requests come from forks. It takes effect once it
# is on the default branch. It has a write token, so never check out or run the pull request's code here.
name: speed comment

on:
  workflow_run:
    workflows: [speed]
    types: [completed]

permissions:
  actions: read
  pull-requests: write

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-24.04
    steps:
      - uses: OWNER/kerngauge@main
