# When a build fails, an agent stages a fix for someone to review. It pushes nothing.
#
# Copy this to .github/workflows/ on the default branch, and name your build under `workflows`.
# Variables: COUNTERSIGN_PACKAGE, COUNTERSIGN_URL, COUNTERSIGN_REPO. Secret: COUNTERSIGN_TOKEN.
name: Fix a failed build

on:
  workflow_run:
    workflows: [CI]
    types: [completed]

permissions:
  actions: read

jobs:
  fix:
    # This trigger has the secrets even if a fork's build failed. So it leaves forks out, and checks nothing out.
    if: >-
      github.event.workflow_run.conclusion == 'failure'
      && github.event.workflow_run.head_repository.full_name == github.repository
    concurrency:
      group: countersign-fix-${{ github.event.workflow_run.head_branch }}
      cancel-in-progress: true
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - name: Install Countersign
        env:
          PACKAGE: ${{ vars.COUNTERSIGN_PACKAGE }}
        run: |
          python3 -I -m venv "$RUNNER_TEMP/countersign"
          "$RUNNER_TEMP/countersign/bin/pip" install --quiet "${PACKAGE:?Set the variable COUNTERSIGN_PACKAGE}"
          echo "$RUNNER_TEMP/countersign/bin" >> "$GITHUB_PATH"

      - name: Fetch the log
        env:
          GH_TOKEN: ${{ github.token }}
          RUN_ID: ${{ github.event.workflow_run.id }}
        run: gh run view "$RUN_ID" --repo "$GITHUB_REPOSITORY" --log-failed > "$RUNNER_TEMP/build.log"

      # A branch's name may hold shell code, so it is passed as a variable.
      # Only a step's first process hears of a cancellation. With `exec` that is countersign, which stops the run.
      - name: Stage a fix
        env:
          COUNTERSIGN_URL: ${{ vars.COUNTERSIGN_URL }}
          COUNTERSIGN_TOKEN: ${{ secrets.COUNTERSIGN_TOKEN }}
          REPO: ${{ vars.COUNTERSIGN_REPO }}
          BRANCH: ${{ github.event.workflow_run.head_branch }}
        run: |
          exec countersign run "The build failed, and its log is attached. Find the cause and fix it. Weaken no test." \
            --repo "$REPO" --branch "$BRANCH" --attach "$RUNNER_TEMP/build.log" \
            --share --timeout 30m --json > "$RUNNER_TEMP/run.json"

      # The answer is a model's text. Indented, it cannot become a link or an image.
      - name: Write the summary
        if: ${{ !cancelled() }}
        run: |
          test -s "$RUNNER_TEMP/run.json" || exit 0
          jq -r '"Countersign: \(.status // "not finished"). \(.review_url // "")", "",
                 (.error.detail // .answer | "    " + gsub("\r\n?|\n"; "\n    "))' \
            "$RUNNER_TEMP/run.json" >> "$GITHUB_STEP_SUMMARY"
