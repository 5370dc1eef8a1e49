# Copy this to .github/workflows/roo-ls.yml, and set the repository variable ROO_LS to what pipx should install:
# the address or the path of a roo-ls wheel.
name: roo-ls

on:
  push:
    branches: [main]
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read

env:
  LABEL: agent-may-do-more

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

      - name: Remove the approval after a new push
        if: >-
          github.event.action == 'synchronize' && github.event.pull_request.head.repo.full_name == github.repository
          && contains(github.event.pull_request.labels.*.name, env.LABEL)
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh pr edit ${{ github.event.number }} --remove-label "$LABEL"

      - name: Install roo-ls
        env:
          ROO_LS: ${{ vars.ROO_LS }}
        run: pipx install "$ROO_LS"

      # Status 1 means findings, on which the last step fails. Status 2 means that there is no report.
      - name: Write SARIF
        run: roo-ls --check --recursive --deny-empty --format sarif > "$RUNNER_TEMP/roo-ls.sarif" || [ $? = 1 ]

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
          mark='<!-- roo-ls diff -->'
          body=$RUNNER_TEMP/comment.md
          echo "$mark" > "$body"
          status=0
          roo-ls diff HEAD^... --recursive --format markdown --fail-on change >> "$body" || status=$?
          [ "$status" -le 1 ] || exit "$status"

          # Other workflows comment under the same account, so the mark tells which comment is this one's.
          issues=repos/$GITHUB_REPOSITORY/issues
          own=".[] | select(.user.login == \"github-actions[bot]\" and (.body | startswith(\"$mark\"))) | .id"
          id=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$own")
          id=${id%%$'\n'*}
          if [ "$status" = 1 ] && [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field "body=@$body"
          elif [ "$status" = 1 ]; then
            gh api --silent "$issues/$NUMBER/comments" --field "body=@$body"
          elif [ -n "$id" ]; then
            gh api --silent --method DELETE "$issues/comments/$id"
          fi

      # A reviewer lets a change pass by adding the label. Only the run that this starts accepts it.
      - name: Fail if an agent may do more
        if: github.event_name == 'pull_request' && (github.event.action != 'labeled' || github.event.label.name != env.LABEL)
        run: roo-ls diff HEAD^... --recursive --stat --fail-on widening

      - name: Annotate the findings
        if: ${{ !cancelled() }}
        run: roo-ls --check --recursive --deny-empty --deny-warnings --format github
