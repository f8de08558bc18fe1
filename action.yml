name: cuvet check
description: Checks that wheels, images, requirements or Dockerfiles will run on your GPUs and drivers.

inputs:
  paths:
    description: Files, folders or globs, one a line.
    default: .
  gpus:
    description: The GPUs to support, one a line or with commas between them.
  driver:
    description: The oldest driver to support.
  promise:
    description: A file that names those instead, such as pyproject.toml.
  args:
    description: Other flags of `cuvet check`, quoted as for a shell. Nothing is expanded.
  allow-unknown:
    description: With true, the step passes where cuvet cannot tell.
    default: "false"
  cuvet:
    description: A cuvet that is installed already. Without it, the action builds its own.

outputs:
  verdict:
    description: ok, fail or unknown.
    value: ${{ steps.check.outputs.verdict }}
  exit-code:
    description: That of `cuvet check`.
    value: ${{ steps.check.outputs.exit-code }}
  report:
    description: The path of the report, as JSON.
    value: ${{ steps.check.outputs.report }}

runs:
  using: composite
  steps:
    - name: Build cuvet
      if: inputs.cuvet == ''
      shell: bash
      run: make -C "$GITHUB_ACTION_PATH" BUILD="$RUNNER_TEMP/cuvet-build"
    - name: Check
      id: check
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_GPUS: ${{ inputs.gpus }}
        INPUT_DRIVER: ${{ inputs.driver }}
        INPUT_PROMISE: ${{ inputs.promise }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_ALLOW_UNKNOWN: ${{ inputs.allow-unknown }}
        INPUT_CUVET: ${{ inputs.cuvet }}
      run: python3 -I "$GITHUB_ACTION_PATH/scripts/action.py" "${INPUT_CUVET:-$RUNNER_TEMP/cuvet-build/cuvet}"
