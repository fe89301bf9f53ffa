# `make` reproduces the paper. Only Python 3.11+ and make are needed.
PYTHON ?= python3
CORES ?= 8
BIN := .venv/bin
SNAKEMAKE = OPGD_BRIEF=1 $(BIN)/python -m snakemake $@ --cores $(CORES) $(if $(RIDES),--config "rides=$$RIDES")
WORKERS = -n logical --maxprocesses 4 --dist worksteal
export RIDES

.PHONY: paper studies verify test test-library lint docs bench readme pins
.DELETE_ON_ERROR:

paper studies: .venv/.runtime
	@$(SNAKEMAKE)

verify: .venv/.runtime
	$(BIN)/python -m opgd verify

test: .venv/.dev
	$(BIN)/python -m pytest $(WORKERS)

test-library: .venv/.dev
	$(BIN)/python -m pytest $(WORKERS) --ignore tests/replication --ignore src/opgd/replication

lint: .venv/.dev
	$(BIN)/python -m ruff check .
	$(BIN)/python -m ruff format --check .
	$(BIN)/python -m mypy
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python -m snakefmt --check Snakefile workflow

docs: .venv/.dev
	$(BIN)/python -m sphinx --fail-on-warning --quiet --fresh-env docs site
	@echo "The manual is site/index.html"

bench: .venv/.dev
	$(BIN)/python -m benchmarks $(ONLY)

readme: paper
	$(BIN)/python docs/refresh_readme.py

pins: # needs uv
	uv pip compile pyproject.toml --universal --python-version 3.11 --no-header --no-annotate \
		--extra slurm -o requirements.txt
	uv pip compile pyproject.toml --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras -c requirements.txt -o requirements-dev.txt

.venv/.runtime: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("opgd needs Python 3.11 or later: make PYTHON=python3.11")'
	@echo "Installing opgd into .venv"
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps -r requirements.txt -e .
	@touch $@

.venv/.dev: requirements-dev.txt .venv/.runtime
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps -r requirements-dev.txt
	@touch $@
