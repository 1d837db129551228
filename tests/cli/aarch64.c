// Calls `net` on 64-bit Arm Linux, with no C library. Its buffers come from stdin, one after
// another, and go back to stdout. -DARGUMENTS gives their places in `memory`.
#include "net.h"

enum { READ = 63, WRITE = 64, EXIT = 93 };

static _Alignas(64) char memory[1 << 22];

static long system_call(long number, long a, void *b, long c) {
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x2 __asm__("x2") = c;
  register void *x1 __asm__("x1") = b;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
  return x0;
}

void *memset(void *to, int byte, size_t size) {
  for (size_t i = 0; i < size; i++) ((volatile char *)to)[i] = (char)byte;
  return to;
}

void *memcpy(void *to, const void *from, size_t size) {
  for (size_t i = 0; i < size; i++) ((volatile char *)to)[i] = ((const char *)from)[i];
  return to;
}

void _start(void) {
  const long size = system_call(READ, 0, memory, sizeof memory);
  net(ARGUMENTS);
  system_call(EXIT, system_call(WRITE, 1, memory, size) != size, NULL, 0);
}
