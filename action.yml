name: demur
description: Check agents' runs, a change or a manuscript, and fail unless they pass.

inputs:
  paths:
    description: Files to check, one name or pattern a line. "**" stands for any number of folders.
    default: ""
  git:
    description: A commit. The checkout's change from it is checked by running its tests.
    default: ""
  test:
    description: With git, the command that runs the tests. By default the config's, or pytest.
    default: ""
  task:
    description: What the agent was asked to do, for the judges.
    default: ""
  config:
    description: The config. By default demur.toml, if there is one.
    default: ""
  consent:
    description: Hosts that may receive content, separated by commas, or "all".
    default: ""
  format:
    description: The report's format. Markdown also goes to the job's summary.
    default: markdown
  fail-on:
    description: >-
      "attention" fails unless all passed, "review" on a rejection or a review, "reject" only on a rejection, and
      "error" on none of these. Each also fails if demur cannot run, or if nothing could be judged.
    default: attention
  cache:
    description: >-
      The name under which the ledger is kept between jobs, or "false" to keep none. By default the job's id.
      It is not used when DEMUR_LEDGER is set.
    default: ""

outputs:
  status:
    description: The exit status of demur check, whatever fail-on says.
    value: ${{ steps.check.outputs.status }}
  report:
    description: The path of the report.
    value: ${{ steps.check.outputs.report }}
  ledger:
    description: The path of the ledger, unless DEMUR_LEDGER names another.
    value: ${{ runner.temp }}/demur-ledger/ledger.db

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    - id: install
      name: Install demur
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # In a container or on a self-hosted runner, this Python finds libpython only when told where it is.
        mkdir -p "$RUNNER_TEMP/demur"
        ln -sfn "$(dirname "$PYTHON")/../lib" "$RUNNER_TEMP/demur/libpython"
        export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$RUNNER_TEMP/demur/libpython"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/demur"
        "$RUNNER_TEMP/demur/bin/pip" install --quiet "${GITHUB_ACTION_PATH}[postgres]"
        # A cache is never overwritten, so each use saves under a new key and restores the latest.
        echo "unique=$(od -An -N8 -tx1 /dev/urandom | tr -d ' \n')" >>"$GITHUB_OUTPUT"

    - id: restore
      name: Restore the ledger
      if: ${{ inputs.cache != 'false' && !env.DEMUR_LEDGER }}
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/demur-ledger
        key: demur-ledger/${{ inputs.cache || github.job }}/${{ steps.install.outputs.unique }}
        restore-keys: demur-ledger/${{ inputs.cache || github.job }}/

    - id: check
      name: Check
      shell: bash
      # Inputs reach the script only as variables, so that none is ever read as code.
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_GIT: ${{ inputs.git }}
        INPUT_TEST: ${{ inputs.test }}
        INPUT_TASK: ${{ inputs.task }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_CONSENT: ${{ inputs.consent }}
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
      run: |
        export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$RUNNER_TEMP/demur/libpython"
        # The ledger stays outside the checkout, where a pull request could bring one with its own decisions.
        export DEMUR_LEDGER="${DEMUR_LEDGER:-$RUNNER_TEMP/demur-ledger/ledger.db}"
        report="$(mktemp -d "$RUNNER_TEMP/report.XXXXXX")/demur.${INPUT_FORMAT//[^a-z]/}"

        # The checked text is printed, and the runner must not take it for a command.
        token="$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')"
        echo "::stop-commands::$token"
        trap 'echo "::$token::"' EXIT
        "$RUNNER_TEMP/demur/bin/demur" action "$report" </dev/null 2>&1

    - name: Save the ledger
      # Votes are paid for even when the check fails or the job is cancelled.
      if: ${{ always() && steps.restore.outcome == 'success' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/demur-ledger
        key: ${{ steps.restore.outputs.cache-primary-key }}
