site_name: demur
site_description: A verification gate for AI-made work
use_directory_urls: false
hooks: [docs/outside_files.py]
exclude_docs: |
  *.py
  __pycache__/

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: blue grey }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: blue grey }

markdown_extensions:
  - pymdownx.superfences
  - toc: { permalink: true }

# `make docs` turns each of these warnings into a failure.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Overview: index.md
  - Tutorials:
      - Gate an agent: tutorial-agent.md
      - Check a paper: tutorial-paper.md
  - Guides:
      - Agents:
          - Runs and outcomes: check.md
          - Logs: importers.md
          - Changes: changes.md
          - The hook: hook.md
          - Built-in probes: probes.md
          - Checks: checks.md
          - Rules over tool calls: tool-rules.md
          - Rubrics: rubrics.md
          - Approved runs: approved-runs.md
          - pytest, MCP and CI: integrations.md
      - Manuscripts:
          - Checking a manuscript: manuscripts.md
          - A folder of submissions: folders.md
          - Sending findings back: sending-back.md
          - References: references.md
          - Statistics: statistics.md
          - Numbers: numbers.md
          - What was left behind: leftovers.md
          - Claims: claims.md
          - Cross-model checks: cross-model.md
      - The queue:
          - Reviewing: review.md
          - How long a decision holds: decisions.md
          - Being told: notifications.md
          - Routing: routing.md
          - The escape bound: escape-bound.md
          - Blind spots: blind-spots.md
  - Reference:
      - Glossary: glossary.md
      - The Python API: python.md
      - Configuration: configuration.md
      - Model providers: providers.md
      - Manuscript formats: manuscript-formats.md
      - Reports: reports.md
      - The server: server.md
      - The ledger: ledger.md
      - Limits: limits.md
      - Measurements: measurements.md
      - Design rules and their tests: rules.md
  - The project:
      - Contributing: CONTRIBUTING.md
      - Changelog: CHANGELOG.md
