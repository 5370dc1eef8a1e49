# Copy this to .github/workflows/roo-ls.yml. Replace OWNER/roo-ls@COMMIT with the repository that has your copy of roo-ls,
# and one of its commits.
name: roo-ls

on:
  push:
    branches: [main]
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: read
      pull-requests: write
      security-events: write
    steps:
      - uses: actions/checkout@v5
        with:
          # A pull request is checked out as a merge commit, whose first parent is the base.
          fetch-depth: 2
          persist-credentials: false

      # Runs `roo-ls --check --recursive --deny-empty`, comments, and fails a pull request that lets an agent do more until
      # it has the label. A new push removes the label.
      - uses: OWNER/roo-ls@COMMIT
        with:
          # Optional: the address of a wheel, which saves building roo-ls.
          package: ${{ vars.ROO_LS }}
          approval-label: agent-may-do-more

      # The rest is optional. A private repository needs code scanning for it.
      - name: Write SARIF
        id: sarif
        if: ${{ !cancelled() }}
        # Status 1 means findings, on which the step above has failed. Status 2 means that there is no report.
        run: roo-ls --check --recursive --deny-empty --format sarif > "$RUNNER_TEMP/roo-ls.sarif" || [ $? = 1 ]

      - name: Upload it to code scanning
        if: ${{ !cancelled() && steps.sarif.outcome == 'success' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/roo-ls.sarif
          category: roo-ls
