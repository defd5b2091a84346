# Passes only if every commit of a merge request was reviewed and signed in Countersign. It needs no server and no secret.
#
# A merge request can rewrite its own pipeline. To make this binding, keep the pipeline's configuration in another
# project, and turn on "Pipelines must succeed".
# Variables: COUNTERSIGN_PACKAGE, COUNTERSIGN_VERIFIER_KEY.
countersign-verify:
  stage: test
  needs: []
  image: python:3.13
  timeout: 15m
  variables:
    GIT_DEPTH: "0"
  rules:
    - if: $CI_MERGE_REQUEST_ID
  before_script:
    - tools=$(mktemp -d)
    - python3 -I -m venv "$tools"
    - |
      "$tools/bin/pip" install --quiet "${COUNTERSIGN_PACKAGE:?Set the variable COUNTERSIGN_PACKAGE}"
    - export PATH="$tools/bin:$PATH"
  script:
    # A job's clone has neither the target branch nor the notes. The pattern lets the fetch pass while there are none yet.
    - |
      git fetch --quiet --no-tags origin "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/countersign/target" \
        '+refs/notes/countersign*:refs/notes/countersign*'
      countersign verify-commit "refs/countersign/target..${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}" \
        --allow-merges --key "$COUNTERSIGN_VERIFIER_KEY"
