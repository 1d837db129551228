// For the examples that keep their weights in a file.
#pragma once

#include <stdio.h>
#include <stdlib.h>

// The first `bytes` of the file, aligned to 64, or NULL.
static inline void* read_weights(const char* path, size_t bytes) {
  FILE* file = fopen(path, "rb");
  if (file == NULL) return NULL;
  void* weights = aligned_alloc(64, (bytes + 63) / 64 * 64);
  if (weights != NULL && fread(weights, 1, bytes, file) != bytes) {
    free(weights);
    weights = NULL;
  }
  fclose(file);
  return weights;
}
