PYTHON := python3
BIN := .venv/bin
MARKS := not lengthy
TEST_PROCESSES := 3
SOAK_MINUTES := 20
FUZZ_EXAMPLES := 25
FUZZ_SEED := 1
# The repository whose commit messages are the queries of the benchmark of relevance.
CLONE := .
# Checks load the settings, and must not touch the data folder that `make run` uses.
CHECK := COUNTERSIGN_DATA_DIR=$(CURDIR)/.venv/check-data
SCHEMA := $(CHECK) $(BIN)/python manage.py spectacular --format openapi-json --fail-on-warn
REFERENCE := $(CHECK) $(BIN)/python deploy/write_reference.py
EXTRA := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint requirements.lock --requirement pyproject.toml --extra
FRONTEND := $(shell find frontend -type f -not -path '*/node_modules/*' -not -path 'frontend/dist/*' -not -name '*.generated.*')
API_TYPES := frontend/src/api/schema.generated.ts
# Make writes the API's types once, which the scripts would each do first.
NPM_RUN := npm --prefix frontend --ignore-scripts run

unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-all feishu check test-packages secret-rules check-types check-python check-frontend bench bench-peers chaos fuzz interop interop-packages workbench schema freeze format lock

run: .venv/installed workbench
	@deploy/system-packages run || echo "Going on without them."
	$(BIN)/countersign up --sample $(ARGS)

# More jobs than cores, since installing waits for the network, and many tests wait for a lease or a process.
test:
	$(MAKE) --jobs=4 --output-sync test-packages check secret-rules
	$(BIN)/pytest -n $(TEST_PROCESSES) --dist loadfile --no-loadscope-reorder -m "$(MARKS)" $(ARGS)

test-packages:
	@deploy/system-packages test

# Compiled once on a machine, and not by each of the first tests' processes.
secret-rules: .venv/installed
	$(BIN)/python -c "from audit import rule_set; rule_set.load()"

test-all: MARKS :=
test-all: interop-packages feishu test

feishu: .venv/installed
	$(EXTRA) feishu

check: workbench check-types check-python check-frontend

check-frontend: $(API_TYPES)
	$(NPM_RUN) lint
	$(NPM_RUN) typecheck
	$(NPM_RUN) test

check-types: .venv/installed
	$(CHECK) $(BIN)/mypy

check-python: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-logo
	$(CHECK) $(BIN)/python manage.py makemigrations --check --dry-run
	$(SCHEMA) | diff -u frontend/openapi.json - || (echo "The schema has drifted. Run: make schema"; exit 1)
	$(REFERENCE) | diff -u docs/reference.md - || (echo "The reference has drifted. Run: make schema"; exit 1)

bench: .venv/installed workbench
	@deploy/system-packages bench
	$(BIN)/python -m tests.benchmarks.turns
	$(BIN)/python -m tests.benchmarks.equipped
	$(BIN)/python -m tests.benchmarks.guard
	$(BIN)/python -m tests.benchmarks.bill
	$(BIN)/python -m tests.benchmarks.sessions
	$(BIN)/python -m tests.benchmarks.rewinding
	$(BIN)/python -m tests.benchmarks.review
	$(BIN)/python -m tests.benchmarks.secrets
	$(BIN)/python -m tests.benchmarks.commands
	$(BIN)/python -m tests.benchmarks.client
	$(BIN)/python -m tests.benchmarks.deliveries
	$(BIN)/python -m tests.benchmarks.audit
	$(BIN)/python -m tests.benchmarks.audit cluster
	$(BIN)/python -m tests.benchmarks.search
	$(BIN)/python -m tests.benchmarks.growth
	$(EXTRA) embeddings
	$(BIN)/python -m tests.benchmarks.relevance $(CLONE)
	$(BIN)/python -m tests.benchmarks.scale
	$(BIN)/python -m tests.benchmarks.scale --soak $(SOAK_MINUTES)

bench-peers: .venv/installed
	@deploy/system-packages bench
	$(BIN)/python -m tests.benchmarks.peers $(ARGS)

chaos: .venv/installed test-packages
	$(BIN)/python -m tests.chaos $(ARGS)

fuzz: .venv/installed test-packages
	FUZZ_EXAMPLES=$(FUZZ_EXAMPLES) FUZZ_SEED=$(FUZZ_SEED) $(BIN)/pytest -q -rP --show-capture=stdout tests/fuzzing

interop: .venv/installed test-packages interop-packages
	$(BIN)/pytest -q -raP --show-capture=stdout tests/interop

interop-packages:
	@deploy/system-packages interop

workbench: frontend/dist/index.html

schema: .venv/installed
	$(SCHEMA) > frontend/openapi.json
	$(REFERENCE) > docs/reference.md

freeze: schema
	$(BIN)/python -m tests.released

format: .venv/installed
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	$(BIN)/ruff check

lock:
	$(BIN)/uv pip compile pyproject.toml --group dev --universal --python-version 3.11 --no-header --no-annotate -q -o requirements.lock

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Countersign needs Python 3.11 or later.")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || deploy/system-packages venv
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock uv

.venv/installed: requirements.lock pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --requirement requirements.lock
	$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --no-build-isolation --editable .
	@touch $@

frontend/node_modules/.package-lock.json: frontend/package-lock.json
	@command -v npm >/dev/null || deploy/system-packages npm
	cd frontend && npm ci --no-audit --no-fund

$(API_TYPES): frontend/node_modules/.package-lock.json frontend/openapi.json
	$(NPM_RUN) api-types

frontend/dist/index.html: $(API_TYPES) $(FRONTEND)
	$(NPM_RUN) build
