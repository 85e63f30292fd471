name: poolguard
description: Fails on new misuse of thread pools in a C++ project, and annotates the lines at fault.

inputs:
  build:
    description: The directory with compile_commands.json.
    default: build
  since:
    description: Leave out findings that the merge base with this ref had. Empty for none.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  args:
    description: Further arguments for `poolguard check`, one a line.
    default: ""
  code-scanning:
    description: Whether to send the findings to code scanning, which needs `security-events` write access.
    default: "false"
  artifact:
    description: The name of the artifact with the SARIF report and the HTML page. Empty for none.
    default: poolguard

runs:
  using: composite
  steps:
    - id: cache
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/poolguard-cache
        key: poolguard-${{ github.job }}-${{ inputs.artifact }}-${{ github.sha }}
        restore-keys: poolguard-${{ github.job }}-${{ inputs.artifact }}-
    - id: gate
      shell: bash
      env:
        POOLGUARD_BUILD: ${{ inputs.build }}
        POOLGUARD_SINCE: ${{ inputs.since }}
        POOLGUARD_ARGS: ${{ inputs.args }}
      run: '"$GITHUB_ACTION_PATH/integrations/github/gate.sh"'
    # A failed gate is when the reports and a warm cache are wanted most.
    - if: ${{ !cancelled() && steps.cache.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/poolguard-cache
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - if: ${{ !cancelled() && steps.gate.outputs.reports && inputs.artifact }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.gate.outputs.reports }}
    - if: ${{ !cancelled() && steps.gate.outputs.reports && inputs.code-scanning == 'true' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.gate.outputs.reports }}/poolguard.sarif
        category: poolguard
