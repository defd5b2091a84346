# An agent reviews each pull request, and its findings go into the job's summary. In plan mode it can change nothing.
#
# Copy this to .github/workflows/.
# Variables: COUNTERSIGN_PACKAGE, COUNTERSIGN_URL, COUNTERSIGN_REPO. Secret: COUNTERSIGN_TOKEN.
name: Review a branch

on: pull_request

permissions:
  contents: read

jobs:
  review:
    # Neither a fork nor Dependabot gets the secret. Do not change the trigger to give it to them.
    if: github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
    concurrency:
      group: countersign-review-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false

      - name: Install Countersign
        env:
          PACKAGE: ${{ vars.COUNTERSIGN_PACKAGE }}
        run: |
          python3 -I -m venv "$RUNNER_TEMP/countersign"
          "$RUNNER_TEMP/countersign/bin/pip" install --quiet "${PACKAGE:?Set the variable COUNTERSIGN_PACKAGE}"
          echo "$RUNNER_TEMP/countersign/bin" >> "$GITHUB_PATH"

      # Path rules do not bind an attachment, so exclude here what the agent may not read.
      # A branch's name may hold shell code, so it is passed as a variable.
      # Only a step's first process hears of a cancellation. With `exec` that is countersign, which stops the run.
      - name: Review
        env:
          COUNTERSIGN_URL: ${{ vars.COUNTERSIGN_URL }}
          COUNTERSIGN_TOKEN: ${{ secrets.COUNTERSIGN_TOKEN }}
          REPO: ${{ vars.COUNTERSIGN_REPO }}
          BRANCH: ${{ github.head_ref }}
          BASE: ${{ github.base_ref }}
        run: |
          git diff "refs/remotes/origin/$BASE...HEAD" -- ':(exclude,glob)**/.env*' > "$RUNNER_TEMP/branch.diff"
          test -s "$RUNNER_TEMP/branch.diff" || exit 0
          exec countersign run "Review the attached diff of this branch. List its faults, the worst first, with path and line." \
            --repo "$REPO" --branch "$BRANCH" --attach "$RUNNER_TEMP/branch.diff" \
            --plan --share --timeout 20m --json > "$RUNNER_TEMP/run.json"

      # The answer is a model's text. Indented, it cannot become a link or an image.
      - name: Write the summary
        if: ${{ !cancelled() }}
        run: |
          test -s "$RUNNER_TEMP/run.json" || exit 0
          jq -r '"Countersign: \(.status // "not finished"). \(.session_url // "")", "",
                 (.error.detail // .answer | "    " + gsub("\r\n?|\n"; "\n    "))' \
            "$RUNNER_TEMP/run.json" >> "$GITHUB_STEP_SUMMARY"
