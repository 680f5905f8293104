- id: git-mem-check
  name: git mem check
  description: Fail a commit that undoes a remembered fix or violates a guard, and show the memory that governs it.
  entry: git-mem check --staged
  language: python
  pass_filenames: false
  always_run: true
  verbose: true # Warnings are shown although they do not fail.
  stages: [pre-commit]
