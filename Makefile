# Each target first installs what it is missing. docs/building.md has the details.
BUILD ?= build
FUZZ_SECONDS ?= 600

.PHONY: build configure demo test test-long configure-sanitized test-sanitized fuzz
.PHONY: lint bench install wheel dist clean

PYTHON := $(shell scripts/venv-path.sh)/bin/python3

build: configure
	cmake --build $(BUILD)

configure:
	@scripts/setup.sh $(filter test-long lint bench dist,$(MAKECMDGOALS))
	@test -f $(BUILD)/build.ninja || cmake -B $(BUILD) -G Ninja \
	  -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22

demo: configure
	cmake --build $(BUILD) --target sarek-run
	@$(PYTHON) scripts/demo.py $(BUILD)/bin/sarek-run

test: build
	$(BUILD)/bin/sarek-lit -sv test

test-long: build
	$(BUILD)/bin/sarek-lit -sv --param long=1 test/Long

.PHONY: test-threads test-cuda-sanitizer

test-threads:
	@scripts/setup.sh sanitizers
	@test -f $(BUILD)-threads/build.ninja || cmake -B $(BUILD)-threads -G Ninja \
	  -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 -DSAREK_SANITIZE=thread
	cmake --build $(BUILD)-threads --target libexec/RuntimeTests
	CUDA_VISIBLE_DEVICES=-1 VK_ICD_FILENAMES=none VK_DRIVER_FILES=none \
	  TSAN_OPTIONS=die_after_fork=0 $(BUILD)-threads/libexec/RuntimeTests --gtest_brief=1

test-cuda-sanitizer: build
	test/sanitize-cuda.sh $(BUILD) memcheck,racecheck test/Programs

configure-sanitized:
	@scripts/setup.sh sanitizers
	@test -f $(BUILD)-sanitized/build.ninja || cmake -B $(BUILD)-sanitized -G Ninja \
	  -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 -DSAREK_SANITIZE=address,undefined

test-sanitized: configure-sanitized
	cmake --build $(BUILD)-sanitized
	$(BUILD)-sanitized/bin/sarek-lit -sv test

fuzz: configure configure-sanitized
	cmake --build $(BUILD) --target sarek-run
	cmake --build $(BUILD)-sanitized --target sarek-fuzzers
	$(PYTHON) test/Fuzz/run.py $(BUILD)-sanitized $(BUILD)/bin/sarek-run --seconds $(FUZZ_SECONDS)

lint: build
	scripts/lint.sh $(BUILD)

bench: export PATH := $(abspath $(BUILD))/bin:$(PATH)
bench: export PYTHONPATH := $(abspath $(BUILD))/python:$(shell scripts/venv-path.sh)/libraries
bench: build
	$(PYTHON) bench/python_calls.py
	$(PYTHON) bench/run.py --device all --parts all --figures bench/figures; \
	  status=$$?; $(PYTHON) bench/page.py && exit $$status

install: build
	cmake --install $(BUILD) $(if $(PREFIX),--prefix "$(PREFIX)")

wheel:
	@scripts/setup.sh
	$(PYTHON) -m pip wheel --no-deps --wheel-dir dist .

dist: configure
	cmake --build $(BUILD) --target dist

clean:
	rm -rf $(BUILD) dist
