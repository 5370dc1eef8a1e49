# Copy this to .github/workflows/roo-ls.yml, and set the repository variable ROO_LS to what pipx should install:
# the address or the path of a roo-ls wheel.
name: roo-ls

on:
  push:
    branches: [main]
  pull_request:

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

      - name: Install roo-ls
        env:
          ROO_LS: ${{ vars.ROO_LS }}
        run: pipx install "$ROO_LS"

      # Status 1 means findings, on which the last step fails. Status 2 means that there is no report.
      - name: Write SARIF
        run: roo-ls --check --format sarif > "$RUNNER_TEMP/roo-ls.sarif" || [ $? = 1 ]

      - name: Upload it to code scanning
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/roo-ls.sarif
          category: roo-ls

      # The token of a pull request from a fork may not write comments.
      - name: Show what changes for each mode
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          changes=$(roo-ls diff HEAD^ --format json)
          if jq --exit-status '.modes + .warnings != []' <<< "$changes"; then
            roo-ls diff HEAD^ --format markdown | gh pr comment "$NUMBER" --body-file - --edit-last --create-if-none
          fi

      - name: Annotate the findings
        if: ${{ !cancelled() }}
        run: roo-ls --check --deny-warnings --format github
