# Every target sets up what it needs in .venv, given only Rust and Python.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export VIRTUAL_ENV := $(CURDIR)/.venv
export PYO3_PYTHON := $(BIN)/python
# Tests start many Pythons, each of which would otherwise compile numpy and linkstone anew where it may
# not cache.
export UV_COMPILE_BYTECODE := 1
export PATH := $(BIN):$(PATH)
# Under `make -j`, Cargo would look for make's job server, which it is not given.
unexport MAKEFLAGS MFLAGS

.PHONY: demo test test-rust test-slow lint lint-rust lint-python format docs wheel bench-setup build
.PHONY: test-windows test-arm test-pyodide wheel-pyodide site test-site

demo: build
	$(BIN)/python examples/demo.py

test: .venv/.dev build test-rust
	$(BIN)/python -m compileall -q python
	$(BIN)/pytest -n 2 --dist loadfile
	rm -rf target/test-wheel
	$(BIN)/maturin build --release --locked --quiet --out target/test-wheel
	WHEELS=target/test-wheel $(BIN)/pytest -n 2 tests/run_notebooks.py

# The examples have no tests, and take long to build. `make lint` checks them.
test-rust:
	cargo test --locked --lib --features training

test-slow: .venv/.dev build
	cargo test --locked --lib --features training -- --ignored
	$(BIN)/pytest -m slow --timeout 0

# These keep their tools in target/platforms. docs/contributing.md says what they need.
test-windows test-arm test-pyodide:
	PYTHON=$(PYTHON) platforms/$(@:test-%=%) test

lint: lint-rust lint-python build
	$(BIN)/stubtest linkstone._native --mypy-config-file pyproject.toml

lint-rust: .venv/.tools
	cargo fmt --check
	cargo clippy --locked --all-targets --all-features -- -D warnings

# `make test-windows` and its kind are too slow for CI. Much that would fail there shows in the types.
lint-python: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	for system in win32 darwin emscripten; do \
		$(BIN)/mypy --platform $$system --cache-dir .mypy_cache/$$system python || exit; \
	done

format: .venv/.dev
	cargo fmt
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

docs: .venv/.dev build
	$(BIN)/mkdocs build

# On Linux, zig links against an old glibc, so that the wheel also installs on older systems.
wheel: .venv/.tools
ifeq ($(shell uname),Linux)
	$(BIN)/uv pip install --quiet ziglang==0.17.1
	$(BIN)/maturin build --release --locked --sdist --out dist --zig --compatibility manylinux2014
else
	$(BIN)/maturin build --release --locked --sdist --out dist
endif

wheel-pyodide:
	PYTHON=$(PYTHON) PROFILE=release DIST=dist platforms/pyodide build

# The manual, a front page and JupyterLite, as static files. NOTEBOOKS is a folder to serve in place
# of the course. The manual comes last, since it links to the other two only if they are there.
site: .venv/.dev build wheel-pyodide target/site/.tools
	rm -rf target/site/course
	$(BIN)/linkstone course target/site/course >/dev/null
	target/site/bin/python web/build.py "$$(ls -t dist/*_wasm32.whl | head -1)" \
		"$(or $(NOTEBOOKS),target/site/course)" site
	$(BIN)/mkdocs build

test-site: site
	$(BIN)/pytest -m slow --timeout 0 tests/site/test_site_in_browser.py

bench-setup: .venv/.dev build
	$(BIN)/uv pip install --quiet -r requirements-bench.txt

build: .venv/.tools
	$(BIN)/maturin develop --release --locked --uv --quiet

.venv/.tools:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c requirements-dev.txt uv maturin
	touch $@

.venv/.dev: pyproject.toml requirements-dev.txt requirements-no-deps.txt .venv/.tools
	$(BIN)/uv pip install --quiet -r pyproject.toml -r requirements-dev.txt
	$(BIN)/uv pip install --quiet --no-deps -r requirements-no-deps.txt
	touch $@

target/site/.tools: web/requirements-tools.txt .venv/.tools
	$(BIN)/uv venv --quiet --clear --seed --python $(BIN)/python target/site
	$(BIN)/uv pip install --quiet --python target/site -r $<
	touch $@
