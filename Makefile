PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: figures install test lint benchmark pins schema

figures: $(READY)
	$(BIN)/snakemake --cores all

install: $(READY)

test: $(READY)
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

benchmark: $(READY)
	$(BIN)/python benchmarks/run.py

pins: $(READY)
	$(BIN)/python envs/pin.py

schema: $(READY)
	$(BIN)/python -m htl_stability.config.model > config/schema.json

$(READY): requirements.lock pyproject.toml
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --require-hashes --no-deps --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
