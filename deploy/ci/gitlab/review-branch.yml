# An agent reviews each merge request, and its findings become an artifact. In plan mode it can change nothing.
#
# Copy this into your repository, and `include` it.
# Variables: COUNTERSIGN_PACKAGE, COUNTERSIGN_URL, COUNTERSIGN_REPO, and COUNTERSIGN_TOKEN, masked.
countersign-review:
  stage: test
  needs: []
  image: python:3.13
  timeout: 30m
  interruptible: true
  allow_failure: true
  variables:
    GIT_DEPTH: "0"
  rules:
    # A fork's branch is not in the repository that Countersign knows.
    - if: $COUNTERSIGN_TOKEN && $CI_MERGE_REQUEST_ID && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
  before_script:
    - tools=$(mktemp -d)
    - python3 -I -m venv "$tools"
    - |
      "$tools/bin/pip" install --quiet "${COUNTERSIGN_PACKAGE:?Set the variable COUNTERSIGN_PACKAGE}"
    - export PATH="$tools/bin:$PATH"
  script:
    # Path rules do not bind an attachment, so exclude here what the agent may not read.
    - |
      git diff "$CI_MERGE_REQUEST_DIFF_BASE_SHA" "${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}" \
        -- ':(exclude,glob)**/.env*' > "$tools/branch.diff"
      test -s "$tools/branch.diff" || exit 0
      countersign run "Review the attached diff of this branch. List its faults, the worst first, with path and line." \
        --repo "$COUNTERSIGN_REPO" --branch "$CI_MERGE_REQUEST_SOURCE_BRANCH_NAME" \
        --attach "$tools/branch.diff" --plan --share --timeout 20m > review.txt
      cat review.txt
  artifacts:
    expose_as: Countersign review
    paths: [review.txt]
