# A change to one file can cause a finding in another, so the hook checks the whole project. The
# cache leaves only the changed files to parse.
- id: poolguard
  name: poolguard
  description: Fails on a misused thread pool that is not in the baseline.
  entry: poolguard check
  language: system
  pass_filenames: false
  always_run: true
