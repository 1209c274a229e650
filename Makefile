PYTHON ?= python3
BIN := .venv/bin
DEMO := DEMUR_LEDGER=.demur/demo/ledger.db $(BIN)/demur

.PHONY: demo test lint

demo: .venv/installed
	@rm -rf .demur/demo
	@printf '\n== Ten runs of an agent ==\n\n'
	$(DEMO) check examples/agent/runs.jsonl --config examples/agent/demur.toml --exit-zero
	@printf '\n== A manuscript with planted faults ==\n\n'
	$(DEMO) check examples/paper/paper.md --config examples/paper/demur.toml --exit-zero
	@printf '\nTo review what waits in a browser: %s\n' '$(DEMO) serve'

test: .venv/installed-dev
	$(BIN)/python -m pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
