PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test benchmark peers

demo: .venv/installed
	$(BIN)/phraseme find examples/harbour.txt

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

benchmark: .venv/installed peers
	$(BIN)/python benchmarks/speed.py

peers: .venv-peers/installed .venv-remerge/installed

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@

.venv-%/installed: benchmarks/%.txt
	test -x $(@D)/bin/python || $(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet -r $<
	touch $@
