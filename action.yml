name: agent-tck
description: Test an A2A agent against the specification, with a job summary, annotations and reports
inputs:
  start:
    description: A shell command that starts the agent. {port} in it is filled in.
  sut-host:
    description: The agent's address. It may be left out if `start` has {port}.
  args:
    description: More arguments for agent-tck. Quotes group words, and nothing is expanded.
  working-directory:
    description: Where the kit and the agent run
    default: .
  report-dir:
    description: Where the reports go, from the working directory
    default: reports
  artifact-name:
    description: The name of the uploaded reports. If it is empty, they are not uploaded.
    default: a2a-reports
  download-from:
    description: >-
      The URL or path of a folder with the files of `make dist`. By default it is the release that
      `uses` names, and without such a release the kit is built once and cached.
outputs:
  exit-code:
    description: 0 for a pass, 1 for a failure, 2 for no verdict
    value: ${{ steps.test.outputs.exit-code }}
runs:
  using: composite
  steps:
    - id: fetch
      shell: bash
      run: '"$GITHUB_ACTION_PATH/release/action" fetch'
      env:
        DOWNLOAD_FROM: ${{ inputs.download-from }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
    - id: cache
      if: steps.fetch.outputs.cache-key
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/agent-tck
        key: ${{ steps.fetch.outputs.cache-key }}
    - id: build
      if: steps.fetch.outputs.cache-key && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/release/action" build'
    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/agent-tck
        key: ${{ steps.fetch.outputs.cache-key }}
    - id: test
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/release/action" test'
      env:
        INPUT_START: ${{ inputs.start }}
        INPUT_SUT_HOST: ${{ inputs.sut-host }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_REPORT_DIR: ${{ inputs.report-dir }}
    - if: ${{ !cancelled() && inputs.artifact-name && steps.test.outputs.reports }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.test.outputs.reports }}
        if-no-files-found: ignore
