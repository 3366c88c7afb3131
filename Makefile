PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test lint docs bench generate

demo: .venv/demo.installed
	$(BIN)/bregkit check examples/hybrid.py
	$(BIN)/bregkit build examples/hybrid.py -o build/kernels
	PYTHONPATH=build $(BIN)/python examples/rank_digits.py

test: .venv/test.installed
	$(BIN)/pytest -q -n auto

lint: .venv/lint.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/docs.installed
	$(BIN)/mkdocs build --strict

# These two variables slow NumPy's matrix product, and with it the peers.
bench: .venv/bench.installed
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python benchmarks/speed.py

generate: .venv/demo.installed
	$(BIN)/bregkit build symbolic/catalogue/__init__.py -o generated --no-measure

.venv/%.installed: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e ".[$*]"
	touch $@
