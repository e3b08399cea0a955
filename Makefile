PYTHON ?= python3
BIN := .venv/bin

.PHONY: book pdf test bench lint install

book: install
	$(BIN)/reprolib book

pdf: book
	$(BIN)/python scripts/make_pdf.py _build/html _build/book.pdf

test: install
	$(BIN)/pytest -n 2 --dist loadfile

bench: install
	$(BIN)/python -m benchmarks

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy reprolib

install: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@
