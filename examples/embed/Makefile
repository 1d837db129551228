# Builds and runs both examples: make -C examples/embed
MLC ?= ../../mlc.sh
OUT ?= ../../build/embed
CFLAGS ?= -O2 -Wall -Wextra

.PHONY: run
run: $(OUT)/main $(OUT)/libmatmul.so
	$(OUT)/main
	./main.py $(OUT)/libmatmul.so

$(OUT)/main: main.c $(OUT)/matmul.c $(OUT)/softmax.c
	$(CC) $(CFLAGS) -I$(OUT) $^ -o $@ -lm

$(OUT)/libmatmul.so: $(OUT)/matmul.c
	$(CC) $(CFLAGS) -shared -fPIC $< -o $@ -lm

$(OUT)/%.c: ../%.uir
	mkdir -p $(OUT)
	$(MLC) render $< --name=$* --header=$(OUT)/$*.h -o $@
