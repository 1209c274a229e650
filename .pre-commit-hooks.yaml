- id: demur
  name: demur check
  description: Check references, manuscripts or agents' runs before they are committed.
  entry: demur check
  language: python
  files: \.(bib|ris)$
  require_serial: true

- id: demur-change
  name: demur check --git
  description: Run the tests on what is staged, and stop a commit that breaks or bends one.
  entry: demur check --git --staged --fail-on review
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
