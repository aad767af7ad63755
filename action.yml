name: Assay
description: Check a repository's data and configuration files, and fail on an error
branding: {icon: check-square, color: green}

inputs:
  archive:
    description: The path of assay-VERSION-linux-x86_64.tar.gz, which an earlier step has fetched
    required: true
  path:
    description: The file or folder to check
    default: .
  policy:
    description: A policy file, or the name of a pack
  changed:
    description: Check only what has changed since this git ref
  accepted:
    description: A file of findings that do not fail
  sarif:
    description: Also write the findings to this file, for code scanning

runs:
  using: composite
  steps:
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh"
      env:
        INPUT_ARCHIVE: ${{ inputs.archive }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_CHANGED: ${{ inputs.changed }}
        INPUT_ACCEPTED: ${{ inputs.accepted }}
        INPUT_SARIF: ${{ inputs.sarif }}
