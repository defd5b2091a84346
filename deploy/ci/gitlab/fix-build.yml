# When a job fails, an agent stages a fix for someone to review. It pushes nothing.
#
# Copy this into your repository, and `include` it. Have your build keep its log:
#
#   test:
#     script:
#       - set -o pipefail
#       - make test 2>&1 | tee build.log
#     artifacts:
#       when: on_failure
#       paths: [build.log]
#
# Variables: COUNTERSIGN_PACKAGE, COUNTERSIGN_URL, COUNTERSIGN_REPO, and COUNTERSIGN_TOKEN, masked.
countersign-fix:
  stage: .post
  image: python:3.13
  timeout: 40m
  interruptible: true
  rules:
    # A fork's branch is not in the repository that Countersign knows.
    - if: $CI_MERGE_REQUEST_ID && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID != $CI_MERGE_REQUEST_PROJECT_ID
      when: never
    - if: $COUNTERSIGN_TOKEN && ($CI_MERGE_REQUEST_ID || $CI_COMMIT_BRANCH)
      when: on_failure
  before_script:
    - tools=$(mktemp -d)
    - python3 -I -m venv "$tools"
    - |
      "$tools/bin/pip" install --quiet "${COUNTERSIGN_PACKAGE:?Set the variable COUNTERSIGN_PACKAGE}"
    - export PATH="$tools/bin:$PATH"
  script:
    - |
      if [ ! -s build.log ]; then echo "The job that failed left no build.log."; exit 0; fi
      countersign run "The build failed, and its log is attached. Find the cause and fix it. Weaken no test." \
        --repo "$COUNTERSIGN_REPO" --branch "${CI_MERGE_REQUEST_SOURCE_BRANCH_NAME:-$CI_COMMIT_BRANCH}" \
        --attach build.log --share --timeout 30m
