PYTHON ?= python3
SEED ?= 0
SLOW ?= slow or slowest
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: run test slow lint docs wheel lowest trl install

# Train a policy by reward alone, with no expert and no hints, and let it write rules for SCAN,
# which a hand-written search selects, orders and mends.
run: $(INSTALLED)
	@$(BIN)/ggr train quick --seed $(SEED) --out runs/quick --overwrite --json > /dev/null
	@$(BIN)/ggr discover scan-length --agent runs/quick --seed $(SEED)
	@echo
	@echo "The policy learned from reward alone to write single rules. A hand-written search chose the"
	@echo "examples for it, and selected, ordered and mended its rules. Without --agent, that search"
	@echo "finds SCAN's grammar by itself."
	@echo
	@echo "Next, after 'source .venv/bin/activate':"
	@echo "  ggr discover YOUR_PAIRS.tsv    find the rules of your own data"
	@echo "  ggr play                       write a rule yourself"
	@echo "  ggr envs                       choose an environment for your own agent"

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal -m "not slow and not slowest"

slow: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal -m "$(SLOW)"

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

# Build the manual into site/. A warning is an error.
docs: $(INSTALLED)
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build

wheel: $(INSTALLED)
	.ci/wheel

# Test with the lowest version of each dependency that pyproject.toml allows.
lowest: $(INSTALLED)
	$(PYTHON) -m venv --clear .venv-lowest
	$(BIN)/python .ci/lowest.py > .venv-lowest/constraints.txt
	.venv-lowest/bin/pip install --constraint .venv-lowest/constraints.txt --editable ".[test]"
	OMP_NUM_THREADS=1 .venv-lowest/bin/pytest --numprocesses 2 --dist loadfile

# Test through TRL, which is too heavy for the usual install, and downloads a small model.
trl:
	$(PYTHON) -m venv .venv-trl
	.venv-trl/bin/pip install --constraint constraints.txt --editable ".[test,trl]"
	.venv-trl/bin/pytest tests/envs/test_text_games.py tests/envs/test_text_experiments.py -k trl

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable ".[dev]"
	touch $@
