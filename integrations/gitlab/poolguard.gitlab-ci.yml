# Copy into .gitlab-ci.yml. Set the CI variable POOLGUARD_PACKAGE_URL to where you keep the Debian
# package, and BUILD_IMAGE to a Debian 12 image that has your compiler and CMake. Add your project's own
# dependencies.
poolguard:
  image: $BUILD_IMAGE
  variables:
    GIT_DEPTH: "0" # the merge base has to be there
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  cache:
    key: poolguard
    paths: [.poolguard-cache]
    when: always
  before_script:
    - apt-get update
    - apt-get install -y --no-install-recommends ca-certificates curl git make
    - curl --fail --location --output /tmp/poolguard.deb "$POOLGUARD_PACKAGE_URL"
    - apt-get install -y --no-install-recommends /tmp/poolguard.deb
  script:
    - cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    - set -- -p build --cache-dir=.poolguard-cache ${CI_MERGE_REQUEST_DIFF_BASE_SHA:+--since=$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - poolguard pools "$@" --format=html -o pools.html || true # the next line is the gate
    - poolguard check "$@" --format=gitlab -o gl-code-quality-report.json
  artifacts:
    when: always
    paths: [pools.html]
    reports:
      codequality: gl-code-quality-report.json
