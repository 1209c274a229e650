name: demur
description: Check agents' runs or a manuscript, and fail unless they pass.

inputs:
  paths:
    description: Files to check, one name or pattern a line.
    required: true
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
    description: '"attention" fails unless all passed, "reject" only on a rejection, "error" only if demur cannot run.'
    default: attention

outputs:
  status:
    description: The exit status of demur check.
    value: ${{ steps.check.outputs.status }}
  report:
    description: The path of the report.
    value: ${{ steps.check.outputs.report }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    - name: Install demur
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/demur"
        "$RUNNER_TEMP/demur/bin/pip" install --quiet "$GITHUB_ACTION_PATH"

    - id: check
      name: Check
      shell: bash
      # Inputs reach the script only as variables, so that none is ever read as code.
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_CONSENT: ${{ inputs.consent }}
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
      run: |
        case "$INPUT_FAIL_ON" in
          attention) tolerated=0 ;;
          reject) tolerated=03 ;;
          error) tolerated=013 ;;
          *) echo "fail-on must be attention, reject or error" >&2; exit 2 ;;
        esac
        report="$(mktemp -d "$RUNNER_TEMP/report.XXXXXX")/demur.${INPUT_FORMAT//[^a-z]/}"
        options=(--format "$INPUT_FORMAT" --output "$report")
        if [[ $INPUT_CONFIG ]]; then options+=(--config "$INPUT_CONFIG"); fi
        if [[ $INPUT_CONSENT ]]; then options+=(--consent "$INPUT_CONSENT"); fi

        # The checked text is printed, and the runner must not take it for a command.
        token="$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')"
        echo "::stop-commands::$token"
        status=0
        IFS=$'\n'
        # shellcheck disable=SC2086 # Each line is a name or a pattern.
        "$RUNNER_TEMP/demur/bin/demur" check "${options[@]}" -- $INPUT_PATHS </dev/null 2>&1 || status=$?
        echo "::$token::"

        echo "status=$status" >>"$GITHUB_OUTPUT"
        if [[ -f $report ]]; then
          echo "report=$report" >>"$GITHUB_OUTPUT"
          if [[ $INPUT_FORMAT == markdown ]]; then cat "$report" >>"$GITHUB_STEP_SUMMARY"; fi
        fi
        [[ $status == ["$tolerated"] ]] || exit "$status"
