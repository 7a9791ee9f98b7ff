PYTHON ?= python3
BIN := .venv/bin

.PHONY: example test lint

example: .venv/.installed
	$(BIN)/snakemake --cores all --quiet all
	@echo "Open results/example/report.html"

test: .venv/.installed-dev
	$(BIN)/pytest -q -n auto

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint
	$(BIN)/snakemake --lint --config input=genomes format=assemblies write_alignment=true

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	$(BIN)/python -m compileall -q src
	$(BIN)/popsketch compile
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e '.[dev]'
	$(BIN)/python -m compileall -q src
	$(BIN)/popsketch compile
	touch $@ .venv/.installed
