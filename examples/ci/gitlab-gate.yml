# Include in .gitlab-ci.yml, and set the variables. docs/ci.md says how to set up the comment.
.kerngauge:
  image: debian:12
  variables:
    KERNGAUGE_URL: https://example.com/OWNER/kerngauge.git
    KERNGAUGE_REF: main
  before_script:
    - apt-get update && apt-get install -y --no-install-recommends ca-certificates curl git jq
    - git clone --quiet --depth 1 --branch "$KERNGAUGE_REF" "$KERNGAUGE_URL" /opt/kerngauge

# It runs the merge request's code, and has no token that can write.
kerngauge gate:
  extends: .kerngauge
  variables:
    GATE_RUN: "{build}/benchmarks"
    GATE_METRIC: time,instructions
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: recursive
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  cache:
    key: kerngauge-program
    paths: [.kerngauge-program]
    when: always
  script:
    - /opt/kerngauge/action/install "$PWD/.kerngauge-program"
    - export PATH="$PWD/.kerngauge-program/bin:$PATH"
    - export GATE_HEAD="$CI_MERGE_REQUEST_SOURCE_BRANCH_SHA" GATE_TARGET="$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - /opt/kerngauge/action/gate kerngauge-verdict
  artifacts:
    when: always
    expose_as: kerngauge verdict
    paths: [kerngauge-verdict/]
    reports:
      junit: kerngauge-verdict/verdict.xml

# It runs on a schedule, on the default branch, where the protected variable COMMENT_TOKEN is set.
kerngauge comment:
  extends: .kerngauge
  variables:
    GIT_STRATEGY: none
  resource_group: kerngauge-comment
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - /opt/kerngauge/action/comment gitlab "kerngauge gate"
