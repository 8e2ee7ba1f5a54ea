# make              install what is missing, and build into .venv/
# make demo         run the body on a synthetic trace, and have the oracle verify the file
# make test         run every test
# make determinism  replay the corpus under six builds, on every kernel and on 1, 2 and 7 threads
# make coverage     show that the corpus takes every branch of the stepping code
# make mutants      plant faults in the solver, and show that the corpus catches each
# make sanitize     run the C++ tests, the corpus and the fuzzers' seeds under ASan and UBSan, and threads under TSan
# make fuzz         fuzz each parser for FUZZ_SECONDS, from the files that `make test` leaves as seeds
# make golden       have the oracle write the corpus's golden results anew
# make wheel        build a wheel that carries its shared libraries, into dist/
# make bench        time each part beside its peer, in one table. PARTS="q8 chains" picks some
# make lint         check formatting, and run clang-tidy, ruff, mypy and actionlint
# make format       format the code

PYTHON ?= python3
BIN := .venv/bin
BUILD := build/cmake
DIST := dist
LLVM := 22
ACTIONLINT := $(or $(shell command -v actionlint),build/actionlint/bin/actionlint)
FUZZ_SECONDS := 600
CORES := $(shell getconf _NPROCESSORS_ONLN)
PRESETS := gcc-O0 gcc-O3-fma clang-O0 clang-O3-fma aarch64-O3
# These take minutes under ASan. Every kernel still runs there, in its other trials and on the corpus.
SLOW_TRIALS := *BruteForce*:Laws.Hold*:*.MatchesStep*:*.TalliesWhatStepGives*:*.CarriesStates*

PACKAGES := g++ cmake ninja-build ccache python3-dev python3-venv ca-certificates libcli11-dev libeigen3-dev \
	libfast-float-dev libfmt-dev libhdf5-dev libhwy-dev libtinygltf-dev nlohmann-json3-dev zlib1g-dev \
	libgtest-dev libbenchmark-dev
TEST_PACKAGES := chromium fish git zsh
CLANG_PACKAGES := clang-$(LLVM) libclang-rt-$(LLVM)-dev llvm-$(LLVM)

CPP_FILES = $(shell find lib cli python tests -name '*.cpp' -o -name '*.hpp')
SOURCES := CMakeLists.txt pyproject.toml $(wildcard corpora/scenes/*) tests/CMakeLists.txt \
	$(shell find cmake lib cli python oracle -name __pycache__ -prune -o -print)

# $(call build,PRESET,TARGETS) builds in build/PRESET.
build = cmake --preset $(1) >/dev/null && cmake --build build/$(1) --target $(2) -- --quiet
# $(call gtest,COMMAND) runs a GoogleTest program in one shard for each core.
gtest = seq 0 $$(($(CORES) - 1)) | xargs -P 0 -I @ env GTEST_TOTAL_SHARDS=$(CORES) GTEST_SHARD_INDEX=@ $(1) --gtest_brief=1

.PHONY: all packages clang demo test determinism coverage mutants sanitize fuzz golden wheel bench lint format clean
.NOTPARALLEL:

all: .venv/installed

packages:
	@scripts/install-packages $(PACKAGES)

clang: packages
	@scripts/install-packages $(CLANG_PACKAGES)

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

build/peers/installed: $(wildcard tests/peers/*)
	@command -v npm >/dev/null || scripts/install-packages nodejs npm
	@mkdir -p $(@D) && cp $^ $(@D)
	cd $(@D) && npm install --silent --no-package-lock --ignore-scripts
	@touch $@

test: all build/peers/installed
	@scripts/install-packages $(TEST_PACKAGES)
	cmake --build $(BUILD) --target softsim_tests
	$(call gtest,$(BUILD)/tests/softsim_tests)
	$(BIN)/softsim-oracle corpus corpora
	@mkdir -p build/seeds
	SOFTSIM_SEEDS=$(CURDIR)/build/seeds $(BIN)/python -m pytest -q --numprocesses auto --dist worksteal

determinism: all clang
	@scripts/install-packages g++-aarch64-linux-gnu qemu-user
	cmake --build $(BUILD) --target softsim_replay -- --quiet
	@printf '%s\n' $(PRESETS) | xargs -P 2 -I @ sh -c 'echo Building @ && $(call build,@,softsim_replay)'
	$(PYTHON) tests/determinism/compare.py $(notdir $(BUILD)) $(PRESETS)

coverage: clang
	$(call build,clang-O0,softsim_replay)
	$(PYTHON) tests/determinism/branches.py

mutants: packages
	$(PYTHON) tests/determinism/mutants.py

build/seeds:
	$(MAKE) test

sanitize: clang | build/seeds
	$(call build,address,softsim_tests softsim_replay softsim_fuzz)
	$(call gtest,build/address/tests/softsim_tests --gtest_filter='-$(SLOW_TRIALS)')
	$(PYTHON) tests/determinism/compare.py address
	$(PYTHON) tests/fuzz/run.py address --inputs 100
	$(call build,clang-O0,softsim_threads)
	LLVM_PROFILE_FILE=/dev/null build/clang-O0/tests/softsim_threads --gtest_brief=1

fuzz: clang | build/seeds
	$(call build,address-O1,softsim_fuzz)
	$(PYTHON) tests/fuzz/run.py address-O1 --seconds $(FUZZ_SECONDS)

golden: all
	$(BIN)/softsim-oracle corpus corpora --update

wheel: .venv/tools | packages
	@echo "Building the wheel. Unless make has run, that takes a few minutes."
	$(BIN)/python -B scripts/build_wheel.py $(DIST)

bench: all build/peers/installed
	$(BIN)/python -m pip install --quiet --requirement requirements-bench.txt
	cmake --build $(BUILD) --target softsim_bench
	PYTHONPATH=tests $(BIN)/python tests/bench/report.py $(BUILD)/tests $(PARTS)

build/actionlint/bin/actionlint:
	micromamba create --yes --quiet --prefix $(CURDIR)/build/actionlint --channel conda-forge actionlint

lint: all $(ACTIONLINT)
	@scripts/install-packages clang-format-$(LLVM) clang-tidy-$(LLVM)
	@echo clang-format-$(LLVM) --dry-run; clang-format-$(LLVM) --dry-run --Werror $(CPP_FILES)
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(ACTIONLINT) docs/gate.yml
	run-clang-tidy-$(LLVM) -quiet -hide-progress -config-file .clang-tidy -p $(BUILD)

format: .venv/tools
	@scripts/install-packages clang-format-$(LLVM)
	@clang-format-$(LLVM) -i $(CPP_FILES)
	$(BIN)/ruff format .

clean:
	rm -rf build dist .venv
