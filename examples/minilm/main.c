// usage: main WEIGHTS. Prints how like the first sentence each one is. tokens.py writes its input.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "../read_weights.h"
#include "minilm.h"

enum { WIDTH = 384 };  // the Makefile gives LENGTH

// The mean of the tokens' vectors, scaled to length 1. False at the end of the input.
static bool embed_next(const void* weights, float* embedding) {
  int32_t ids[LENGTH] = {0}, mask[LENGTH] = {0}, types[LENGTH] = {0};
  int count = 0;
  if (scanf("%d", &count) != 1 || count > LENGTH) return false;
  for (int i = 0; i < count; i++) mask[i] = scanf("%d ", &ids[i]) == 1;

  static float vectors[LENGTH * WIDTH];
  minilm(weights, ids, mask, types, vectors);

  float squares = 0;
  for (int j = 0; j < WIDTH; j++) {
    embedding[j] = 0;
    for (int i = 0; i < count; i++) embedding[j] += vectors[i * WIDTH + j];
    squares += embedding[j] * embedding[j];
  }
  for (int j = 0; j < WIDTH; j++) embedding[j] /= sqrtf(squares);
  return true;
}

int main(int argc, char** argv) {
  void* weights = argc == 2 ? read_weights(argv[1], minilm_weights_bytes()) : NULL;
  if (weights == NULL || !minilm_weights_match(weights, minilm_weights_bytes())) {
    fputs("give the weights file that was made with minilm.c\n", stderr);
    return EXIT_FAILURE;
  }
  float first[WIDTH], other[WIDTH];
  for (float* next = first; embed_next(weights, next); next = other) {
    float cosine = 0;
    for (int j = 0; j < WIDTH; j++) cosine += first[j] * next[j];
    printf("%6.3f  ", cosine);
    for (int c = getchar(); c != '\n' && c != EOF; c = getchar()) putchar(c);
    putchar('\n');
  }
  free(weights);
  return EXIT_SUCCESS;
}
