PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
# Many images set this. The tests start hundreds of processes, and each would then compile its imports anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-published test-slow test-soak lint bench lock

$(READY): pyproject.toml requirements.lock
	$(PYTHON) scripts/make_venv.py
	@touch $@

demo: $(READY)
	$(BIN)/python -m demo

test: $(READY)
	$(BIN)/pytest -q -n 3 --dist loadfile --no-loadscope-reorder

test-published: $(READY)
	$(BIN)/pytest -q -m published

test-slow: $(READY)
	$(BIN)/pytest -q -m slow

test-soak: $(READY)
	$(BIN)/pytest -q -s -m soak

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m benchmarks $(BENCH)

lock:
	$(BIN)/uv pip compile --quiet --universal --no-header --no-annotate --python-version 3.11 --group dev pyproject.toml -o requirements.lock
