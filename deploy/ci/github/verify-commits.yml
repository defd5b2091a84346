# Passes only if every commit of a pull request was reviewed and signed in Countersign. It needs no server and no secret.
#
# Copy this to .github/workflows/ on the default branch, and make the job a required check.
# Variables: COUNTERSIGN_PACKAGE, COUNTERSIGN_VERIFIER_KEY.
name: Verify commits

# With `pull_request`, a pull request could rewrite its own gate.
# Its commits are only read here. Never check them out or run them in this workflow.
on:
  pull_request_target:
    types: [opened, reopened, synchronize, edited]

permissions:
  contents: read

jobs:
  verify-commits:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0

      - name: Install Countersign
        env:
          PACKAGE: ${{ vars.COUNTERSIGN_PACKAGE }}
        run: |
          python3 -I -m venv "$RUNNER_TEMP/countersign"
          "$RUNNER_TEMP/countersign/bin/pip" install --quiet "${PACKAGE:?Set the variable COUNTERSIGN_PACKAGE}"
          echo "$RUNNER_TEMP/countersign/bin" >> "$GITHUB_PATH"

      # A checkout brings no notes. The pattern lets the fetch pass while there are none yet.
      - name: Verify
        env:
          KEY: ${{ vars.COUNTERSIGN_VERIFIER_KEY }}
          NUMBER: ${{ github.event.pull_request.number }}
          BASE: ${{ github.base_ref }}
          HEAD_SHA: ${{ github.event.pull_request.head.sha }}
        run: |
          git fetch --quiet --no-tags origin "refs/pull/$NUMBER/head" '+refs/notes/countersign*:refs/notes/countersign*'
          countersign verify-commit "refs/remotes/origin/$BASE..$HEAD_SHA" --allow-merges --key "$KEY"
