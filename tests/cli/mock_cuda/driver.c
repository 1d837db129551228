// Stands in for libcuda.so.1, with one GPU that is called $MOCK_GPU, or none.
#include <stdio.h>
#include <stdlib.h>

int cuInit(unsigned flags) { return getenv("MOCK_GPU") ? 0 : 100; }
int cuGetErrorString(int error, const char **text) { return *text = "no device", 0; }
int cuDeviceGetCount(int *count) { return *count = 1, 0; }
int cuDeviceGet(int *device, int index) { return *device = index, 0; }
int cuDeviceGetName(char *name, int size, int device) {
  return snprintf(name, size, "%s", getenv("MOCK_GPU")), 0;
}
