PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: run test lint wheel clean install

# Train a policy that has no hints from nothing, then let it recover SCAN's grammar.
run: $(INSTALLED)
	$(BIN)/ggr train rule-search-medium --out runs/quick --overwrite
	$(BIN)/ggr discover scan-length --agent runs/quick

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

wheel: $(INSTALLED)
	.ci/wheel

# Forget compiled kernels.
clean:
	find ggr_gym agents -name '*.nb[ic]' -delete

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable ".[dev]"
	touch $@
