# Every target sets up what it needs in $(VENV). Only Python, make and a C++ compiler are assumed.
# docs/development.md describes the targets.

PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
PIP := $(BIN)/python -m pip install --quiet --no-compile
export PATH := $(BIN):$(PATH)
# Packages are compiled on first import, and the many test processes must not each do it again.
unexport PYTHONDONTWRITEBYTECODE

# A list with commas. `host` is the module that this machine would choose.
INSTRUCTION_SETS ?= all
BUILD := build/dev
TEST_GROUP := test
BENCH_GROUP := bench
SANITIZERS :=
PYTEST_ENV :=
SKIPPED :=

COMMA := ,
DEFINES := SEMIAXIS_TESTS=ON SEMIAXIS_WARNINGS_AS_ERRORS=$(if $(CI),ON,OFF)
BUILD_OPTIONS := --no-build-isolation -Cbuild-dir=$(BUILD) $(addprefix -Ccmake.define.,$(DEFINES) \
    SEMIAXIS_INSTRUCTION_SETS='$(subst $(COMMA),;,$(INSTRUCTION_SETS))' \
    SEMIAXIS_SANITIZERS=$(SANITIZERS)) \
    $(if $(SANITIZERS),-Cinstall.strip=false)

CPP_FILES := $(shell find cpp examples -name '*.[ch]pp')
INPUTS := pyproject.toml CMakeLists.txt $(CPP_FILES) $(wildcard cpp/cmake/*) \
          $(shell find python -name '*.py')

.PHONY: demo test test-cpp test-programs test-asan test-tsan test-free-threaded test-no-avx \
        test-arm64 test-installs list-wheels bench performance lint tidy format install clean

demo: install $(VENV)/has-demo
	$(BIN)/python examples/demo.py

# With a worker on each core, the threads of NumPy's BLAS would only spin in each other's way.
test: install $(VENV)/has-$(TEST_GROUP)
	OPENBLAS_NUM_THREADS=1 $(PYTEST_ENV) $(BIN)/python -m pytest -q -n auto --dist worksteal \
	    $(addprefix --deselect=,$(SKIPPED)) $(PYTEST_ARGS)

test-programs: install
	$(BIN)/cmake --build $(BUILD) --target test_programs

test-cpp: test-programs
	sets=$$($(PYTEST_ENV) $(BIN)/python -c \
	    'from semiaxis._backend import loader; print(*loader.available()[:-1])') && \
	test -n "$$sets" && for set in $$sets; do $(BUILD)/test_$$set || exit; done

# $(call apart,NAME) is make with an environment and a build of its own, of one instruction set.
apart = $(MAKE) VENV=build/$(1)/venv BUILD=build/$(1)/cmake \
    INSTRUCTION_SETS='$(if $(filter all,$(INSTRUCTION_SETS)),host,$(INSTRUCTION_SETS))'

# Python is not instrumented, so it must be given the runtime first, and the C++ library whose
# exceptions that intercepts. pytest must not capture a report, because the process ends with it.
sanitized = SEMIAXIS_NATIVE_ONLY=1 PYTEST_ADDOPTS="--capture=sys --max-worker-restart=0" \
    LD_PRELOAD="$(shell $(CXX) -print-file-name=$(1)) $(shell $(CXX) -print-file-name=libstdc++.so)"

test-asan:
	+$(call apart,asan) SANITIZERS=address,undefined,float-cast-overflow TEST_GROUP=test-core test \
	    PYTEST_ENV='$(call sanitized,libasan.so) ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1'

# The shadow memory of the largest inputs would take tens of gigabytes, and importing Polars crashes.
# The sanitizer also aborts a forked child that reuses the id of a thread of its parent.
test-tsan:
	+$(call apart,tsan) SANITIZERS=thread TEST_GROUP=test-core test-cpp test \
	    SKIPPED='$(foreach file,runtime limits,tests/test_$(file).py::test_more_than_two_to_the_31) \
	    tests/test_runtime.py::test_forking_while_another_thread_computes' \
	    PYTEST_ENV='$(call sanitized,libtsan.so) TSAN_OPTIONS=halt_on_error=1:die_after_fork=0'

test-free-threaded:
	@$(PYTHON) -c 'import sys; sys.exit(getattr(sys, "_is_gil_enabled", lambda: True)())' || \
	    { echo "Set PYTHON to a free-threaded interpreter."; exit 1; }
	+$(call apart,free-threaded) TEST_GROUP=test-core test

# qemu64 has nothing beyond SSE3. NumPy needs SSE4.2, which Nehalem has, but not AVX.
test-no-avx: test-programs
	qemu-x86_64 -cpu qemu64 $(BUILD)/test_baseline
	qemu-x86_64 -cpu Nehalem $(BIN)/python .ci/smoke.py baseline

test-arm64: $(VENV)/has-build
	$(BIN)/cmake -S . -B build/arm64 -G Ninja $(addprefix -D,$(DEFINES)) -DCMAKE_SYSTEM_NAME=Linux \
	    -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
	    -DCMAKE_EXE_LINKER_FLAGS=-static -DPython_EXECUTABLE=$(BIN)/python
	$(BIN)/cmake --build build/arm64 --target test_programs
	qemu-aarch64 build/arm64/test_neon

# The wheel reuses the objects of the editable install.
test-installs: install $(VENV)/has-release
	rm -rf dist
	SEMIAXIS_REQUIRE_NATIVE=1 $(BIN)/python -m pip wheel --quiet --no-deps -w dist . $(BUILD_OPTIONS)
	$(BIN)/python -m build --quiet --sdist --no-isolation
	$(BIN)/python -m pytest -v .ci/test_installs.py $(PYTEST_ARGS)

list-wheels: $(VENV)/has-release
	for platform in linux macos windows; do \
	    $(BIN)/cibuildwheel --print-build-identifiers --platform $$platform || exit; done

bench: install $(VENV)/has-$(BENCH_GROUP)
	$(BIN)/python -m pytest bench -q --benchmark-columns=min,median,rounds --benchmark-sort=min \
	    --benchmark-min-rounds=3 --benchmark-max-time=0.3 $(PYTEST_ARGS)

performance: test-programs
	+$(MAKE) bench PYTEST_ARGS='--benchmark-json=build/bench.json --peak-program=$(BUILD)/peak_'
	$(BIN)/python bench/page.py build/bench.json

lint: $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	@$(BIN)/clang-format --dry-run --Werror $(CPP_FILES)

tidy: install $(VENV)/has-lint
	$(BIN)/python .ci/tidy.py $(BUILD)

format: $(VENV)/has-lint
	$(BIN)/ruff format .
	@$(BIN)/clang-format -i $(CPP_FILES)

install: $(VENV)/has-semiaxis-$(INSTRUCTION_SETS)

clean:
	rm -rf build dist $(VENV)

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)
	$(PIP) 'pip>=25.3'

# The old install goes first: the build would import it through its cmake.prefix entry point.
$(VENV)/has-semiaxis-$(INSTRUCTION_SETS): $(VENV)/has-build $(INPUTS)
	@echo "Building semiaxis. The first build takes a few minutes."
	rm -f $(VENV)/has-semiaxis-*
	$(BIN)/python -m pip uninstall --quiet --quiet --yes semiaxis
	SEMIAXIS_REQUIRE_NATIVE=1 $(PIP) --editable . $(BUILD_OPTIONS)
	touch $@

GROUPS := build demo test test-core bench lint release
$(addprefix $(VENV)/has-,$(GROUPS)): $(VENV)/has-%: pyproject.toml | $(VENV)/pyvenv.cfg
	$(PIP) --group $*
	touch $@
