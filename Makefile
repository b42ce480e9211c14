PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint kernels

demo: .venv/installed
	$(BIN)/lingodroids sim

test: .venv/installed
	$(MAKE) --jobs 2 --no-print-directory lint kernels
	$(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict -p lingodroids
	$(BIN)/lint-imports

# Once, on the core that mypy leaves idle, or else each of pytest's workers compiles them.
kernels: .venv/installed
	$(BIN)/python -m lingodroids.tools.deploy.warm_up
	$(BIN)/python -c "from lingodroids.dtmf.decoder import Decoder; Decoder(8000).finish()"

# pip leaves an editable package without bytecode, and Python may be set never to write any.
.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[test]'
	$(BIN)/python -m compileall -q lingodroids lingodroids/*/
	touch $@
