# A front for CMake: `make help` lists the targets.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=

# Ninja is used if it is there when a build folder is first made.
configure = CMAKE_GENERATOR="$$(command -v ninja >/dev/null && echo Ninja || echo Unix Makefiles)" \
  cmake -S . -B $(BUILD) --log-level=WARNING $(CMAKE_FLAGS)
build = cmake --build $(BUILD) --parallel $(JOBS)
need = scripts/install-packages.sh
with_tools = PATH="$(abspath $(BUILD))/bin:$$PATH"

.PHONY: all demo test bench bench-gpu bench-tune train models minilm distilgpt2 lint lint-quick format sanitize fuzz mutants planted soak install package distcheck clean help
.NOTPARALLEL:
MAKEFLAGS += --no-print-directory

all: ## build the tools into build/bin
	@$(configure)
	@$(build) --target tools

demo: ## install what is missing, build, then compile and run an example
	@$(need) build
	@$(MAKE) all
	@scripts/demo.sh $(BUILD)

test: ## install what is missing, build, and run every test
	@$(need) build test package
	@$(configure) -DUIR_TESTS=ON
	@$(build)
	@scripts/test.sh $(BUILD) $(JOBS)

sanitize: ## run the tests under AddressSanitizer and UndefinedBehaviorSanitizer
	@$(MAKE) test BUILD=$(BUILD)-sanitize CMAKE_FLAGS="$(CMAKE_FLAGS) -DUIR_SANITIZE=ON"

fuzz: SECONDS_EACH ?= 600
fuzz: ## run libFuzzer on the .uir, .rules, .npy and .onnx readers, for SECONDS_EACH (default 600)
	@$(need) build test
	@$(MAKE) all
	@$(build) --target onnx-python
	@$(configure) -B $(BUILD)-fuzz -DCMAKE_CXX_COMPILER=clang++ -DUIR_SANITIZE=ON -DUIR_FUZZ=ON
	@cmake --build $(BUILD)-fuzz --parallel $(JOBS) --target fuzz-uir fuzz-rules fuzz-npy fuzz-onnx
	@$(with_tools) scripts/fuzz-readers.sh $(BUILD)-fuzz $(SECONDS_EACH) $(ARGS)

mutants: ## plant bugs in a copy of the source, and check that the tests catch each
	@$(need) build test
	@CMAKE_FLAGS="$(CMAKE_FLAGS)" scripts/mutants.sh $(BUILD)-mutants $(JOBS) $(ARGS)

planted: ## plant bugs in a student's compiler, and time the fuzzer on each; ARGS='no-memo --clean=0'
	@$(need) build test
	@$(MAKE) all
	@$(with_tools) tests/student/hunt.py --out=$(BUILD)/planted $(ARGS)

soak: ## run the tests of random schedules and of the size limit for much longer
	@$(need) build test
	@$(configure) -DUIR_TESTS=ON
	@$(build) --target tools test-schedule
	UIR_SCHEDULES=10000 $(BUILD)/tests/test-schedule --gtest_filter='RandomSchedules.*'
	UIR_NETWORKS=1000 UIR_BIN=$(abspath $(BUILD))/bin bats --filter 'random networks' tests/cli/size_limit.bats

bench: ## time the kernels, the models and the compiler, or only kernels: ARGS='softmax --variant=exact'
	@$(need) build bench example
	@$(configure)
	@$(build) --target tools bench-kernels $(if $(ARGS),,torch-python)
	@bench/run.sh $(BUILD) $(ARGS)

bench-gpu: ## time the CUDA against cuBLAS and copies, or with no GPU report its registers; ARGS=--help
	@$(need) build
	@$(configure)
	@$(build) --target tools bench-gpu
	@$(with_tools) $(BUILD)/bench/bench-gpu --out=$(BUILD)/bench/gpu-programs $(ARGS)

bench-tune: SECONDS_EACH ?= 60
bench-tune: ## tune each of the benchmark's models for SECONDS_EACH (default 60), and print the gains
	@$(need) build bench example
	@$(MAKE) all
	@$(build) --target torch-python
	@$(BUILD)/torch-python/bin/python -B tests/models/export.py $(BUILD)/models
	@$(with_tools) bench/tune.sh $(SECONDS_EACH) $(BUILD)/bench/tuned $(BUILD)/models/*.onnx

train: ## train a network on Fashion-MNIST; ARGS='--epochs=3 --fast-math'
	@$(need) build train
	@$(MAKE) all
	@examples/fashion-mnist/train.py --uir-run=$(BUILD)/bin/uir-run --work=$(BUILD)/fashion-mnist $(ARGS)

models: ## fetch 19 networks, and compare them with ONNX Runtime on every target; ARGS='minilm vit'
	@$(need) build example
	@$(MAKE) all
	@$(build) --target torch-python
	@$(BUILD)/torch-python/bin/python -B tests/models/export.py $(BUILD)/models $(ARGS)
	@$(with_tools) $(BUILD)/torch-python/bin/python -B tests/models/compare.py --same-bits $(BUILD)/models $(ARGS)

minilm: ## compile MiniLM to C, and compare sentences with it; SENTENCES=FILE
	@$(need) build example
	@$(MAKE) all
	@$(build) --target minilm-python
	@$(MAKE) -f examples/minilm/Makefile BUILD=$(BUILD)

distilgpt2: ## compile distilgpt2 to C, and generate text with it; PROMPT='Once upon a time'
	@$(need) build example
	@$(MAKE) all
	@$(build) --target torch-python
	@$(MAKE) -f examples/distilgpt2/Makefile BUILD=$(BUILD)

lint: TIDY_CONFIG = .clang-tidy
lint: ## run clang-format, clang-tidy and shellcheck
lint-quick: TIDY_CONFIG = .ci/clang-tidy-quick.yaml
lint-quick: ## the same, with only the cheaper clang-tidy checks
lint lint-quick:
	@$(need) build test bench lint
	@$(configure) -DUIR_TESTS=ON
	@scripts/lint.sh $(BUILD) $(JOBS) $(TIDY_CONFIG)

format: ## reformat the C++ in place
	@find . -path './build*' -prune -o \( -name '*.cpp' -o -name '*.h' \) -exec clang-format -i {} +

install: all ## install under PREFIX (default /usr/local)
	@$(build) --target manuals
	@cmake --install $(BUILD) --prefix "$(PREFIX)" --strip

package: ## build a .deb and a tarball into build/
	@$(need) build package
	@$(MAKE) all
	@$(build) --target manuals
	@cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)

distcheck: ## check that a fresh clone installs, packages, and works once it is gone
	@$(need) build package
	@scripts/distcheck.sh

clean: ## remove the build folders
	rm -rf $(BUILD) $(BUILD)-*

help: ## show this list
	@awk -F ':.*## ' 'NF == 2 && !/^\t/ { printf "make %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
