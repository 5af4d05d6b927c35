PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: figures install test test-maths lint benchmark pins schema rulegraph

figures: $(READY)
	$(BIN)/snakemake --cores all

install: $(READY)

test: $(READY)
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

test-maths: $(READY)
	$(BIN)/pytest --numprocesses 2 -m "not slow" \
		$(addprefix tests/,theory learning populations engine estimates trial)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

benchmark: $(READY)
	$(BIN)/python benchmarks/run.py

pins: $(READY)
	$(BIN)/python envs/pin.py

schema: $(READY)
	$(BIN)/python -m htl_stability.config.model > config/schema.json

rulegraph: $(READY)
	$(BIN)/snakemake --rulegraph | dot -Tsvg > docs/rulegraph.svg

$(READY): requirements.lock pyproject.toml
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --require-hashes --no-deps --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
