# `make demo` and `make test` need only Python 3.11 or later: each sets up .venv itself.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test lint docs

demo: .venv/run-installed
	@echo
	$(BIN)/eargrep search "dog barking" samples --library .demo
	@echo
	$(BIN)/eargrep search 'said:"please hold"' samples --library .demo

# Two test processes fill the cores: BLAS threads in each would only wait on one another.
test: .venv/test-installed
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile

lint: .venv/test-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: .venv/run-installed
	$(BIN)/python docs/make_reference.py

.venv/run-installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/test-installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[test]"
	@touch $@ .venv/run-installed
