# Copy to .github/workflows/poolguard.yml. Replace OWNER with the account that hosts your copy of
# poolguard, and BUILD_IMAGE with a Debian 12 image that has GCC 16 and CMake 4.4. Add your project's
# own dependencies.
name: poolguard

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    container: BUILD_IMAGE
    steps:
      - name: Install the project's dependencies
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates git make
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the merge base has to be there
      - run: cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
      - uses: OWNER/poolguard@main
        with:
          build: build
