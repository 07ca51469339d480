PYTHON ?= python3
BIN := .venv/bin

.PHONY: install book test lint bench reproduce

install: .venv/.installed

.venv/.installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-deps --requirement requirements.lock --editable .
	touch $@

book: install
	$(BIN)/analysis book

test: install
	$(BIN)/python -m pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# `make bench BENCH="scale coverage"` runs the slow ones.
bench: install
	$(BIN)/python -m tests.benchmarks $(BENCH)

reproduce: install
	$(BIN)/analysis run --force
