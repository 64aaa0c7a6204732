# A thin front for CMake. With SETUP=no, nothing is installed.

BUILD ?= build
JOBS ?= $(shell nproc)
SETUP ?= yes
MAKEFLAGS += --no-print-directory

VENV = $(BUILD)/venv
FETCHED = $(BUILD)/fetched

# Words in the names of the tests that ThreadSanitizer runs.
THREADED_TESTS = thread queue model reuse concurrent prepared argument_buffer flight event mapping wrapped

setup = $(if $(filter no,$(SETUP)),,scripts/setup $(1))
configure = cmake -S . -B $(1) --log-level=WARNING $(2)
build = cmake --build $(1) --parallel $(JOBS) $(2)

.PHONY: all run test sanitize conformance bench lint format dist clean

all:
	@$(call setup,build)
	@test -f $(BUILD)/Makefile || $(call configure,$(BUILD))
	@$(call build,$(BUILD))

run: all
	@$(BUILD)/bin/wootz-demo examples/demo.metal $(abspath $(BUILD))/demo.png

# The second run covers the code for processors without AVX-512.
test: all
	$(BUILD)/bin/wootz-tests
	WOOTZ_TARGET=cpu $(BUILD)/bin/wootz-tests --device cpu

sanitize:
	@$(call setup,build)
	@$(call configure,$(BUILD)-sanitize,-DWOOTZ_SANITIZE=address$(comma)undefined -DWOOTZ_WERROR=ON)
	@$(call build,$(BUILD)-sanitize)
	$(BUILD)-sanitize/bin/wootz-tests
	@$(call configure,$(BUILD)-threads,-DWOOTZ_SANITIZE=thread)
	@$(call build,$(BUILD)-threads,--target wootz-tests)
	setarch -R $(BUILD)-threads/bin/wootz-tests $(THREADED_TESTS)

$(VENV)/ready: tests/conformance/requirements.txt
	@$(call setup,python)
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --requirement $<
	@touch $@

$(FETCHED)/ready: tests/conformance/fetch.py $(VENV)/ready
	$(VENV)/bin/python $< $(FETCHED)
	@touch $@

conformance: all $(FETCHED)/ready
	$(VENV)/bin/python tests/conformance/run.py --wootz $(BUILD)/bin/wootz --kernels $(FETCHED)

bench: all $(FETCHED)/ready
	@$(call setup,bench)
	@$(call configure,$(BUILD))
	@$(call build,$(BUILD),--target wootz-bench)
	@$(BUILD)/bin/wootz-bench $(BUILD)/bench.json $(FETCHED)/ggml/ggml-metal/ggml-metal.metal

lint: all $(VENV)/ready
	@$(call setup,bench lint)
	@$(call configure,$(BUILD))
	@scripts/lint $(BUILD) $(JOBS)

format: $(VENV)/ready
	@$(call setup,lint)
	@scripts/lint --format
	@$(VENV)/bin/ruff format --no-cache --quiet

dist: all
	@$(call setup,dist)
	@$(call build,$(BUILD),--target dist)

clean:
	rm -rf $(BUILD) $(BUILD)-*

comma := ,
