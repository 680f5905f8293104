# Needs Python 3.11 or newer, git and make. Choose the interpreter with: make test PYTHON=python3.13
# `make help` prints each `## comment` beside its target, under the `##@ heading` above it.
PYTHON ?= python3
FUZZ_SECONDS ?= 60

VENV := .venv
BIN := $(VENV)/bin
LOWEST := .tools/lowest
# Relative to the shell's own folder, so that a checkout's path may hold any character.
IN_VENV := PATH="$$PWD/$(BIN):$$PATH"
PYTEST := $(BIN)/python -m pytest
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

FAULT_TESTS := \
	tests/compatibility/test_format_1.py \
	tests/git/test_unusual_repositories.py \
	tests/model/test_credentials.py \
	tests/operations/clone/test_doctor.py \
	tests/operations/write/test_purge.py \
	tests/store/test_faults.py \
	tests/store/test_private.py \
	tests/store/test_store.py \
	tests/sync/test_fetched_faults.py \
	tests/sync/test_hosts.py \
	tests/sync/test_sync.py \
	tests/sync/test_trust.py

.DEFAULT_GOAL := help

##@ Every day
.PHONY: help demo test lint format docs

help: ## List these targets
	@awk -F ':.*## ' '/^##@ / { printf "\n%s\n", substr($$0, 5) } /^[a-z-]+:.*## / { printf "  %-24s%s\n", $$1, $$2 }' Makefile

demo: $(VENV)/installed ## Play the whole loop in scratch clones
	@$(IN_VENV) sh docs/demo.sh

test: lint test-tools ## Install all that is needed, lint, and run the tests
	$(IN_VENV) $(PYTEST) -n auto $(PYTEST_ARGS)

lint: $(VENV)/installed-dev ## Check style, formatting, types and the layers of imports
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports --no-cache

format: $(VENV)/installed-dev ## Sort the imports and format the code
	$(BIN)/ruff check --select I --fix
	$(BIN)/ruff format

docs: $(VENV)/installed ## Write the command reference and the man page again
	$(BIN)/python docs/generate.py

##@ More tests (pass options to pytest in PYTEST_ARGS; see docs/testing.md)
.PHONY: coverage test-tools test-unusual test-faults test-histories test-newest-git test-agents test-browse fuzz limits soak
.PHONY: test-oldest-git test-lowest

# The report is worth having even when a test fails, so the verdict of the tests comes last.
coverage: test-tools ## Run the tests, and report what they and their subprocesses leave out
	rm -rf .coverage
	$(IN_VENV) $(BIN)/python -m coverage run -m pytest -n auto $(PYTEST_ARGS); verdict=$$?; \
		$(BIN)/python -m coverage combine --quiet && \
		$(BIN)/python -m coverage html && \
		$(BIN)/python -m coverage report && \
		exit $$verdict

test-tools: $(VENV)/installed-dev ## Only install the programs that the tests drive, into .tools
	$(IN_VENV) sh tests/install-tools.sh

test-unusual: $(VENV)/installed-dev ## Real installations and the slow cases that `test` skips; CI runs both
	EVERY_FAULT=1 $(IN_VENV) $(PYTEST) -n auto \
		tests/e2e/test_install.py tests/git/test_unusual_repositories.py tests/sync/test_fetched_faults.py $(PYTEST_ARGS)

test-faults: $(VENV)/installed-dev ## Interrupt every step of every write in turn
	EVERY_FAULT=1 $(PYTEST) -n auto -rP tests/store/test_faults.py $(PYTEST_ARGS)

test-histories: $(VENV)/installed-dev ## Let 40 random teams branch, revert and rewrite, and compare with an oracle
	HISTORY_SEEDS=0-40 HISTORY_STEPS=30 $(PYTEST) -n auto tests/branches/test_random_histories.py $(PYTEST_ARGS)

test-newest-git: $(VENV)/installed-dev ## Faults and unusual repositories on conda-forge's newest git; needs micromamba
	micromamba create --quiet --yes --prefix "$$PWD/.tools/git" --override-channels --channel conda-forge git
	.tools/git/bin/git --version
	EVERY_FAULT=1 PATH="$$PWD/.tools/git/bin:$$PWD/$(BIN):$$PATH" $(PYTEST) -n auto $(FAULT_TESTS) $(PYTEST_ARGS)

test-oldest-git: test-tools ## The tests on git 2.34, from conda-forge; needs micromamba
	micromamba create --quiet --yes --prefix "$$PWD/.tools/oldest-git" --override-channels --channel conda-forge git=2.34
	.tools/oldest-git/bin/git --version
	PATH="$$PWD/$(BIN):$$PWD/.tools/oldest-git/bin:$$PATH" $(PYTEST) -n auto $(PYTEST_ARGS)

# uv can choose the lowest versions, which pip cannot. The linters are left out, since they need newer ones.
test-lowest: test-tools ## The tests with the lowest version of each dependency that pyproject.toml allows
	$(PIP_INSTALL) uv
	$(BIN)/uv venv --quiet --clear --seed --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --python $(LOWEST) --resolution lowest-direct -e '.[semantic]'
	$(BIN)/uv pip install --quiet --python $(LOWEST) build hypothesis pytest pytest-xdist
	PATH="$$PWD/$(LOWEST)/bin:$$PATH" $(LOWEST)/bin/python -m pytest -n auto $(PYTEST_ARGS)

test-agents: $(VENV)/installed-dev ## Download and drive the real coding agents; needs Node 22 or micromamba
	sh tests/e2e/clients/install.sh
	$(IN_VENV) $(PYTEST) tests/e2e/clients/real_clients.py $(PYTEST_ARGS)

test-browse: test-tools ## Only the tests that use the page of `browse` in Chromium
	$(PYTEST) tests/browser $(PYTEST_ARGS)

# Choose some readers with PYTEST_ARGS='-k transcripts', and other inputs with FUZZ_SEED.
fuzz: $(VENV)/installed-dev ## Feed mutated input to each reader for FUZZ_SECONDS
	FUZZ_SECONDS=$(FUZZ_SECONDS) $(PYTEST) -qs \
		tests/fuzz/test_fuzzed.py::test_no_input_ends_in_a_traceback_or_a_hang $(PYTEST_ARGS)

limits: $(VENV)/installed-dev ## Give every command input that is past its limit
	ALL_LIMITS=1 $(PYTEST) -qs tests/util/test_limits.py

soak: $(VENV)/installed ## Let eight clones work at random, and kill some commands (options in SOAK_ARGS)
	$(BIN)/python -m tests.soak $(SOAK_ARGS)

##@ Benchmarks (tests/bench/README.md has what they need; options go in BENCH_ARGS)
.PHONY: bench bench-claims bench-prompts bench-staleness bench-recall bench-impact bench-map bench-sessions
.PHONY: bench-rules bench-guards bench-aged bench-budget bench-budget-calibrate bench-browse browse-screenshot

bench: $(VENV)/installed ## Speed, beside two other tools
	$(BIN)/python -m tests.bench.speed $(BENCH_ARGS)

bench-aged: $(VENV)/installed ## Whether cost follows the change, not the age of the repository
	$(BIN)/python -m tests.bench.aged $(BENCH_ARGS)

bench-claims: $(VENV)/installed ## Whether fresh means true, for statements about real projects
	$(BIN)/python -m tests.bench.claims $(BENCH_ARGS)

bench-prompts: $(VENV)/installed ## Whether a prompt gets the memories that it needs, and few others
	$(BIN)/python -m tests.bench.claims.prompts $(BENCH_ARGS)

bench-staleness: $(VENV)/installed ## Missed changes and false alarms on real releases
	$(BIN)/python -m tests.bench.staleness $(BENCH_ARGS)

bench-recall: $(VENV)/installed-dev ## Whether the memory that a task needs is found, on the data in DATA
	$(BIN)/python -m tests.bench.recall $(DATA) $(BENCH_ARGS)

bench-impact: $(VENV)/installed ## Whether `impact` finds the real callers
	$(BIN)/python -m tests.bench.impact

bench-map: $(VENV)/installed ## The repository map, beside aider's
	$(BIN)/python -m tests.bench.map $(BENCH_ARGS)

bench-sessions: $(VENV)/installed ## What is learned from real sessions. Its steps go in BENCH_ARGS
	$(BIN)/python -m tests.bench.sessions $(BENCH_ARGS)

bench-rules: $(VENV)/installed ## What becomes of real projects' imported rules in three months
	$(BIN)/python -m tests.bench.rule_files $(BENCH_ARGS)

bench-guards: $(VENV)/installed ## Whether the alarms of guards for real projects' rules are real violations
	$(BIN)/python -m tests.bench.guards $(BENCH_ARGS)

bench-budget: $(VENV)/installed ## The token estimate against real tokenizers
	$(BIN)/python -m tests.bench.budget

bench-budget-calibrate: $(VENV)/installed ## Fit the token estimate again, and rewrite its table of costs
	$(BIN)/python -m tests.bench.budget.calibrate

bench-browse: test-tools ## The size and speed of the page of `browse`
	$(BIN)/python -m tests.browser.measure

browse-screenshot: test-tools ## Take docs/browse.png again
	$(BIN)/python -m tests.browser.screenshot docs/browse.png

# The virtual environment. Each `installed` file marks a set of packages as present.

# pip is the last thing that venv creates, so an interrupted attempt is made again.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "gitmem needs Python 3.11 or newer. Name one with: make PYTHON=python3.11 $(MAKECMDGOALS)" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml $(BIN)/pip
	$(PIP_INSTALL) -e .
	@touch $@

$(VENV)/installed-dev: pyproject.toml $(BIN)/pip
	$(PIP_INSTALL) -e '.[dev]'
	@touch $@ $(VENV)/installed
