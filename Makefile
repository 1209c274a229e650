PYTHON ?= python3
# Name uv here, as in `make test UV=uv`, to install in seconds. Nothing but `make lock` needs it.
UV ?=
BIN := .venv/bin
LOCK := requirements.lock
INSTALL := $(if $(UV),$(UV) pip install --python $(BIN)/python,$(BIN)/python -m pip install) --quiet --constraint $(LOCK)
COMPILE = $(or $(UV),uv) pip compile --quiet --universal --python-version 3.11 --no-annotate \
	--custom-compile-command 'make lock' $(UPGRADE)
DEMO := DEMUR_LEDGER=.demur/demo/ledger.db $(BIN)/demur

# Many images set this, and every process that a test starts would then compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint docs lock

demo: .venv/installed
	@rm -rf .demur/demo
	@printf '\n== Ten runs of an agent ==\n\n'
	$(DEMO) check examples/agent/runs.jsonl --config examples/agent/demur.toml --exit-zero
	@printf '\n== A change whose author says that all tests pass ==\n\n'
	@sh examples/change/prepare.sh .demur/demo/shop
	cd .demur/demo/shop && ../../../$(BIN)/demur check --git HEAD session.jsonl \
		--test '../../../$(BIN)/pytest' --ledger ../ledger.db --exit-zero
	@printf '\n== A manuscript with planted faults ==\n\n'
	$(DEMO) check examples/paper/paper.md --config examples/paper/demur.toml --exit-zero
	@printf '\nTo review what waits in a browser: %s\n' '$(DEMO) serve'

test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses auto --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# It fails on a broken link, and on a page that mkdocs.yml does not list.
docs: .venv/installed-dev
	$(BIN)/mkdocs build --strict

# It keeps the pins that still fit. `make lock UPGRADE=--upgrade` takes the newest of everything.
lock:
	echo 'torch==2.13.0' | $(COMPILE) pyproject.toml --all-extras --constraint - --output-file $(LOCK)
	$(COMPILE) .ci/tools.in --output-file .ci/tools.lock

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml $(LOCK) | $(BIN)/python
	$(INSTALL) --editable . pytest
	@touch $@

.venv/installed-dev: pyproject.toml $(LOCK) | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/installed
