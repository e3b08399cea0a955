PYTHON ?= python3
BIN := .venv/bin
CPU_INDEX := https://download.pytorch.org/whl/cpu

.PHONY: book pdf test bench gpu lint install

book: install
	$(BIN)/reprolib book

pdf: book
	$(BIN)/python scripts/make_pdf.py _build/html _build/book.pdf

test: install
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

bench: install
	$(BIN)/python -m benchmarks

# A GPU host often has the numerical packages and no network, so this installs only if it must.
NUMERICAL := torch torch_geometric scipy sklearn pandas joblib filelock psutil rich typer pytest
HAS_NUMERICAL = $(PYTHON) -c 'import sys, importlib.util as u; sys.exit(not all(map(u.find_spec, sys.argv[1:])))' $(NUMERICAL)

gpu:
	@if $(HAS_NUMERICAL); then $(PYTHON) -m benchmarks.gpu $(OPTIONS); \
	else $(MAKE) install && $(BIN)/python -m benchmarks.gpu $(OPTIONS); fi

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy reprolib

install: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
ifeq ($(TORCH),cpu)
# Debian 12's pip 23.0 rejects some of the packages on that index.
	$(BIN)/python -m pip install --upgrade pip
	$(BIN)/python -m pip install $$(grep '^torch==' requirements.txt) --index-url $(CPU_INDEX)
else
	@echo "On Linux, PyTorch may bring about 3 GB of CUDA packages. TORCH=cpu avoids them."
endif
	$(BIN)/python -m pip install -r requirements.txt
# pip compiles what it installs, but not an editable package.
	$(BIN)/python -m compileall -q reprolib
	touch $@
