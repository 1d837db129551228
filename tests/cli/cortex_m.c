// Bare firmware for QEMU's mps2-an386, a Cortex-M4. It runs net() on start0.bin, and writes its two
// outputs to found.bin, through semihosting. The MPU makes a write to the flash a fault.
#include "net.h"

enum { kOpen = 1, kWrite = 5, kRead = 6, kExit = 0x18 };
enum { kReadBinary = 1, kWriteBinary = 5, kSucceeded = 0x20026, kFailed = 0x20023 };

extern char stack_top[], zeros_start[], zeros_end[];

static uintptr_t host(uintptr_t operation, uintptr_t argument) {
  register uintptr_t r0 __asm__("r0") = operation;
  register uintptr_t r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}
#define HOST(operation, a, b, c) host(operation, (uintptr_t)(uintptr_t[]){(uintptr_t)(a), (uintptr_t)(b), c})

// All that the C, or its compiler, may ask of a library.
void *memcpy(void *to, const void *from, size_t bytes) {
  for (size_t i = 0; i < bytes; i++) ((volatile char *)to)[i] = ((const char *)from)[i];
  return to;
}
void __aeabi_memclr(void *to, size_t bytes) {
  for (size_t i = 0; i < bytes; i++) ((volatile char *)to)[i] = 0;
}
void __aeabi_memcpy(void *to, const void *from, size_t bytes) { memcpy(to, from, bytes); }
void __aeabi_memcpy4(void *, const void *, size_t) __attribute__((alias("__aeabi_memcpy")));
void __aeabi_memclr4(void *, size_t) __attribute__((alias("__aeabi_memclr")));

static void fault(void) { host(kExit, kFailed); }

void reset(void) {
  static float input[INPUTS], outputs[FIRST_OUTPUTS + SECOND_OUTPUTS];
  *(volatile uint32_t *)0xe000ed88 |= 0xf << 20;              // CPACR: the FPU is on
  *(volatile uint32_t *)0xe000ed9c = 1 << 4;                  // MPU_RBAR: region 0 is at address 0,
  *(volatile uint32_t *)0xe000eda0 = 6 << 24 | 21 << 1 | 1;  // MPU_RASR: is read-only, and is 4 MB
  *(volatile uint32_t *)0xe000ed94 = 5;                       // MPU_CTRL: on, over the default map
  __asm__ volatile("dsb; isb" ::: "memory");
  __aeabi_memclr(zeros_start, (size_t)(zeros_end - zeros_start));

  HOST(kRead, HOST(kOpen, "start0.bin", kReadBinary, 10), input, sizeof input);
  net(input, outputs, outputs + FIRST_OUTPUTS);
  HOST(kWrite, HOST(kOpen, "found.bin", kWriteBinary, 9), outputs, sizeof outputs);
  host(kExit, kSucceeded);
}

__attribute__((used, section(".vectors"))) static const struct {
  char *stack;
  void (*handlers[3])(void);
} vectors = {stack_top, {reset, fault, fault}};
