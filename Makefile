PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test windows-types stress live bench packages screenshots translations docs

demo: $(READY)
	$(BIN)/memdeck demo

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto --dist worksteal

windows-types: $(READY)
	$(BIN)/mypy --platform win32

# The fault tests at full size.
stress: $(READY)
	MEMDECK_STRESS=1 $(BIN)/pytest -s tests/faults

# Real agents against a mock model. Needs Linux, unshare, ip and Node.js 22.
live: $(READY)
	$(BIN)/python -m live

# PARTS chooses some of the speed rows, and PROJECT adds those of a real check-out.
bench: $(READY)
	$(BIN)/python -m bench.detectors
	$(BIN)/python -m bench.speed $(PARTS) $(if $(PROJECT),--project "$(PROJECT)")
	$(BIN)/python -m bench.usage

packages: $(READY)
	$(BIN)/python scripts/packages.py

screenshots: $(READY)
	$(BIN)/python scripts/screenshots.py

translations: $(READY)
	$(BIN)/python scripts/translations.py

docs: $(READY)
	$(BIN)/python scripts/key_table.py

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
