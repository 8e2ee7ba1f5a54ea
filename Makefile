# make          install what is missing, and build into .venv/
# make demo     run the body on a synthetic trace, and have the oracle verify the file
# make test     run every test
# make wheel    build a wheel that carries its shared libraries, into dist/
# make bench    time the kernel, a sweep, the proof of rest and the reader beside their peers, and whole commands
# make lint     check formatting, and run clang-tidy, ruff and mypy
# make format   format the code

PYTHON ?= python3
BIN := .venv/bin
BUILD := build/cmake
DIST := dist
LLVM := 22

PACKAGES := g++ cmake ninja-build ccache python3-dev python3-venv ca-certificates libcli11-dev libeigen3-dev \
	libfast-float-dev libfmt-dev libhdf5-dev libhwy-dev libtinygltf-dev nlohmann-json3-dev zlib1g-dev \
	libgtest-dev libbenchmark-dev
TEST_PACKAGES := chromium git

CPP_FILES = $(shell find lib cli python tests -name '*.cpp' -o -name '*.hpp')
SOURCES := CMakeLists.txt pyproject.toml $(wildcard corpora/scenes/*) tests/CMakeLists.txt \
	$(shell find cmake lib cli python oracle -name __pycache__ -prune -o -print)

.PHONY: all packages demo test wheel bench lint format clean
.NOTPARALLEL:

all: .venv/installed

packages:
	@scripts/install-packages $(PACKAGES)

.venv/tools: requirements-dev.txt | packages
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement $<
	@touch $@

.venv/installed: .venv/tools $(SOURCES) | packages
	@echo "Building softsim. The first build takes a few minutes."
	$(BIN)/python -m pip install --quiet --no-build-isolation . \
		--config-settings=build-dir=$(BUILD) --config-settings=cmake.define.SOFTSIM_DEVELOPER=ON
	@touch $@

demo: all
	@mkdir -p build/demo
	$(BIN)/softsim trace generate -o build/demo/synthetic.csv
	$(BIN)/softsim run body --trace build/demo/synthetic.csv -o build/demo/run.h5
	$(BIN)/softsim-oracle verify build/demo/run.h5

test: all
	@scripts/install-packages $(TEST_PACKAGES)
	cmake --build $(BUILD) --target softsim_tests
	$(BUILD)/tests/softsim_tests --gtest_brief=1
	$(BIN)/softsim-oracle corpus corpora
	$(BIN)/python -m pytest -q

wheel: .venv/tools | packages
	@echo "Building the wheel. Unless make has run, that takes a few minutes."
	$(BIN)/python -B scripts/build_wheel.py $(DIST)

bench: all
	$(BIN)/python -m pip install --quiet --requirement requirements-bench.txt
	cmake --build $(BUILD) --target softsim_bench
	$(BIN)/python tests/bench/report.py $(BUILD)/tests/softsim_bench

lint: all
	@scripts/install-packages clang-format-$(LLVM) clang-tidy-$(LLVM)
	@echo clang-format-$(LLVM) --dry-run; clang-format-$(LLVM) --dry-run --Werror $(CPP_FILES)
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	@echo clang-tidy-$(LLVM); printf '%s\n' $(filter %.cpp,$(CPP_FILES)) | \
		xargs -n 1 -P "$$(nproc)" clang-tidy-$(LLVM) --quiet -p $(BUILD)

format: .venv/tools
	@scripts/install-packages clang-format-$(LLVM)
	@clang-format-$(LLVM) -i $(CPP_FILES)
	$(BIN)/ruff format .

clean:
	rm -rf build dist .venv
