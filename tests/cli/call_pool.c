// Loads ./net.so, which has a pool of three threads, and uses it as argv[1] says. Every call must
// turn start0.bin into end1.bin.
#define _DEFAULT_SOURCE
#include <assert.h>
#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { kMostBytes = 1 << 18, kWorkers = 2 };

static _Alignas(64) char input[kMostBytes], expected[kMostBytes];
static size_t output_bytes;
static void (*net)(void *, const void *, void *);
static size_t (*scratch_bytes)(void);

static size_t read_file(const char *path, char *to) {
  FILE *file = fopen(path, "rb");
  const size_t bytes = fread(to, 1, kMostBytes, file);
  assert(feof(file));
  fclose(file);
  return bytes;
}

static void *load(void) {
  void *library = dlopen("./net.so", RTLD_NOW);
  assert(library != NULL);
  *(void **)&net = dlsym(library, "net_with_scratch");
  *(void **)&scratch_bytes = dlsym(library, "net_scratch_bytes");
  return library;
}

static void *call(void *unused) {
  void *scratch = malloc(scratch_bytes());
  void *output = malloc(output_bytes);
  for (int i = 0; i < 10; i++) {
    net(scratch, input, memset(output, 0xff, output_bytes));
    assert(memcmp(output, expected, output_bytes) == 0);
  }
  free(scratch);
  free(output);
  return unused;
}

// A thread may be listed for a moment after it is joined.
static void await_threads(int wanted) {
  for (int count = -1; count != wanted; usleep(1000)) {
    DIR *tasks = opendir("/proc/self/task");
    count = 0;
    for (struct dirent *task; (task = readdir(tasks)) != NULL;) count += task->d_name[0] != '.';
    closedir(tasks);
  }
}

static void call_in_child(void) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    call(NULL);
    await_threads(1 + kWorkers);
    exit(0);
  }
  int status;
  assert(waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char **argv) {
  assert(argc == 2);
  alarm(30);
  read_file("start0.bin", input);
  output_bytes = read_file("end1.bin", expected);
  void *library = load();
  pthread_t other;
  if (strcmp(argv[1], "dlclose") == 0) {
    for (int i = 0; i < 4; i++) {
      call(NULL);
      await_threads(1 + kWorkers);
      if (i % 2 == 1) usleep(50000);  // the workers fall asleep
      dlclose(library);
      await_threads(1);
      library = load();
    }
    call_in_child();  // no handler of an unloaded copy is left
    return 0;
  }
  const int forks = strcmp(argv[1], "fork") == 0;
  if (forks) call(NULL), call_in_child();
  pthread_create(&other, NULL, call, NULL);
  if (forks) call_in_child();
  call(NULL);
  return pthread_join(other, NULL);
}
