// Calls net() on the contents of the files that it is given, and prints their final bytes. Every
// buffer ends at a page that cannot be touched, and the scratch starts dirty. WEIGHTS, if defined,
// names a file that is mapped read-only. ARGUMENTS is `buffers[0], buffers[1]`, and so on.
#define _DEFAULT_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "net.h"

enum { kMostBuffers = 16, kWrongWeights = 3 };

static void *before_guard(size_t bytes) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  const size_t span = (bytes + page - 1) / page * page;
  char *start = mmap(NULL, span + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED || mprotect(start + span, page, PROT_NONE) != 0) abort();
  return start + span - bytes;
}

static const void *mapped(const char *path, size_t *bytes) {
  const int file = open(path, O_RDONLY);
  if (file < 0) abort();
  *bytes = (size_t)lseek(file, 0, SEEK_END);
  return *bytes == 0 ? NULL : mmap(NULL, *bytes, PROT_READ, MAP_PRIVATE, file, 0);
}

int main(int argc, char **argv) {
  void *buffers[kMostBuffers] = {0};
  size_t sizes[kMostBuffers];
  for (int i = 0; i < argc - 1; i++) {
    const void *start = mapped(argv[i + 1], &sizes[i]);
    buffers[i] = memcpy(before_guard(sizes[i]), start, sizes[i]);
  }
  void *scratch = memset(before_guard(net_scratch_bytes()), 0xff, net_scratch_bytes());
#ifdef WEIGHTS
  size_t bytes;
  const void *weights = mapped(WEIGHTS, &bytes);
  if (!net_weights_match(weights, bytes)) return kWrongWeights;
  if (bytes != net_weights_bytes()) abort();
  net_with_scratch(scratch, weights, ARGUMENTS);
#else
  net_with_scratch(scratch, ARGUMENTS);
#endif
  for (int i = 0; i < argc - 1; i++) fwrite(buffers[i], 1, sizes[i], stdout);
  return 0;
}
