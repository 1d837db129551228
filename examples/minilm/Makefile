# Sentence similarity with MiniLM. Run it from the repository's root, with `make minilm`.
HERE = examples/minilm
OUT = $(BUILD)/minilm
PYTHON = $(OUT)/python/bin/python
SENTENCES ?= $(HERE)/sentences.txt
LENGTH = 64
CFLAGS ?= -O2 -march=native -Wall -Wextra

.PHONY: run
.DELETE_ON_ERROR:
run: $(OUT)/main $(OUT)/tokenizer.json
	$(PYTHON) $(HERE)/tokens.py $(OUT)/tokenizer.json $(LENGTH) <"$(SENTENCES)" >$(OUT)/tokens.txt
	$(OUT)/main $(OUT)/minilm.weights <$(OUT)/tokens.txt

$(OUT)/main: $(HERE)/main.c $(OUT)/minilm.c
	$(CC) -std=c11 $(CFLAGS) -DLENGTH=$(LENGTH) -I$(OUT) $^ -o $@ -lm

$(OUT)/minilm.c: $(OUT)/model.onnx $(HERE)/Makefile $(wildcard $(BUILD)/bin/uir-*)
	$(BUILD)/bin/mlc.sh render $< --dim batch_size=1 --dim sequence_length=$(LENGTH) \
	  --name=minilm --header=$(OUT)/minilm.h --weights=$(OUT)/minilm.weights -o $@

$(OUT)/model.onnx:
	$(PYTHON) $(HERE)/fetch.py onnx/model.onnx $@

$(OUT)/tokenizer.json:
	$(PYTHON) $(HERE)/fetch.py tokenizer.json $@
