# Add this to .gitlab-ci.yml. With merged results or a merge train, it judges the merge itself.

# Without rules like these, your other jobs would run in a pipeline that does not gate the merge.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push"
      when: never
    - when: always

handoffs:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0" # the base has to be there
  before_script:
    # Set HANDOFF_DEB_URL to where you keep the package that scripts/package builds.
    - apt-get update && apt-get install --yes curl
    - curl --fail --location --output /tmp/handoff.deb "$HANDOFF_DEB_URL"
    # Add what your tests need.
    - apt-get install --yes /tmp/handoff.deb python3-pytest
  script:
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - handoff check --trust "$base" --also junit=handoff.xml
  artifacts:
    when: always
    reports:
      junit: handoff.xml
