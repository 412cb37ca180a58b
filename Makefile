PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test test-oldest lint bench docs

run: $(VENV)/.has-app
	$(BIN)/evenhand $(ARGS)

# Many tests start a process, which would otherwise compile the source again. Each worker has one core.
test: $(VENV)/.has-test
	$(BIN)/python -m compileall -q evenhand fairness_core dashboard
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

# In an environment of its own, with each library at the lowest version that requirements.txt allows.
test-oldest:
	$(PYTHON) -m venv --clear $(VENV)/oldest
	sed 's/>=/==/' requirements.txt > $(VENV)/oldest/lowest.txt
	$(VENV)/oldest/bin/python -m pip install --quiet --constraint $(VENV)/oldest/lowest.txt --editable '.[test]'
	$(VENV)/oldest/bin/python -m pytest --ignore tests/browser $(ARGS)

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.has-bench
	$(BIN)/python -m benchmarks $(ARGS)

docs: $(VENV)/.has-test
	$(BIN)/python -m docs.make_reference

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Evenhand needs Python 3.11 or newer. Try: make PYTHON=python3.12 run")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-app: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.has-%: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@
