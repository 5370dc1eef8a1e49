# Both hooks check every workspace of the repository on every commit: a change to any file can break a reference.

- id: roo-ls
  name: roo-ls
  description: Lint the configuration of Roo Code. Builds roo-ls once, which needs Rust.
  entry: roo-ls --check --recursive --deny-empty
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]

- id: roo-ls-system
  name: roo-ls
  description: Lint the configuration of Roo Code with the roo-ls that is on PATH.
  entry: roo-ls --check --recursive --deny-empty
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
