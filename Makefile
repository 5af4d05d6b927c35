PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
PIP_LOG := .venv/pip.log
OTHER_PYTHON := Set PYTHON to a Python from 3.11 to 3.13, as in: make figures PYTHON=python3.13
# Snakemake, Numba and matplotlib keep caches in the home folder, which may be read-only.
ifeq ($(shell test -w "$$HOME" && echo writable),)
export XDG_CACHE_HOME ?= $(CURDIR)/.snakemake/cache
export MPLCONFIGDIR ?= $(XDG_CACHE_HOME)
endif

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
	$(BIN)/snakemake --rulegraph --configfile docs/every-rule/study.yaml \
		| dot -Tsvg > docs/rulegraph.svg

$(READY): requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' \
		|| { echo "The locked packages do not support this Python. $(OTHER_PYTHON)" >&2; exit 1; }
	$(PYTHON) -m venv --clear .venv
	@echo "Installing the locked packages"
	@$(BIN)/pip install --require-hashes --no-deps --requirement requirements.lock >$(PIP_LOG) 2>&1 \
		|| { echo "pip failed, and $(PIP_LOG) says why. If it tried to compile: $(OTHER_PYTHON)" >&2; exit 1; }
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
