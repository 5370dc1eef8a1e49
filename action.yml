name: roo-ls
description: Checks the configuration of Roo Code and Zoo Code, and comments on what a pull request changes for each mode.
branding: { icon: check-circle, color: orange }

inputs:
  package:
    description: >-
      What pipx should install, such as the address of a wheel. Without it, the action uses the roo-ls on PATH, or else
      builds its own commit with cargo.
    default: ""
  args:
    description: Further arguments for `roo-ls --check`, separated by spaces.
    default: --deny-warnings
  comment:
    description: Whether to keep a comment on the pull request. That needs the permission to write pull requests.
    default: "true"
  approval-label:
    description: >-
      A pull request that lets an agent do more fails until someone adds this label. An empty label switches that off.
    default: agent-may-do-more
  token:
    description: The token for the comment and the label.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Install roo-ls
      shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
      run: '"$GITHUB_ACTION_PATH/packaging/action/install.sh"'

    - name: Check and review
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
        COMMENT: ${{ inputs.comment }}
        LABEL: ${{ inputs.approval-label }}
        GH_TOKEN: ${{ inputs.token }}
      run: '"$GITHUB_ACTION_PATH/packaging/action/review.sh"'
