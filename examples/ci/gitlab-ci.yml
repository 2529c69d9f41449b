# Include in .gitlab-ci.yml.
# It gates kerngauge's own workloads. For a Google Benchmark program of your own, take gitlab-gate.yml.
.performance:
  stage: test
  artifacts:
    when: always
    paths: [verdict.md, samples, result.json]
    reports:
      junit: verdict.xml

# A shared runner is a different machine each time, so it measures both sides itself.
interleaved:
  extends: .performance
  image: debian:12
  variables:
    GIT_DEPTH: "0"
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - apt-get update && apt-get install -y --no-install-recommends git
    # A merged-results pipeline builds the target branch's newest commit too, so that is its base.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - >
      scripts/gate "$base" --device cpu --threads 1 --budget 600
      --detect 20% --junit verdict.xml --markdown verdict.md --out samples

# A dedicated GPU is steady enough for the runs stored under baselines/.
stored:
  extends: .performance
  tags: [gpu]
  resource_group: gpu
  rules:
    # Never a fork's code. Register the runner for this project alone, too.
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - >
      scripts/run '^nbody' --device cuda --against auto --threshold 2% --detect 5%
      --junit verdict.xml --markdown verdict.md --out result.json
