- id: demur
  name: demur check
  description: Check references, manuscripts or agents' runs before they are committed.
  entry: demur check
  language: python
  files: \.(bib|ris)$
  require_serial: true
