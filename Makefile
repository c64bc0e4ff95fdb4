# Each target first installs what it is missing. docs/building.md has the details.
BUILD ?= build

# Without these, ccache passes over every file that uses the precompiled header.
export CCACHE_SLOPPINESS ?= pch_defines,time_macros,include_file_mtime,include_file_ctime

.PHONY: build configure demo test test-long lint bench dist clean

PYTHON := $(shell scripts/venv-path.sh)/bin/python3

build: configure
	cmake --build $(BUILD)

configure:
	@scripts/setup.sh $(filter lint bench dist,$(MAKECMDGOALS))
	@test -f $(BUILD)/build.ninja || cmake -B $(BUILD) -G Ninja \
	  -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 \
	  -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld

demo: configure
	cmake --build $(BUILD) --target sarek-run
	@$(PYTHON) scripts/demo.py $(BUILD)/bin/sarek-run

test: build
	$(BUILD)/bin/sarek-lit -sv test

test-long: build
	$(BUILD)/bin/sarek-lit -sv --param long=1 test/Long

lint: build
	scripts/lint.sh $(BUILD)

bench: build
	PATH="$(abspath $(BUILD))/bin:$$PATH" $(PYTHON) bench/run.py

dist: configure
	cmake --build $(BUILD) --target dist

clean:
	rm -rf $(BUILD) dist
