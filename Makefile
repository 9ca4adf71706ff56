# Every target sets up what it needs in .venv. To choose a Python: make PYTHON=python3.12 demo
PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -q -n auto --maxprocesses 4

.PHONY: demo test test-slow test-all lint docs gallery

demo: .venv/installed
	$(BIN)/criblab match schell greedy --games 10M --seed 1 --out runs/demo --overwrite --report

test: .venv/installed-dev
	$(PYTEST) -m "not slow"

test-slow: .venv/installed-dev
	$(PYTEST) -m slow

test-all: .venv/installed-dev
	$(PYTEST)

docs: .venv/installed-dev
	$(BIN)/python docs/write_api.py

gallery: .venv/installed
	$(BIN)/python docs/write_gallery.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/pyright

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("criblab needs Python 3.11 or later" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev,cluster,learn,pdf]'
	@touch $@ .venv/installed
