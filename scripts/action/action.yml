name: exectime compare
description: Runs a command on a pull request and on its base, and fails if a step got slower.

inputs:
  command:
    description: The bash command to measure. Each run starts from a fresh copy of the tracked files.
    required: true
  prepare:
    description: A shell command that runs on each side before each pair, and is not measured.
    required: false
  base:
    description: The branch, tag or commit to compare with. By default, the one that the change is applied to.
    required: false
  options:
    description: More options of `exectime compare`, such as `--budget exectime.budget`. Quotes group words.
    required: false
  working-directory:
    description: The folder of the checkout in which the command runs.
    required: false
    default: .

outputs:
  verdict:
    description: pass, fail, or none if there could be no verdict.
    value: ${{ steps.compare.outputs.verdict }}
  json:
    description: The path of the verdict as JSON.
    value: ${{ steps.compare.outputs.json }}

# Inputs reach the scripts as variables only. Pasted into shell text, a branch's name could run commands.
runs:
  using: composite
  steps:
    - name: Install exectime
      shell: bash
      run: '"$GITHUB_ACTION_PATH/install"'
    - name: Compare
      id: compare
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        EXECTIME_COMMAND: ${{ inputs.command }}
        EXECTIME_PREPARE: ${{ inputs.prepare }}
        EXECTIME_OPTIONS: ${{ inputs.options }}
        EXECTIME_BASE: ${{ inputs.base }}
        EXECTIME_EVENT_BASE: >-
          ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
      run: '"$GITHUB_ACTION_PATH/compare"'
