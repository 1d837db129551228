# Text generation with distilgpt2. Run it from the repository's root, with `make distilgpt2`.
HERE = examples/distilgpt2
OUT = $(BUILD)/distilgpt2
PYTHON = $(BUILD)/torch-python/bin/python
PROMPT ?= The best way to learn a language is
COUNT ?= 40
CONTEXT = 128
CFLAGS ?= -O2 -march=native -Wall -Wextra
export PROMPT

.PHONY: run
.DELETE_ON_ERROR:
run: $(OUT)/main
	$(PYTHON) $(HERE)/generate.py "$$PROMPT" $(COUNT) $(OUT)/main $(OUT)/step.weights

$(OUT)/main: $(HERE)/main.c $(OUT)/step.c
	$(CC) -std=c11 $(CFLAGS) -DCONTEXT=$(CONTEXT) -I$(OUT) $^ -o $@ -lm

$(OUT)/step.c: $(OUT)/step.onnx $(wildcard $(BUILD)/bin/uir-*)
	$(BUILD)/bin/mlc.sh render $< --in-place new_cache=cache \
	  --name=step --header=$(OUT)/step.h --weights=$(OUT)/step.weights -o $@

$(OUT)/step.onnx: $(HERE)/export.py $(HERE)/Makefile
	mkdir -p $(OUT)
	$(PYTHON) $(HERE)/export.py $@ $(CONTEXT)
