name: kerngauge
description: Gates a pull request on the speed of its Google Benchmark cases, and keeps one comment up to date.
branding:
  icon: activity
  color: blue

inputs:
  run:
    description: The benchmark program, such as {build}/benchmarks. A workflow_run job needs none.
    required: false
  build:
    description: The command that builds each side. The default is a release build with CMake.
    required: false
  metric:
    description: What is judged, as for --metric.
    default: time,instructions
  arguments:
    description: Further arguments of `kerngauge gate`. They are split as a shell would, and nothing is expanded.
    required: false
  base:
    description: The revision to compare with. The default is the pull request's base.
    required: false
  name:
    description: Tells this gate's comment and artifact from those of another gate in the repository.
    default: kerngauge
  token:
    description: The token that posts the comment.
    default: ${{ github.token }}

outputs:
  status:
    description: The gate's exit status.
    value: ${{ steps.gate.outputs.status }}
  folder:
    description: The folder with verdict.md, verdict.json and the samples.
    value: ${{ runner.temp }}/${{ inputs.name }}-verdict

runs:
  using: composite
  steps:
    # A workflow_run job has a write token, so it only posts: it builds, restores and runs nothing.
    - id: key
      if: github.event_name != 'workflow_run'
      shell: bash
      run: |
        echo "key=$("$GITHUB_ACTION_PATH/action/install" --key)" >> "$GITHUB_OUTPUT"
    - id: cache
      if: github.event_name != 'workflow_run'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/kerngauge-program
        key: ${{ steps.key.outputs.key }}
    - if: github.event_name != 'workflow_run'
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/action/install" "$RUNNER_TEMP/kerngauge-program"
        echo "$RUNNER_TEMP/kerngauge-program/bin" >> "$GITHUB_PATH"
    # Saved now, since the action's own saving would be skipped whenever the gate fails.
    - if: github.event_name != 'workflow_run' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/kerngauge-program
        key: ${{ steps.key.outputs.key }}

    - id: gate
      if: github.event_name == 'pull_request' || github.event_name == 'merge_group' || (github.event_name != 'workflow_run' && inputs.base != '')
      shell: bash
      env:
        GATE_RUN: ${{ inputs.run }}
        GATE_BUILD: ${{ inputs.build }}
        GATE_METRIC: ${{ inputs.metric }}
        GATE_ARGUMENTS: ${{ inputs.arguments }}
        GATE_BASE: ${{ inputs.base || github.event.merge_group.base_sha }}
        GATE_HEAD: ${{ github.event.pull_request.head.sha }}
        GATE_TARGET: ${{ github.event.pull_request.base.sha }}
        FOLDER: ${{ runner.temp }}/${{ inputs.name }}-verdict
      run: |
        status=0
        "$GITHUB_ACTION_PATH/action/gate" "$FOLDER" || status=$?
        echo "status=$status" >> "$GITHUB_OUTPUT"
        cat "$FOLDER/verdict.md" >> "$GITHUB_STEP_SUMMARY"
    - if: steps.gate.outcome == 'skipped' && github.event_name != 'workflow_run'
      shell: bash
      run: echo "::notice::kerngauge gated nothing, since this event has no base. Give the input 'base' to gate it."
    - if: steps.gate.outputs.status != ''
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.name }}-verdict
        path: ${{ runner.temp }}/${{ inputs.name }}-verdict
        overwrite: true

    - if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'cancelled'
      id: download
      uses: actions/download-artifact@v7
      with:
        name: ${{ inputs.name }}-verdict
        path: ${{ runner.temp }}/${{ inputs.name }}-verdict
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ inputs.token }}
    # A fork's pull request has only a token that reads. Its comment comes from the workflow_run job.
    - if: >-
        steps.download.outcome == 'success' ||
        (github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name == github.repository)
      shell: bash
      env:
        COMMENT_TOKEN: ${{ inputs.token }}
        COMMENT_NAME: ${{ inputs.name }}
        FOLDER: ${{ runner.temp }}/${{ inputs.name }}-verdict
      run: |
        "$GITHUB_ACTION_PATH/action/comment" github "$FOLDER/verdict.md" || {
          echo "::warning::The comment was not posted. The job needs 'pull-requests: write'."
          [[ $GITHUB_EVENT_NAME != workflow_run ]]
        }

    - if: steps.gate.outputs.status != ''
      shell: bash
      env:
        STATUS: ${{ steps.gate.outputs.status }}
      run: exit "$STATUS"
