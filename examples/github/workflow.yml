# Copy this to .github/workflows/, and replace OWNER with the account that holds demur.
name: Verify

on: pull_request

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - id: demur
        uses: OWNER/demur@main
        with:
          paths: |
            runs/*.jsonl
          config: demur.toml
          fail-on: reject
      - if: ${{ !cancelled() && steps.demur.outputs.report }}
        uses: actions/upload-artifact@v4
        with:
          name: demur-report
          path: ${{ steps.demur.outputs.report }}
