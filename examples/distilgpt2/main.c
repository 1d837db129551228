// usage: main WEIGHTS COUNT TOKEN... Prints up to COUNT more tokens, each the likeliest.
#include <stdio.h>
#include <stdlib.h>

#include "../read_weights.h"
#include "step.h"

enum { LAYERS = 6, WIDTH = 768, VOCABULARY = 50257, END = 50256 };  // the Makefile gives CONTEXT

// A step writes one row of the cache for each layer, and reads the rows before it.
static int32_t next_token(const void* weights, int32_t token, int32_t position) {
  static float cache[LAYERS * CONTEXT * 2 * WIDTH], logits[VOCABULARY];
  step(weights, &token, &position, cache, logits);
  int32_t best = 0;
  for (int32_t i = 1; i < VOCABULARY; i++) best = logits[i] > logits[best] ? i : best;
  return best;
}

int main(int argc, char** argv) {
  const int given = argc - 3;
  const int count = given > 0 ? atoi(argv[2]) : 0;
  if (count < 1 || count > CONTEXT - given) {
    fprintf(stderr, "give WEIGHTS COUNT TOKEN..., for at most %d tokens in all\n", CONTEXT);
    return EXIT_FAILURE;
  }
  void* weights = read_weights(argv[1], step_weights_bytes());
  if (weights == NULL || !step_weights_match(weights, step_weights_bytes())) {
    fputs("give the weights file that was made with step.c\n", stderr);
    return EXIT_FAILURE;
  }
  int32_t token = 0;
  for (int32_t i = 0; i < given; i++) token = next_token(weights, atoi(argv[3 + i]), i);
  for (int32_t i = given;; i++) {
    printf("%d\n", token);
    if (token == END || i + 1 == given + count) break;
    token = next_token(weights, token, i);
  }
  free(weights);
  return EXIT_SUCCESS;
}
