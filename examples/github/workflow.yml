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
            runs/**/*.jsonl
          config: demur.toml
          consent: api.openai.com
          fail-on: review
        # Pull requests from forks get no secrets. No judge can then be asked, and the step fails.
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - if: ${{ !cancelled() && steps.demur.outputs.report }}
        uses: actions/upload-artifact@v4
        with:
          name: demur-report
          path: ${{ steps.demur.outputs.report }}
