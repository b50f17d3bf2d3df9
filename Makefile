# Every target sets up what it needs in $(VENV). Only Python, make and a C++ compiler are assumed.

PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
PIP := $(BIN)/python -m pip install --quiet
export PATH := $(BIN):$(PATH)

# `host` builds only the module that this machine would choose.
INSTRUCTION_SETS ?= all
BUILD := build/dev

CPP_FILES := $(wildcard cpp/*/*.cpp cpp/*/*.hpp)
INPUTS := pyproject.toml CMakeLists.txt $(CPP_FILES) $(wildcard cpp/cmake/*) \
          $(shell find python -name '*.py')

.PHONY: demo test bench lint tidy format install clean

demo: install $(VENV)/has-demo
	$(BIN)/python examples/demo.py

test: install $(VENV)/has-test
	$(BIN)/python -m pytest -q $(PYTEST_ARGS)

bench: install $(VENV)/has-test
	$(BIN)/python -m pytest bench -q --benchmark-columns=min,median,rounds --benchmark-sort=min \
	    --benchmark-min-rounds=3 --benchmark-max-time=0.3 $(PYTEST_ARGS)

lint: $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(CPP_FILES)

tidy: install $(VENV)/has-lint
	$(BIN)/python .ci/tidy.py $(BUILD)

format: $(VENV)/has-lint
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(CPP_FILES)

install: $(VENV)/has-semiaxis-$(INSTRUCTION_SETS)

clean:
	rm -rf build $(VENV)

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-semiaxis-$(INSTRUCTION_SETS): $(VENV)/has-build $(INPUTS)
	@echo "Building semiaxis. The first build takes a few minutes."
	rm -f $(VENV)/has-semiaxis-*
	SEMIAXIS_REQUIRE_NATIVE=1 $(PIP) --no-build-isolation --editable . -Cbuild-dir=$(BUILD) \
	    -Ccmake.define.SEMIAXIS_INSTRUCTION_SETS='$(INSTRUCTION_SETS)' \
	    -Ccmake.define.SEMIAXIS_WARNINGS_AS_ERRORS=$(if $(CI),ON,OFF)
	touch $@

$(addprefix $(VENV)/has-,build demo test lint): $(VENV)/has-%: pyproject.toml | $(VENV)/pyvenv.cfg
	$(PIP) 'pip>=25.1'
	$(PIP) --group $*
	touch $@
