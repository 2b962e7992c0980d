BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint requirements.lock
export ORT_DISABLE_TELEMETRY := 1
# Debian keeps mosquitto there, which is not on an ordinary user's PATH.
export PATH := $(PATH):/usr/sbin

.PHONY: demo sandbox test lint bench lock firmware test-firmware test-arm64 test-vm

demo: .venv/installed
	$(BIN)/solegate demo

sandbox: .venv/installed
	.ci/packages sandbox
	$(BIN)/solegate sandbox

test: .venv/dev
	.ci/packages test
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	CFLAGS=-Werror $(BIN)/python native/build.py

# `make bench ONLY="mat sole"` runs only those modules of tools/solegate_tools/bench.
bench: .venv/dev .venv/bench
	.ci/packages test
	$(BIN)/python -m solegate_tools.bench $(ONLY)

firmware: .venv/installed
	.ci/packages firmware
	$(MAKE) -C firmware-bridge

test-firmware: .venv/dev firmware
	$(MAKE) -C firmware-bridge emulator
	$(BIN)/pytest -m firmware

test-arm64 test-vm: test-%: .venv/dev
	.ci/packages test $*
	$(BIN)/pytest -m $* --timeout 3600

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --extra pi --group dev --group bench --output-file requirements.lock

$(BIN)/uv:
	python3 -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: pyproject.toml requirements.lock $(wildcard native/*.*) | $(BIN)/uv
	$(INSTALL) --reinstall-package solegate --editable .
	touch $@

.venv/dev .venv/bench: .venv/%: .venv/installed
	$(INSTALL) --group $*
	touch $@
