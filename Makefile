SUPPORTED := -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))'
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$name $(SUPPORTED) 2>/dev/null && break; done; echo $$name)
BIN := .venv/bin
# Node comes from PyPI with the other development tools. It only checks the dashboard, so users need none.
NPM := PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/npm

.PHONY: demo quick test lint format install chromium bytecode

demo: .venv/.installed
	@$(BIN)/newsloom demo

quick: lint bytecode
	$(BIN)/pytest -q -n 2 -m "not service and not browser and not slow"

# More processes than two cores, since the tests on real servers spend much of their time waiting.
test: lint chromium bytecode
	$(BIN)/pytest -q -n 4

# The tests start hundreds of processes. Where Python may not write bytecode, each would compile the source.
bytecode: .venv/.installed-dev
	@$(BIN)/python -m compileall -q stream agents newsloom benchmarks

# The dashboard's tests need a browser.
chromium: .venv/.installed-dev
	@if command -v chromium >/dev/null || command -v chromium-browser >/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release; then \
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium >/dev/null; \
	elif [ "$$(id -u)" = 0 ]; then $(BIN)/playwright install --with-deps chromium; \
	else $(BIN)/playwright install chromium; fi

lint: .venv/.installed-dev node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NPM) run --silent lint

format: .venv/.installed-dev node_modules/.package-lock.json
	$(BIN)/ruff format .
	$(NPM) run --silent format

install: .venv/.installed

node_modules/.package-lock.json: package.json package-lock.json | .venv/.installed-dev
	$(NPM) ci --loglevel=error --no-audit --no-fund

$(BIN)/uv:
	@$(PYTHON) $(SUPPORTED) 2>/dev/null || \
		{ echo "newsloom needs Python 3.11 to 3.14. Install one, or name it: make PYTHON=/path/to/python" >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt uv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt --editable '.[all]'
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt --editable '.[dev]'
	@touch $@ .venv/.installed
