// A pool of threads. Each starts on its own share of the trips, which keeps its rows in its cache
// from one loop to the next, and then helps the others. Define UIR_THREADS to set how many.
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>
#ifndef UIR_THREADS
#define UIR_THREADS sysconf(_SC_NPROCESSORS_ONLN)
#endif
enum { UIR_MOST_THREADS = 64, UIR_SPINS = 4096 };

static struct uir_pool {
  pthread_mutex_t lock;
  pthread_cond_t wake;
  pthread_t workers[UIR_MOST_THREADS];
  int count;  // with the caller, or 0 before the first loop
  void (*body)(int32_t, void *);
  void *context;
  atomic_bool taken, stops;
  atomic_uint round;  // odd while a loop is open
  atomic_int inside, asleep;
  struct uir_share { _Alignas(64) atomic_llong next; long long end; } shares[UIR_MOST_THREADS];
} uir_pool;

static void uir_pool_work(int self) {
  for (int i = 0; i < uir_pool.count; i++) {
    struct uir_share *share = &uir_pool.shares[(self + i) % uir_pool.count];
    for (long long trip; (trip = share->next++) < share->end;)
      uir_pool.body((int32_t)trip, uir_pool.context);
  }
}

static void *uir_pool_worker(void *self) {
  for (unsigned seen = 0; !uir_pool.stops;) {
    for (int spin = 0; spin < UIR_SPINS && uir_pool.round == seen; spin++) sched_yield();
    if (uir_pool.round == seen) {
      pthread_mutex_lock(&uir_pool.lock);
      uir_pool.asleep++;
      while (uir_pool.round == seen) pthread_cond_wait(&uir_pool.wake, &uir_pool.lock);
      uir_pool.asleep--;
      pthread_mutex_unlock(&uir_pool.lock);
    }
    uir_pool.inside++;
    if ((seen = uir_pool.round) % 2 == 1) uir_pool_work((int)(intptr_t)self);
    uir_pool.inside--;
  }
  return NULL;
}

static void uir_pool_wake(unsigned rounds) {
  uir_pool.round += rounds;
  if (uir_pool.asleep == 0) return;
  pthread_mutex_lock(&uir_pool.lock);
  pthread_cond_broadcast(&uir_pool.wake);
  pthread_mutex_unlock(&uir_pool.lock);
}

// The child of a fork has none of the workers.
static void uir_pool_forget(void) { uir_pool = (struct uir_pool){.count = 0}; }

static void uir_pool_start(void) {
  pthread_mutex_init(&uir_pool.lock, NULL);
  pthread_cond_init(&uir_pool.wake, NULL);
  pthread_atfork(NULL, NULL, uir_pool_forget);
  intptr_t count = 1;
  while (count < (UIR_THREADS) && count < UIR_MOST_THREADS &&
         pthread_create(&uir_pool.workers[count], NULL, uir_pool_worker, (void *)count) == 0)
    count++;
  uir_pool.count = (int)count;
}

// No worker may outlive the code of a library that is unloaded.
__attribute__((destructor)) static void uir_pool_stop(void) {
  uir_pool.stops = true;
  uir_pool_wake(2);
  for (int i = 1; i < uir_pool.count; i++) pthread_join(uir_pool.workers[i], NULL);
}

static void uir_parallel_for(int32_t trips, void (*body)(int32_t, void *), void *context) {
  if (trips < 2 || atomic_exchange(&uir_pool.taken, true)) {
    for (int32_t trip = 0; trip < trips; trip++) body(trip, context);
    return;
  }
  if (uir_pool.count == 0) uir_pool_start();
  uir_pool.body = body;
  uir_pool.context = context;
  for (long long i = 0; i < uir_pool.count; i++) {
    uir_pool.shares[i].next = trips * i / uir_pool.count;
    uir_pool.shares[i].end = trips * (i + 1) / uir_pool.count;
  }
  uir_pool_wake(1);
  uir_pool_work(0);
  uir_pool.round++;
  while (uir_pool.inside != 0) sched_yield();
  uir_pool.taken = false;
}
