# Needs Python 3.11 or newer, git and make. Choose the interpreter with: make test PYTHON=python3.13
PYTHON ?= python3
VENV := .venv
# Relative to the shell's own folder, so that a checkout's path may hold any character.
IN_VENV := PATH="$$PWD/$(VENV)/bin:$$PATH"

.PHONY: bench bench-recall test test-agents test-unusual test-newest-git demo docs bench-staleness bench-budget bench-budget-calibrate bench-impact bench-map bench-sessions

test: $(VENV)/installed-dev
	$(IN_VENV) sh tests/install-tools.sh
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-cache
	$(IN_VENV) $(VENV)/bin/python -m pytest -n auto $(PYTEST_ARGS)

# Downloads the real clients, and needs Node 22 or micromamba. docs/agents.md says what it checks.
test-agents: $(VENV)/installed-dev
	sh tests/e2e/clients/install.sh
	$(IN_VENV) $(VENV)/bin/python -m pytest tests/e2e/clients/real_clients.py $(PYTEST_ARGS)

# Real installations and the slow cases, which `make test` skips. CI runs both.
test-unusual: $(VENV)/installed-dev
	EVERY_FAULT=1 $(IN_VENV) $(VENV)/bin/python -m pytest -n auto \
		tests/e2e/test_install.py tests/git/test_unusual_repositories.py tests/sync/test_fetched_faults.py $(PYTEST_ARGS)

# The tests of faults and unusual repositories, on the newest git of conda-forge. Needs micromamba.
FAULT_TESTS = $(wildcard $(patsubst %,tests/test_%.py,credentials purge private trust doctor hosts store unusual fetched \
	compatibility faults sync))
test-newest-git: $(VENV)/installed-dev
	micromamba create --quiet --yes --prefix "$$PWD/.tools/git" --override-channels --channel conda-forge git
	.tools/git/bin/git --version
	EVERY_FAULT=1 PATH="$$PWD/.tools/git/bin:$$PWD/$(VENV)/bin:$$PATH" \
		$(VENV)/bin/python -m pytest -n auto $(FAULT_TESTS) $(PYTEST_ARGS)

demo: $(VENV)/installed
	@$(IN_VENV) sh docs/demo.sh

docs: $(VENV)/installed
	$(VENV)/bin/python docs/generate.py

# docs/benchmarks.md lists the programs that this needs, and the options for BENCH_ARGS.
bench: $(VENV)/installed
	$(VENV)/bin/python -m tests.bench.speed $(BENCH_ARGS)

bench-staleness: $(VENV)/installed
	$(VENV)/bin/python -m tests.bench.staleness $(BENCH_ARGS)

bench-budget: $(VENV)/installed
	$(VENV)/bin/python -m tests.bench.budget

bench-budget-calibrate: $(VENV)/installed
	$(VENV)/bin/python -m tests.bench.budget.calibrate

bench-impact: $(VENV)/installed
	$(VENV)/bin/python -m tests.bench.impact

bench-map: $(VENV)/installed
	$(VENV)/bin/python -m tests.bench.map $(BENCH_ARGS)

bench-sessions: $(VENV)/installed
	$(VENV)/bin/python -m tests.bench.sessions $(BENCH_ARGS)

bench-recall: $(VENV)/installed-dev
	$(VENV)/bin/python -m tests.bench.recall $(DATA) $(BENCH_ARGS)

# pip is the last thing that venv creates, so an interrupted attempt is made again.
$(VENV)/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "gitmem needs Python 3.11 or newer. Name one with: make PYTHON=python3.11 $(MAKECMDGOALS)" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml $(VENV)/bin/pip
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check -e .
	@touch $@

$(VENV)/installed-dev: pyproject.toml $(VENV)/bin/pip
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check -e '.[dev]'
	@touch $@ $(VENV)/installed

.PHONY: soak test-faults

soak: $(VENV)/installed
	$(VENV)/bin/python -m tests.soak $(SOAK_ARGS)

test-faults: $(VENV)/installed-dev
	EVERY_FAULT=1 $(VENV)/bin/python -m pytest -n auto -rP tests/store/test_faults.py $(PYTEST_ARGS)

# Each target in turn; choose some with PYTEST_ARGS='-k transcripts', and other inputs with FUZZ_SEED.
FUZZ_SECONDS ?= 60
.PHONY: fuzz
fuzz: $(VENV)/installed-dev
	FUZZ_SECONDS=$(FUZZ_SECONDS) $(VENV)/bin/python -m pytest -qs tests/fuzz/test_fuzzed.py::test_no_input_ends_in_a_traceback_or_a_hang $(PYTEST_ARGS)

# These need Chromium on PATH. docs/browse.md says what each does.
.PHONY: test-browse bench-browse browse-screenshot
test-browse: $(VENV)/installed-browser
	$(VENV)/bin/python -m pytest tests/browser/real_chromium.py $(PYTEST_ARGS)

bench-browse: $(VENV)/installed-browser
	$(VENV)/bin/python -m tests.browser.measure

browse-screenshot: $(VENV)/installed-browser
	$(VENV)/bin/python -m tests.browser.screenshot docs/browse.png

$(VENV)/installed-browser: $(VENV)/installed-dev
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check 'playwright>=1.45'
	@touch $@

.PHONY: limits
limits: $(VENV)/installed-dev
	ALL_LIMITS=1 $(VENV)/bin/python -m pytest -qs tests/util/test_limits.py
